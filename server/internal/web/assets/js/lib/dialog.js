// Dialogs that ask before a step that cannot be undone, or show a secret once.

import { copyButton } from './copy.js';
import { button, h } from './dom.js';
import { onSubmit } from './form.js';

function open(title, form) {
  form.prepend(h('h2', {}, title));
  const dialog = h('dialog', { 'aria-label': form.firstChild.textContent, onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Runs act(form) once the person agrees. The dialog stays open to show a failure. */
export function confirm({ title, body, label, look = 'danger', act }) {
  const form = h('form.fields', {}, body,
    h('p.problem', { role: 'alert' }),
    h('div.actions', {},
      h(`button.${look}`, {}, label),
      h('button', { type: 'button', 'data-close': true, autofocus: true }, 'Cancel')));
  const dialog = open(title, form);
  onSubmit(form, async () => {
    await act(form);
    dialog.close();
  });
}

export function showSecret({ title, advice, secret }) {
  const shown = h('code.secret', {}, secret);
  const dialog = open(title, h('div.fields', {},
    h('p', {}, advice, ' ', h('b', {}, 'It is shown only this once.')),
    shown,
    h('div.actions', {}, copyButton(() => secret, shown, 'primary'), button('Close', () => dialog.close()))));
}
