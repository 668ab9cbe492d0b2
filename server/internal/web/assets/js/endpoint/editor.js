// The form that adds or changes an endpoint.

import { Problem, patch, post } from '../lib/api.js';
import { toast } from '../lib/app.js';
import { showSecret } from '../lib/dialog.js';
import { $, $$, fill } from '../lib/dom.js';
import { onSubmit, reset } from '../lib/form.js';

const words = (text) => text.split(/[\s,]+/).filter(Boolean);

function refuse(field, detail) {
  throw new Problem({ detail, errors: [{ field }] });
}

// How each setting is written into its field, and read back.
const text = { write: (value) => value, read: (typed) => typed.trim() };
const number = { write: (value) => value || '', read: Number };
const settings = {
  url: text,
  name: text,
  format: { ...text, read: (typed) => typed || undefined },
  secret: { write: () => '', read: (typed) => typed.trim() || undefined },
  events: { write: (types) => types.join(', '), read: words },
  timeout_seconds: number,
  max_concurrency: number,
  rate_per_second: number,
  retry_schedule_seconds: {
    write: (waits) => (waits ? waits.join(', ') || 'never' : ''),
    read(typed) {
      if (/^\s*never\s*$/i.test(typed)) return [];
      const waits = words(typed).map(Number);
      if (!waits.every(Number.isFinite)) refuse('retry_schedule_seconds', 'Give the retries as numbers of seconds, such as 1, 30, 600.');
      return waits.length ? waits : null;
    },
  },
  headers: {
    write: (headers) => Object.entries(headers).map(([name, value]) => `${name}: ${value}`).join('\n'),
    read: (typed) => Object.fromEntries(typed.split('\n').filter((line) => line.trim()).map((line) => (
      line.match(/^([^:]+):(.*)$/)?.slice(1).map((part) => part.trim()) ?? refuse('headers', 'Write each header as Name: value.')
    ))),
  },
};

/** Returns the function that opens the editor: on an endpoint, or with none for a new one. */
export function endpointEditor(changed) {
  const dialog = $('#editor');
  const form = $('form', dialog);
  const field = (name) => form.elements.namedItem(name);
  const powers = $$('[type=checkbox]', form);
  const markEvents = eventChips(field('events'));
  let editing;

  const read = () => Object.fromEntries([
    ...Object.entries(settings).map(([name, setting]) => [name, setting.read(field(name).value)]),
    ...powers.map(({ name, checked }) => [name, checked]),
  ]);

  onSubmit(form, async () => {
    const { secret } = await (editing ? patch(`/v1/endpoints/${editing.id}`, read()) : post('/v1/endpoints', read()));
    dialog.close();
    changed();
    if (editing) toast('Saved');
    else showSecret({ title: 'Signing secret', advice: 'The endpoint is added. Its receiver verifies webhooks with this secret.', secret });
  });

  return (endpoint) => {
    editing = endpoint;
    reset(form);
    fill($('#editor-title'), endpoint ? 'Edit endpoint' : 'Add endpoint');
    // A stored secret changes by rotation, and a format is guessed only once.
    field('secret').closest('label').hidden = Boolean(endpoint);
    field('format').options[0].disabled = Boolean(endpoint);
    if (endpoint) {
      Object.entries(settings).forEach(([name, setting]) => { field(name).value = setting.write(endpoint[name]); });
      powers.forEach((box) => { box.checked = endpoint[box.name]; });
    }
    markEvents();
    dialog.showModal();
  };
}

/** Makes each chip add or remove its event in the field. Returns the function that marks the chosen ones. */
function eventChips(input) {
  const chips = $$('#event-names button');
  const mark = () => chips.forEach((chip) => { chip.ariaPressed = words(input.value).includes(chip.textContent); });
  for (const chip of chips) {
    chip.onclick = () => {
      const types = new Set(words(input.value));
      types.delete('*');
      if (!types.delete(chip.textContent)) types.add(chip.textContent);
      input.value = [...types].join(', ') || '*';
      mark();
    };
  }
  input.oninput = mark;
  return mark;
}
