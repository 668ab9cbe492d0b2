// The detail of a question: a plan, a diff or plain text. Each way of showing it shows all of it.

import { h } from '../lib/dom.js';
import { diffLines } from './diff.js';
import { markdown } from './markdown.js';

// How the bridge words a request to leave plan mode. Nothing else is read as Markdown.
const planQuestion = 'Go ahead with this plan?';
// How it words a command, which must not pass for a diff, whatever it looks like.
const commandQuestion = 'Run this command?';

export function detailView({ question, detail }) {
  const text = detail.replaceAll('\r\n', '\n');
  const plan = question === planQuestion && markdown(text);
  if (plan) return h('div.detail.plan', {}, plan);
  const lines = question !== commandQuestion && diffLines(question, text);
  if (!lines) return h('div.detail', {}, detail);
  const digits = String(lines.reduce((most, { before = 0, after = 0 }) => Math.max(most, before, after), 0)).length;
  const sides = ['before', 'after'].filter((side) => lines.some((line) => line[side] !== undefined));
  // The style sheet shows the numbers, so that they are not copied with the text.
  const numbers = (line) => sides.map((side) => String(line[side] ?? '').padStart(digits)).join(' ');
  return h('div.detail.diff', {}, lines.map((line) => (
    h(`div.${line.kind}`, { 'data-numbers': sides.length > 0 && numbers(line) }, h('span', {}, line.text))
  )));
}
