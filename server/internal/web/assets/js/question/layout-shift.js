// Keeping a click that was meant for one question from landing on another.

import { $$ } from '../lib/dom.js';

const guardMs = 600;
let timer;

/** Redraws. If that moves a question on screen, the pointer cannot press its buttons for a moment. */
export function guardLayoutShift(redraw) {
  const onScreen = $$('form.card, fieldset.question').map((part) => [part, part.getBoundingClientRect()])
    .filter(([, { top, bottom }]) => bottom > 0 && top < innerHeight);
  redraw();
  if (!onScreen.some(moved)) return;
  document.body.classList.add('shifting');
  clearTimeout(timer);
  timer = setTimeout(() => document.body.classList.remove('shifting'), guardMs);
}

function moved([part, before]) {
  const now = part.getBoundingClientRect();
  return Math.abs(now.top - before.top) > 1 || Math.abs(now.bottom - before.bottom) > 1;
}
