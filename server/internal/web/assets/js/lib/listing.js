// A page that lists records: its filters, its "Show more" button and its empty states.

import { list, query } from './api.js';
import { refresher } from './app.js';
import { $, keyedList } from './dom.js';

const typingMs = 200;

/**
 * Shows the list at path in #records, each item through view (see keyedList), and returns the
 * function that refreshes it. The fields of #filters are the list's parameters, and the address's too.
 */
export function listing(path, view, { pageSize = 50, always = {}, prepare } = {}) {
  const form = $('#filters') ?? undefined;
  const filters = () => Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, value.trim()]));
  const show = keyedList($('#records'), view);
  let count = pageSize;

  const refresh = refresher(async () => {
    const chosen = filters();
    const { items, more } = await list(path, { ...always, ...chosen }, count);
    await prepare?.(items);
    show(items);
    const filtered = query(chosen) !== '';
    $('#more').hidden = !more;
    $('#empty')?.toggleAttribute('hidden', items.length > 0 || filtered);
    $('#no-match')?.toggleAttribute('hidden', items.length > 0 || !filtered);
  });

  $('#more').onclick = () => {
    count += pageSize;
    refresh();
  };

  if (form) {
    for (const [name, value] of new URLSearchParams(location.search)) {
      const field = form.elements.namedItem(name);
      if (field) field.value = value;
    }
    let typing;
    form.onsubmit = (event) => event.preventDefault();
    form.oninput = () => {
      clearTimeout(typing);
      typing = setTimeout(() => {
        count = pageSize;
        history.replaceState(null, '', `?${query(filters())}`);
        refresh();
      }, typingMs);
    };
  }

  refresh();
  return refresh;
}
