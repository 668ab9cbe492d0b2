// A question's text box and choices. Both keep what the person enters, and start with what was kept.

import { h } from '../lib/dom.js';
import { drafts, ticks } from './unsent.js';

export function textBox({ id, kind, choices }) {
  let label = choices ? 'Or answer in your own words' : 'Your answer';
  if (kind === 'approval') label = 'Reason (optional)';
  const box = h('textarea', {
    rows: choices ? 1 : 3,
    dir: 'auto',
    placeholder: label,
    'aria-label': label,
    oninput: () => (box.value.trim() ? drafts.set(id, box.value) : drafts.delete(id)),
  });
  box.value = drafts.get(id) ?? '';
  return box;
}

/** Returns { element, ticked() }, which gives the labels that are ticked. */
export function choiceList({ id, kind, choices, descriptions, multi_select: multiple }) {
  const labels = kind === 'approval' ? [] : choices ?? [];
  const inputs = labels.map((label) => h('input', { type: multiple ? 'checkbox' : 'radio', name: id, checked: ticks.get(id)?.includes(label) }));
  const ticked = () => labels.filter((_, i) => inputs[i].checked);
  const element = h('fieldset.choices', { hidden: labels.length === 0 },
    h(multiple ? 'legend' : 'legend.unseen', {}, multiple ? 'Choose any' : 'Choose one'),
    labels.map((label, i) => h('label.choice', {},
      inputs[i],
      h('span', { dir: 'auto' }, h('b', {}, label), descriptions?.[i] && h('small', {}, descriptions[i])),
      h('kbd', { 'aria-hidden': 'true' }, i + 1))));

  // A second click takes a single choice back, for someone who would rather type.
  let chosen = inputs.find((input) => input.checked);
  element.onclick = ({ target }) => {
    if (!inputs.includes(target)) return;
    if (!multiple && target === chosen) target.checked = false;
    chosen = target.checked ? target : undefined;
    ticks.set(id, ticked());
  };
  return { element, ticked };
}
