// Keyboard shortcuts. A letter or a digit only selects, and it takes Enter to send, so a stray
// key never settles anything. Keys act on the question with the focus and never on whichever is
// first, since another takes that place the moment that one is settled elsewhere.

import { $, $$ } from '../lib/dom.js';
import { preference } from '../lib/storage.js';
import { showTop } from './guard.js';

const setting = preference('askhook-shortcuts');

export const shortcuts = {
  get on() { return setting.get() !== 'off'; },
  set on(on) { setting.set(on ? 'on' : 'off'); },
};

const waiting = () => $$('.question:not(.settled)');

/** The question with the focus. From a form's own buttons, that is its last. */
function focused() {
  const { activeElement: active } = document;
  return active.closest('.question') ?? waiting().findLast((question) => question.form === active.closest('form'));
}

function move(step) {
  const current = focused();
  const questions = $$('.question').filter((question) => question === current || !question.matches('.settled'));
  const firstInSight = () => questions.find((question) => question.getBoundingClientRect().bottom > 0) ?? questions.at(-1);
  const next = current ? questions[questions.indexOf(current) + step] ?? current : firstInSight();
  if (!next) return;
  next.focus({ preventScroll: true });
  next.classList.remove('unpicked');
  showTop(next);
}

const send = (question) => question.dispatchEvent(new Event('send'));

const choose = (number) => (question) => {
  const control = $$('.choice input:enabled, .allow, .deny', question)[number - 1];
  control?.focus();
  if (control?.matches('input')) control.click();
};

const actions = {
  t: (question) => $('textarea', question).focus(),
  x: (question) => $('.dismiss', question.form)?.focus(),
  1: choose(1),
  2: choose(2),
  3: choose(3),
  4: choose(4),
};

/** On a page of one question, keys can mean no other. */
function onTheOnlyQuestion(act) {
  const [only, ...others] = $$('fieldset.question');
  if (only && !others.length) act(only);
}

/** Listens for the shortcuts. help runs for "?", and unfocused(act) for a key that has no question to act on. */
export function listenForKeys({ help, unfocused = onTheOnlyQuestion } = {}) {
  const pageActions = { j: () => move(1), k: () => move(-1), '?': help };
  const onFocused = (act) => act && (() => (focused() ? act(focused()) : unfocused(act)));
  document.addEventListener('keydown', (event) => {
    const { key, target } = event;
    if (event.altKey || event.isComposing || $('dialog[open]')) return;
    const typing = target.matches('textarea');
    const modified = event.ctrlKey || event.metaKey;
    // A held Enter would go on to send the next question too.
    if (key === 'Enter' && event.repeat && (modified || !typing)) {
      event.preventDefault();
      return;
    }
    let action;
    if (key === 'Enter') {
      if (typing ? modified : target.matches('.question, .choice input')) action = () => send(focused());
    } else if (typing || modified) {
      if (key === 'Escape' && typing) action = () => focused().focus({ preventScroll: true });
    } else if (shortcuts.on) {
      action = pageActions[key] ?? onFocused(actions[key]);
    }
    if (!action) return;
    event.preventDefault();
    action();
  });
}
