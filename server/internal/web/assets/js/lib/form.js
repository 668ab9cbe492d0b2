// Sending a form, and showing why it was refused.

import { $, $$, fill } from './dom.js';

/**
 * Runs send when the form is submitted, one at a time. If it throws, the form keeps what was
 * typed, shows the message in its alert, and marks the fields that the service named.
 */
export function onSubmit(form, send) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy === 'true') return;
    form.ariaBusy = 'true';
    clearProblem(form);
    try {
      await send();
    } catch (error) {
      showProblem(form, error);
    } finally {
      form.ariaBusy = null;
    }
  };
  // A browser cannot point at a bad field that is folded away.
  form.addEventListener('invalid', ({ target }) => unfold(target), true);
  $$('[data-close]', form).forEach((cancel) => { cancel.onclick = () => form.closest('dialog').close(); });
}

/** Empties a form for its next use. */
export function reset(form) {
  form.reset();
  clearProblem(form);
}

function clearProblem(form) {
  fill($(':scope > [role=alert]', form));
  $$('[aria-invalid]', form).forEach((field) => { field.ariaInvalid = null; });
}

function showProblem(form, { message, errors = [] }) {
  fill($(':scope > [role=alert]', form), message);
  const fields = errors.map(({ field }) => $(`[name="${field.match(/^\w*/)}"]`, form)).filter(Boolean);
  for (const field of fields) {
    field.ariaInvalid = 'true';
    unfold(field);
  }
  fields[0]?.focus();
}

function unfold(field) {
  field.closest('details')?.setAttribute('open', '');
}
