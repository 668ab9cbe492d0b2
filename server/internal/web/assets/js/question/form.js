// The form for one question, or for a group that was asked together.

import { $, button, fill, h, keyedList } from '../lib/dom.js';
import { agentTitle, projectName, time } from '../lib/format.js';
import { onSubmit } from '../lib/form.js';
import { questionField } from './field.js';

/** Returns { element, update(questions) }. client.js says what a client is. */
export function questionForm(first, client) {
  let fields = [];
  const views = new Map();
  const note = h('p.group-note');
  const body = h('div');
  const send = h('button.primary', {}, 'Send');
  const dismiss = client.dismiss && button('Dismiss', () => submit(dismissAll), 'quiet.dismiss');
  const footer = h('div.actions', {}, send, dismiss);
  const element = h('form.card', { tabindex: -1 }, asker(first), note, body, h('p.problem', { role: 'alert' }), footer);

  const showFields = keyedList(body, (question) => {
    const field = questionField(question, {
      decide: (choice) => submit(() => answer(field, [choice])),
      discarded: () => client.changed(),
    });
    views.set(question.id, field);
    return field;
  });

  // Every button goes through the form's submit, which runs one step at a time and shows its failure.
  let step = sendAll;
  onSubmit(element, () => step().catch((problem) => {
    if (problem.status === 409) client.changed();
    throw problem;
  }));

  function submit(other) {
    step = other;
    element.requestSubmit();
    step = sendAll;
  }

  async function sendAll() {
    const sendable = fields.filter((field) => field.sendable());
    const filled = sendable.filter((field) => field.answer().text || field.answer().choices.length);
    if (sendable.length && !filled.length) throw new Error('There is nothing to send yet. Choose or type an answer first.');
    for (const field of filled) await answer(field, field.answer().choices);
  }

  async function answer(field, choices) {
    const { text } = field.answer();
    const question = await client.answer(field.id, { choices, text });
    // What was typed while the answer was on its way is still unsent.
    if (field.answer().text === text) field.clear();
    settled(field, question);
  }

  async function dismissAll() {
    for (const field of fields.filter((each) => each.pending())) settled(field, await client.dismiss(field.id));
  }

  function settled(field, question) {
    field.update(question);
    draw();
    // The button that had the focus may be gone.
    ($('.question:not(.settled)', body) ?? element).focus({ preventScroll: true });
    client.changed(question);
  }

  function draw() {
    const left = fields.filter((field) => field.pending()).length;
    const unanswered = left < fields.length ? `: ${left} to go` : '';
    note.hidden = fields.length < 2 || left === 0;
    fill(note, `${fields.length} questions asked together. The agent goes on once all are answered${unanswered}.`);
    element.classList.toggle('waiting', left > 0);
    send.hidden = !fields.some((field) => field.sendable());
    footer.hidden = left === 0 || (send.hidden && !dismiss);
  }

  return {
    element,
    update(questions) {
      showFields(questions);
      fields = questions.map(({ id }) => views.get(id));
      draw();
    },
  };
}

function asker({ agent, cwd, host, kind, created_at: asked }) {
  return h('p.asker', {},
    h('span', {},
      h('b', {}, agentTitle(agent) || 'An agent'),
      kind === 'approval' ? ' asks permission' : ' asks',
      h('span.where', { title: cwd }, cwd && [' in ', h('b', {}, projectName(cwd))], host && ` on ${host}`)),
    time(asked));
}
