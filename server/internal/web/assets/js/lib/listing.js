// A page that lists records: its filters, its "Show more" button and its empty states.

import { list, query } from './api.js';
import { refresher } from './app.js';
import { $, $$, keyedList } from './dom.js';

const typingMs = 200;

const rowOf = (id) => $(`#records > [data-id="${id}"]`);

/**
 * Shows the list at path in #records, each item through view (see keyedList). The fields of #filters
 * are the list's parameters, and the address's too. Returns { refresh, reveal }.
 */
export function listing(path, view, { pageSize = 50, always = {}, prepare } = {}) {
  const form = $('#filters') ?? undefined;
  const filters = () => Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, value.trim()]));
  const show = keyedList($('#records'), (item) => {
    const row = view(item);
    row.element.dataset.id = item.id;
    return row;
  });
  let place = history.state;
  let count = place?.count ?? pageSize;

  const refresh = refresher(async () => {
    const chosen = filters();
    const { items, more } = await list(path, { ...always, ...chosen }, count).catch((problem) => {
      // A filter that the service cannot read, such as a half-typed one, matches nothing.
      if (problem.errors?.some(({ field }) => field in chosen)) return { items: [], more: false };
      throw problem;
    });
    await prepare?.(items);
    show(items);
    const filtered = query(chosen) !== '';
    $('#more').hidden = !more;
    $('#empty')?.toggleAttribute('hidden', items.length > 0 || filtered);
    $('#no-match')?.toggleAttribute('hidden', items.length > 0 || !filtered);
    if (place) returnTo(place);
    place = null;
  });

  $('#more').onclick = () => {
    count += pageSize;
    refresh();
  };

  // Back returns to the row whose link was followed, though newer rows may have pushed it down.
  $('#records').addEventListener('click', ({ target }) => {
    const row = target.closest('a')?.closest('#records > *');
    if (!row) return;
    const needed = $$('#records > *').indexOf(row) + pageSize;
    history.replaceState({ id: row.dataset.id, top: row.getBoundingClientRect().top, count: Math.max(count, needed) }, '');
    history.scrollRestoration = 'manual';
  });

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

  /** Brings a new item on screen. It is the last of a list that is oldest first, and so may be pages away. */
  async function reveal(id) {
    await refresh();
    while (!rowOf(id) && !$('#more').hidden && $$('#records > *').length >= count) {
      count *= 2;
      await refresh();
    }
    rowOf(id)?.scrollIntoView({ block: 'center' });
  }

  refresh();
  return { refresh, reveal };
}

function returnTo({ id, top }) {
  const row = rowOf(id);
  if (!row) return;
  scrollBy(0, row.getBoundingClientRect().top - top);
  $('a', row)?.focus({ preventScroll: true });
}
