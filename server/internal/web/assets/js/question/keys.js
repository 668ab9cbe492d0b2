// Keyboard shortcuts. A letter or a digit only selects, and it takes Enter to send, so a stray
// key never settles anything.

import { $, $$ } from '../lib/dom.js';

const setting = 'askhook-shortcuts';

export const shortcuts = {
  get on() { return localStorage.getItem(setting) !== 'off'; },
  set on(on) { localStorage.setItem(setting, on ? 'on' : 'off'); },
};

const waiting = () => $$('.question:not(.settled)');

/** The question with the focus. From a form's own buttons, that is its last. */
function focused() {
  const { activeElement: active } = document;
  return active.closest('.question') ?? waiting().findLast((question) => question.form === active.closest('form'));
}

const current = () => focused() ?? waiting()[0];

function move(step) {
  const questions = waiting();
  const next = questions[questions.indexOf(focused()) + step] ?? current();
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: 'nearest' });
}

function choose(number) {
  const control = $$('.choice input:enabled, .allow, .deny', current())[number - 1];
  control?.focus();
  if (control?.matches('input')) control.click();
}

const actions = {
  j: () => move(1),
  k: () => move(-1),
  t: () => $('textarea', current()).focus(),
  x: () => $('.dismiss', current().form)?.focus(),
  1: () => choose(1),
  2: () => choose(2),
  3: () => choose(3),
  4: () => choose(4),
};

/** Listens for the shortcuts. help, if given, runs for "?". */
export function listenForKeys(help) {
  document.addEventListener('keydown', (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $('dialog[open]')) return;
    // A held Enter would go on to send the next question too.
    if (key === 'Enter' && event.repeat && !target.matches('textarea')) {
      event.preventDefault();
      return;
    }
    let action;
    if (target.matches('textarea')) {
      if (key === 'Escape') action = () => focused().focus();
    } else if (key === 'Enter') {
      if (target.matches('.question, .choice input')) action = () => target.form.requestSubmit();
    } else if (shortcuts.on) {
      action = key === '?' ? help : current() && actions[key];
    }
    if (!action) return;
    event.preventDefault();
    action();
  });
}
