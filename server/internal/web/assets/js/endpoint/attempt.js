// One attempt to deliver.

import { badge, h } from '../lib/dom.js';
import { duration, exactTime } from '../lib/format.js';

export const attemptResult = ({ ok, status, error, duration_ms: ms }) => (ok ? `${status} in ${duration(ms)}` : error);

export function attemptView({ ok, status, error, reply, duration_ms: ms, started_at: started }) {
  return h('div.attempt', {},
    h('p', {}, badge(status || 'no reply', ok ? 'good' : 'bad'), h('b', {}, duration(ms)), h('small', {}, exactTime(started))),
    error && h('p', {}, error),
    reply && h('pre', {}, reply));
}
