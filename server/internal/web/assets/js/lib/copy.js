// Copying to the clipboard.

import { button, fill } from './dom.js';

/** A button that copies text(). A page on plain HTTP has no clipboard API, and copies what source shows. */
export function copyButton(text, source, look) {
  const control = button('Copy', async () => {
    const copied = await navigator.clipboard?.writeText(text()).then(() => true, () => false) || copySelection(source);
    fill(control, copied ? 'Copied' : 'Selected: copy it by hand');
    setTimeout(() => fill(control, 'Copy'), 3000);
  }, look);
  control.ariaLive = 'polite';
  return control;
}

function copySelection(source) {
  if (source.select) source.select();
  else getSelection().selectAllChildren(source);
  return document.execCommand('copy');
}
