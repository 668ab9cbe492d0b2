// The service's API, called with the browser's cookie.

const timeoutMs = 20_000;

/** A tab posts here once it is signed in. */
export const signIns = new BroadcastChannel('sign-ins');

/** A refusal, in the service's own words. Its status is 0 when no reply came. */
export class Problem extends Error {
  constructor({ status, code, detail, errors = [] }) {
    super(detail);
    Object.assign(this, { status, code, errors });
  }
}

/** Returns the text of a 2xx reply, and throws a Problem for anything else. */
export async function request(method, path, { body, headers = {}, timeout = timeoutMs } = {}) {
  let response, text;
  try {
    response = await fetch(path, {
      method,
      headers: body ? { ...headers, 'Content-Type': 'application/json' } : headers,
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(timeout),
      cache: 'no-store',
      // No Referer, but a true Origin: under the page's own policy some browsers send "null".
      referrer: '',
      referrerPolicy: 'same-origin',
    });
    text = await response.text();
  } catch {
    throw new Problem({ status: 0, code: 'unreachable', detail: 'askhook does not reply. Check that it runs, and try again.' });
  }
  if (response.ok) return text;
  if (response.headers.get('Content-Type')?.startsWith('application/problem+json')) throw new Problem(JSON.parse(text));
  throw new Problem({ status: response.status, code: 'unexpected_reply', detail: `The reply was ${response.status}, and not from askhook. Try again in a moment.` });
}

export async function call(method, path, options) {
  const text = await request(method, path, options);
  return text ? JSON.parse(text) : null;
}

export const get = (path) => call('GET', path);
export const post = (path, body) => call('POST', path, { body });
export const patch = (path, body) => call('PATCH', path, { body });
export const remove = (path) => call('DELETE', path);

/** Like get, but null for what does not exist. */
export const find = (path) => get(path).catch((problem) => {
  if (problem.status === 404) return null;
  throw problem;
});

/** Returns a query string of the parameters that have a value. */
export const query = (parameters) => new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString();

/** Returns the first count items of a list, over as many pages as that takes, and whether there are more. */
export async function list(path, filters, count) {
  const items = [];
  let cursor;
  do {
    const page = await get(`${path}?${query({ ...filters, cursor, limit: Math.min(count - items.length, 1000) })}`);
    items.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor && items.length < count);
  return { items, more: Boolean(cursor) };
}
