// How a form reaches its questions: with the browser's cookie, or through an answer link, which
// cannot dismiss. The page gives the rest: refresh() fetches the questions again, and it may have
// won(question) and lost(question), which follow an action of this page's that counted or did not.

import { post } from '../lib/api.js';

export const cookieClient = (me, page) => ({
  ...page,
  isMine: (by) => by.id === me.id,
  answer: (id, answer) => post(`/v1/questions/${id}/answer`, answer),
  dismiss: (id) => post(`/v1/questions/${id}/cancel`, { reason: 'dismissed' }),
});

export const linkClient = (link, page) => ({
  ...page,
  isMine: (by) => by.kind === 'endpoint',
  answer: (id, answer) => post(`${link}?question=${id}`, answer),
});
