// Showing a plan. The marked library reads the Markdown, and the elements are built here from its
// tokens, so no text ever becomes markup. What a renderer would hide or fetch is shown as it was
// written: HTML, comments, images, reference definitions, and the target and title of a link.

import { lexer } from '../../third_party/marked/marked.esm.js';
import { h } from '../lib/dom.js';

/** The library's time grows with the square of some texts' length, so a longer one is shown as it is. */
const longest = 40_000;

/** The characters that are not layout or Markdown's own punctuation. */
const substance = (text) => text.replace(/[ \t\n#*+\-=_`~>|:[\]\\]/g, '');

/** Returns the nodes of a Markdown text, or nothing if they would leave out any of it. */
export function markdown(text) {
  if (text.length > longest) return undefined;
  let nodes;
  try {
    nodes = lexer(text).map((token) => {
      const node = h('div', {}, block(token));
      // The library drops some text, such as the cells of a row that is longer than its table's head.
      return substance(node.textContent) === substance(token.raw) ? [...node.childNodes] : source(token);
    }).flat();
  } catch {
    return undefined; // It is nested too deeply.
  }
  return substance(nodes.map((node) => node.textContent).join('')) === substance(text) ? nodes : undefined;
}

const source = ({ raw }) => h('pre.source', {}, raw.replace(/\n+$/, ''));
const blocks = (tokens) => tokens.map(block);

function block(token) {
  switch (token.type) {
    case 'space': return null;
    case 'hr': return h('hr');
    // Not h1 to h6, which would mix with the page's own outline.
    case 'heading': return h(`p.title.level-${token.depth}`, {}, inlines(token.tokens));
    case 'paragraph':
    case 'text': return h('p', {}, inlines(token.tokens ?? [token]));
    case 'checkbox': return null; // Its list item shows it.
    case 'blockquote': return h('blockquote', {}, blocks(token.tokens));
    case 'code': return h('pre', {}, token.lang && h('small', {}, token.lang), token.text);
    case 'list': return h(token.ordered ? 'ol' : 'ul', {}, token.items.map(listItem));
    case 'table': return table(token);
    default: return source(token);
  }
}

/** An item keeps the number that it was written with, and a plus, which may mark an added line. */
function listItem({ raw, task, tokens }) {
  const marker = raw.match(/^\s*(\d+[.)]|\+)/)?.[1];
  const box = task && raw.match(/\[.\]/)[0];
  return h('li', {}, h('span.marker', {}, marker, marker && box && ' ', box), h('div', {}, blocks(tokens)));
}

function table({ header, rows }) {
  const row = (tag, cells) => h('tr', {}, cells.map((cell) => h(tag, {}, inlines(cell.tokens))));
  return h('table', {}, h('thead', {}, row('th', header)), h('tbody', {}, rows.map((cells) => row('td', cells))));
}

const inlines = (tokens) => tokens.map((token, i) => inline(token, tokens[i - 1]?.raw ?? ''));

function inline(token, preceding) {
  switch (token.type) {
    case 'checkbox': return null;
    case 'br': return token.raw;
    case 'codespan': return h('code', {}, token.raw.replace(/^`+|`+$/g, '')); // Its text has lost the line breaks.
    case 'strong': return isEmphasis(token, preceding) ? h('strong', {}, inlines(token.tokens)) : token.raw;
    // Its stars stay, since *cache* may as well be a glob.
    case 'em': return isEmphasis(token, preceding) ? h('em', {}, '*', inlines(token.tokens), '*') : token.raw;
    case 'link': return link(token);
    case 'html':
    case 'image': return h('code.source', {}, token.raw);
    default: return token.raw;
  }
}

/** In a plan, the marks of __init__.py, 2*3*4 and a glob are part of the text, and must not vanish as emphasis. */
const isEmphasis = ({ raw }, preceding) => /^\*+[\p{L}\p{N}`["“(]/u.test(raw) && !/[\p{L}\p{N}/.]$/u.test(preceding);

/** A link cannot be followed. Its target stands after its words. */
function link({ raw, text, tokens }) {
  const words = `[${text}]`;
  if (!raw.startsWith(words)) return raw;
  return [h('u', {}, inlines(tokens)), ' ', h('span.target', {}, raw.slice(words.length))];
}
