// The inbox: what waits, by project and then by session.

import { find } from '../lib/api.js';
import { announce, signedIn, toast, watchQuestions } from '../lib/app.js';
import { $, $$, fill, h, keyedList } from '../lib/dom.js';
import { agentTitle, plural, projectName, shorten } from '../lib/format.js';
import { cookieClient } from '../question/client.js';
import { drafts } from '../question/drafts.js';
import { questionForm } from '../question/form.js';
import { listenForKeys, shortcuts } from '../question/keys.js';
import { said } from '../question/outcome.js';
import { guardLayoutShift } from '../question/layout-shift.js';

const showProjects = keyedList($('#projects'), projectView);
let seen;

const client = cookieClient((question) => {
  if (question) toast(question.answer ? `Sent: ${shorten(said(question.answer).join(', '), 60)}` : 'Dismissed');
  refresh();
});

const refresh = watchQuestions(await signedIn(), async ({ items, more }) => {
  const questions = await withUnsent(items);
  guardLayoutShift(() => redraw(questions));
  fill($('#summary'), items.length ? `${more ? 'Over ' : ''}${plural(items.length, 'question waits', 'questions wait')} for you.` : 'No agent waits for you.');
  $('#empty').hidden = questions.length > 0;
  $('#overflow').hidden = !more;
  announceNew(items);
});

$('#use-shortcuts').checked = shortcuts.on;
$('#use-shortcuts').onchange = ({ target }) => { shortcuts.on = target.checked; };
$('#show-shortcuts').onclick = () => $('#shortcuts').showModal();
listenForKeys({
  help: () => $('#shortcuts').showModal(),
  unfocused: () => toast('Press j to pick a question first.'),
});

/** Adds the questions that no longer wait but have a draft or the caret, so that they stay on the page. */
async function withUnsent(pending) {
  const known = new Map(pending.map((question) => [question.id, question]));
  for (;;) {
    const typingIn = $('.question:has(textarea:focus)')?.dataset.id;
    const id = [...drafts.ids(), typingIn].find((each) => each && !known.has(each));
    if (!id) return [...known.values()].filter(Boolean);
    known.set(id, await find(`/v1/questions/${id}`));
    if (!known.get(id)) drafts.set(id, '');
  }
}

function groupBy(questions, key) {
  return [...Map.groupBy(questions, key)].map(([id, members]) => ({ id, questions: members }));
}

function projectView({ questions: [{ cwd, host }] }) {
  const sessions = h('div');
  const show = keyedList(sessions, sessionView);
  return {
    element: h('section.project', {},
      h('header', {}, h('h2', {}, projectName(cwd) || 'No project'), h('code', {}, [host, cwd].filter(Boolean).join(':'))),
      sessions),
    update: ({ questions }) => show(groupBy(questions, ({ agent, session_id: session }) => JSON.stringify([agent, session]))),
  };
}

function sessionView({ questions: [{ session_id: session, model }] }) {
  const forms = h('div');
  const show = keyedList(forms, ({ questions: [first] }) => {
    const form = questionForm(first, client);
    return { element: form.element, update: ({ questions }) => form.update(questions) };
  });
  return {
    element: h('section.session', {},
      session && h('h3', { title: session }, 'Session ', h('code', {}, shorten(session, 13)), model && ` · ${model}`),
      forms),
    update: ({ questions }) => show(groupBy(questions, ({ group, id }) => (group ? `group ${group}` : id))),
  };
}

/** Shows the questions. The focus goes on from a form just sent. */
function redraw(questions) {
  const cards = $$('.card');
  const sent = $('.card:focus');
  showProjects(groupBy(questions, ({ host, cwd }) => JSON.stringify([host, cwd])));
  if (!sent || sent.isConnected) return;
  const next = cards.slice(cards.indexOf(sent)).find((card) => card.isConnected) ?? $$('.card').at(-1);
  next?.querySelector('.question:not(.settled)')?.focus({ preventScroll: true });
}

function announceNew(pending) {
  const arrived = seen ? pending.filter(({ id }) => !seen.has(id)) : [];
  seen = new Set(pending.map(({ id }) => id));
  if (arrived.length > 1) announce(`${arrived.length} new questions`);
  else if (arrived.length) announce(`${agentTitle(arrived[0].agent) || 'An agent'} asks: ${shorten(arrived[0].question, 200)}`);
}
