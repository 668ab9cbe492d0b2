// What became of a question. An answer is "sent", never "done": an agent's own dialog outranks it.

import { h } from '../lib/dom.js';
import { time } from '../lib/format.js';

const reasons = new Map([
  ['dismissed', 'Dismissed without an answer'],
  ['answered_elsewhere', 'Answered in the agent’s terminal'],
  ['interrupted', 'Withdrawn by the agent'],
  ['abandoned', 'The agent stopped waiting'],
]);

/** One line on how a settled question ended. */
export function verdict({ status, answer, cancel_reason: reason }) {
  if (answer) return answer.by.name ? `Answer sent by ${answer.by.name}` : 'Answer sent';
  if (status === 'expired') return 'Expired without an answer';
  return reasons.get(reason) ?? `Cancelled (${reason})`;
}

/** An answer's choices and its text, as up to two lines. */
export const said = ({ choices, text }) => [choices.join(', '), text].filter(Boolean);

export function outcome(question) {
  const { answer } = question;
  const denied = question.kind === 'approval' && answer?.choices[0] === 'Deny';
  return h(`div.outcome.${denied ? 'denied' : question.status}`, {},
    h('p.verdict', {}, verdict(question), ' ', time(question.resolved_at)),
    answer && said(answer).map((line) => h('p.said', { dir: 'auto' }, line)));
}
