// One question inside a form: its text, its controls while it waits, and then its outcome.

import { copyButton } from '../lib/copy.js';
import { button, fill, h } from '../lib/dom.js';
import { drafts } from './drafts.js';
import { outcome } from './outcome.js';

const headlineLength = 200;

/**
 * Returns the view of a question. Its elements are made once and then only shown or hidden, so
 * that an update never disturbs typing. decide(choice) answers an approval; discarded() follows
 * the removal of a draft that came too late.
 */
export function questionField(first, { decide, discarded }) {
  let question = first;
  const approval = question.kind === 'approval';
  const text = textBox(question);
  const choices = choiceList(question);
  const result = h('div', { role: 'status' });
  const terminal = h('p.outcome', {}, 'The agent waits in its own terminal. Answer it there.');
  const decision = h('div.actions', {},
    button('Allow', () => decide('Allow'), 'allow'),
    button('Deny', () => decide('Deny'), 'deny'));
  const late = h('div.late', {},
    h('p', {}, 'This was settled before your text was sent. It stays here until you discard it.'),
    copyButton(() => text.value, text, 'small'),
    button('Discard', () => { clear(); draw(); discarded(); }, 'small'));

  const element = h('fieldset.question', { tabindex: -1, 'data-id': question.id, 'aria-labelledby': `ask-${question.id}` },
    h(question.question.length > headlineLength ? 'p.ask.long' : 'p.ask', { id: `ask-${question.id}`, dir: 'auto' }, question.question),
    // Never cut, folded or scrolled: Allow is offered only beside the whole of it.
    question.detail && h('div.detail', {}, question.detail),
    choices, terminal, result, text, approval && !question.terminal_only && decision, late);

  const pending = () => question.status === 'pending';
  const open = () => pending() && !question.terminal_only;

  function clear() {
    text.value = '';
    text.blur();
    drafts.set(question.id, '');
  }

  function draw() {
    const typed = text.value.trim() !== '' || document.activeElement === text;
    element.classList.toggle('settled', !pending());
    choices.disabled = !open();
    terminal.hidden = !pending() || open();
    text.hidden = !open() && !typed;
    late.hidden = open() || !typed;
    if (pending() || result.firstChild) return;
    decision.remove();
    choices.hidden ||= Boolean(question.answer);
    fill(result, outcome(question));
  }

  return {
    element,
    id: question.id,
    pending,
    /** Whether the form's Send button covers it. An approval is sent only by its own buttons. */
    sendable: () => open() && !approval,
    answer: () => ({
      choices: [...choices.elements].filter((input) => input.checked).map((input) => question.choices[input.value]),
      text: text.value.trim(),
    }),
    /** Forgets the draft, once it has been sent. */
    clear,
    update(latest) {
      // A settled question never opens again, whatever a slow reply says.
      if (pending()) question = latest;
      draw();
    },
  };
}

function textBox({ id, kind, choices }) {
  let label = choices ? 'Or answer in your own words' : 'Your answer';
  if (kind === 'approval') label = 'Reason (optional)';
  const box = h('textarea', {
    rows: choices ? 1 : 3,
    dir: 'auto',
    placeholder: label,
    'aria-label': label,
    oninput: () => drafts.set(id, box.value),
    onkeydown: (event) => {
      if (event.key === 'Enter' && (event.ctrlKey || event.metaKey) && !event.repeat) box.form.requestSubmit();
    },
  });
  box.value = drafts.get(id);
  return box;
}

function choiceList({ id, kind, choices, descriptions, multi_select: multiple }) {
  const labels = kind === 'approval' ? [] : choices ?? [];
  const list = h('fieldset.choices', { hidden: labels.length === 0 },
    h(multiple ? 'legend' : 'legend.unseen', {}, multiple ? 'Choose any' : 'Choose one'),
    labels.map((label, i) => h('label.choice', {},
      h('input', { type: multiple ? 'checkbox' : 'radio', name: id, value: i }),
      h('span', { dir: 'auto' }, h('b', {}, label), descriptions?.[i] && h('small', {}, descriptions[i])),
      h('kbd', { 'aria-hidden': 'true' }, i + 1))));

  // A second click takes a single choice back, for someone who would rather type.
  let chosen;
  list.onclick = ({ target }) => {
    if (target.type !== 'radio') return;
    if (target === chosen) target.checked = false;
    chosen = target.checked ? target : undefined;
  };
  return list;
}
