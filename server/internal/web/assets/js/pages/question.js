// One question with its group, as opened from the tray or from the history.

import { find, list } from '../lib/api.js';
import { signedIn, watchQuestions } from '../lib/app.js';
import { $, facts, fill, h, whenChanged } from '../lib/dom.js';
import { exactTime } from '../lib/format.js';
import { cookieClient } from '../question/client.js';
import { questionForm } from '../question/form.js';
import { groupKey } from '../question/group.js';
import { guardRedraw } from '../question/guard.js';
import { listenForKeys } from '../question/keys.js';

const id = location.pathname.split('/').at(-1);
const code = (text) => text && h('code', {}, text);
let form;

const showFacts = whenChanged((question) => fill($('#facts'), facts({
  Folder: code(question.cwd),
  Host: question.host,
  Session: code(question.session_id),
  Model: question.model,
  Asked: exactTime(question.created_at),
  Expires: question.status === 'pending' && exactTime(question.expires_at),
  Id: code(question.id),
})));

async function withGroup(question) {
  const { group, session_id } = question;
  if (!group) return [question];
  const { items } = await list('/v1/questions', { group, session_id, order: 'newest' }, 100);
  const members = items.filter((member) => groupKey(member) === groupKey(question)).reverse();
  return members.some((member) => member.id === question.id) ? members : [question];
}

const me = await signedIn();
const refresh = watchQuestions(me, async () => {
  const question = await find(`/v1/questions/${id}`);
  $('#empty').hidden = Boolean(question ?? form);
  if (!question) return;
  const questions = await withGroup(question);
  const opening = !form;
  form ??= questionForm(question, cookieClient(me, { refresh }));
  guardRedraw(() => {
    if (opening) fill($('#question'), form.element);
    form.update(questions);
    showFacts(question);
  });
  // An open question is ready for typing.
  if (opening && questions.length === 1 && !question.choices) $('textarea', form.element).focus({ preventScroll: true });
});

listenForKeys();
