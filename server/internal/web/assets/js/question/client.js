// A client is how a form reaches its questions: with the browser's cookie, or through an answer
// link, which cannot dismiss. The form calls changed(question) for each one that it settles,
// and changed() when the page should fetch again for another reason.

import { post } from '../lib/api.js';

export const cookieClient = (changed) => ({
  changed,
  answer: (id, answer) => post(`/v1/questions/${id}/answer`, answer),
  dismiss: (id) => post(`/v1/questions/${id}/cancel`, { reason: 'dismissed' }),
});

export const linkClient = (link, changed) => ({
  changed,
  answer: (id, answer) => post(`${link}?question=${id}`, answer),
});
