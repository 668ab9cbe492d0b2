// Saying how an action went, where the page has no better place for it.

import { $, button, h } from './dom.js';

const toastMs = 4000;

/** Shows a short message that goes by itself. */
export function toast(message) {
  const element = h('p.toast', {}, message);
  $('#toasts').append(element);
  setTimeout(() => element.remove(), toastMs);
}

/** Shows a failure, which stays until the person closes it. */
export function toastFailure(message) {
  const element = h('p.toast.bad', {}, h('span', {}, message), button('Close', () => element.remove(), 'small'));
  $('#toasts').append(element);
}
