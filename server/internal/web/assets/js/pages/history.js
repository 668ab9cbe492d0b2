// Past and present questions, newest first.

import { signedIn, watchQuestions } from '../lib/app.js';
import { badge, fill, h, whenChanged } from '../lib/dom.js';
import { shorten, source, time } from '../lib/format.js';
import { listing } from '../lib/listing.js';
import { inBackground } from '../lib/refresh.js';
import { answerer, said, verdict } from '../question/outcome.js';

function status({ status: name, kind, answer }) {
  if (name === 'pending') return badge('waiting', 'waiting');
  if (!answer) return badge(name, 'neutral');
  if (kind !== 'approval') return badge('answered', 'good');
  return answer.choices[0] === 'Allow' ? badge('allowed', 'good') : badge('denied', 'bad');
}

function result(question) {
  const { answer } = question;
  if (answer) return h('span.answer', {}, h('bdi', {}, shorten(said(answer).join(': '), 200)), ' ', h('small', {}, `by ${answerer(answer)}`));
  return question.status !== 'pending' && h('small', {}, verdict(question));
}

function row({ id }) {
  const link = h('a.record', { href: `/questions/${id}` });
  return {
    element: h('li', {}, link),
    update: whenChanged((question) => fill(link,
      status(question),
      h('span.what', {},
        h('b', { dir: 'auto' }, shorten(question.question, 200)),
        question.kind === 'approval' && question.detail && h('code', {}, shorten(question.detail, 100)),
        result(question)),
      h('span.when', {}, time(question.created_at), h('small', {}, source(question))))),
  };
}

const me = await signedIn();
const refresh = inBackground(listing('/v1/questions', row, { always: { order: 'newest' } }).refresh);
watchQuestions(me, () => { refresh(); });
