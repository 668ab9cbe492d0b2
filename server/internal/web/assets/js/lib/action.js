// Running what a person asks for once, however often they press.

import { toastFailure } from './toast.js';

const doublePressMs = 500;

// The second click of a double click would undo the first, or land on whatever the first brought up.
document.addEventListener('click', (event) => {
  if (event.detail < 2 || !event.target.closest('button, .choice')) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

/**
 * Runs action, unless element (a button, a form or a question) is busy with one. After a success it
 * stays busy for as long as a double press takes, since the reply can come between the two presses.
 */
export async function runOnce(element, action, showFailure) {
  if (element.ariaBusy === 'true') return;
  element.ariaBusy = 'true';
  const started = performance.now();
  try {
    await action();
    setTimeout(() => { element.ariaBusy = null; }, started + doublePressMs - performance.now());
  } catch (error) {
    element.ariaBusy = null;
    showFailure(error);
  }
}

/** Returns a button's click handler, which runs action once and shows its failure. */
export const onPress = (action, showFailure = ({ message }) => toastFailure(message)) => (
  ({ currentTarget }) => runOnce(currentTarget, action, showFailure)
);
