// Showing an event's JSON. It is laid out token by token and never parsed, because JSON.parse
// would round large numbers, reorder numeric keys and drop repeated ones.

import { request } from './api.js';
import { copyButton } from './copy.js';
import { h } from './dom.js';

const tokenPattern = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+/g;

function layOut(json) {
  const tokens = json.match(tokenPattern);
  let depth = 0;
  const newLine = (step) => {
    depth += step;
    return `\n${'  '.repeat(depth)}`;
  };
  return tokens.map((token, i) => {
    if (token === '{' || token === '[') return token + newLine(1);
    if (token === '}' || token === ']') return newLine(-1) + token;
    if (token === ',') return token + newLine(0);
    if (token === ':') return ': ';
    if (tokens[i + 1] === ':') return h('span.key', {}, token);
    return h(token.startsWith('"') ? 'span.string' : 'span.literal', {}, token);
  });
}

/** Resolves with an element that shows the event, or why it could not be read. */
export async function payload(eventID) {
  let json;
  try {
    json = (await request('GET', `/v1/events/${eventID}`)).trim();
  } catch (problem) {
    return h('p.problem', {}, problem.message);
  }
  const shown = h('pre', {}, layOut(json));
  return h('div.payload', {}, copyButton(() => json, shown, 'small'), shown);
}
