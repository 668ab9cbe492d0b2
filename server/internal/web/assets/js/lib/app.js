// What every page of the app shares: who is signed in, what waits, and whether the service is there.

import { Problem, get, list, query, remove, signIns } from './api.js';
import { $, $$, fill, h, whenChanged } from './dom.js';
import { subscribe } from './live.js';
import { coalesce, sleep, whileVisible } from './refresh.js';

const mostWaiting = 200;
const retryMs = 2000;
const title = document.title;
let wasSignedIn = false;

/** Shows a short message that goes by itself. */
export function toast(message, tone = 'good') {
  const element = h(`p.toast.${tone}`, {}, message);
  $('#toasts').append(element);
  setTimeout(() => element.remove(), tone === 'bad' ? 10_000 : 4000);
}

/** Says something to screen readers only. */
export const announce = (message) => fill($('#announcer'), message);

/** Wraps a button's action so that its failure is shown, and a second click meanwhile does nothing. */
export function reporting(action) {
  return async ({ currentTarget: control }) => {
    if (control.ariaBusy === 'true') return;
    control.ariaBusy = 'true';
    try {
      await action();
    } catch (error) {
      toast(error.message, 'bad');
    } finally {
      control.ariaBusy = null;
    }
  };
}

const showTrouble = whenChanged((message) => fill($('#trouble'), message));

function signIn() {
  location.replace(`/sign-in?${query({ next: location.pathname + location.search, ended: wasSignedIn })}`);
}

/** Runs a read of the API, and reports whether it worked. The banner says why it did not. */
async function attempt(read) {
  try {
    await read();
    showTrouble('');
    return true;
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    if (error.status === 401) signIn();
    else showTrouble(error.status ? error.message : 'askhook does not reply. This page goes on by itself once it is back, and keeps what you type.');
    return false;
  }
}

/** Like attempt, but tries until it works. */
export async function retryUntilRead(read) {
  while (!await attempt(read)) await sleep(retryMs);
}

/** Returns a coalesced function that runs load and shows its failure. */
export const refresher = (load) => coalesce(() => attempt(load));

const showCount = whenChanged((count) => {
  document.title = count ? `(${count}) ${title}` : title;
  fill($('#waiting'), count).hidden = !count;
  $('link[rel=icon]').href = count ? '/assets/icon-waiting.svg' : '/assets/icon.svg';
});

const showConnection = whenChanged((connected) => {
  fill($('#connection'), connected ? 'Live' : 'Reconnecting').classList.toggle('live', connected);
});

/**
 * Keeps the count of pending questions current, and gives them, as { items, more }, to onWaiting
 * each time that any question may have changed. Returns a function that fetches them now.
 */
export function watchQuestions(me, onWaiting = () => {}) {
  const refresh = refresher(async () => {
    const waiting = await list('/v1/questions', { status: 'pending' }, mostWaiting);
    showCount(waiting.items.length ? `${waiting.items.length}${waiting.more ? '+' : ''}` : '');
    await onWaiting(waiting);
  });
  subscribe(me.id, (connected) => {
    showConnection(connected);
    refresh();
  });
  // A connection can die without a sign, as when a laptop sleeps.
  whileVisible(refresh, 30);
  refresh();
  return refresh;
}

/** Resolves with the signed-in token, waiting for the service if it must. */
export async function signedIn() {
  if ('signedOut' in document.body.dataset) {
    signIn();
    await new Promise(() => {}); // The browser is leaving this page.
  }
  let me;
  await retryUntilRead(async () => { me = await get('/v1/whoami'); });
  wasSignedIn = true;
  signIns.postMessage(null);
  fill($('#who'), h('b', {}, me.name), me.name !== me.role && ` (${me.role})`);
  $$('[data-admin]').forEach((element) => { element.hidden = me.role !== 'admin'; });
  $('#sign-out').onclick = reporting(async () => {
    wasSignedIn = false;
    await remove('/v1/browser-session');
    sessionStorage.clear();
    location.assign('/sign-in');
  });
  return me;
}

/** Runs a page that only an admin can use. Anyone else is told so. */
export async function adminPage(start) {
  const me = await signedIn();
  watchQuestions(me);
  if (me.role === 'admin') {
    await start(me);
    return;
  }
  fill($('#main'), $('#trouble'), h('section.empty', {},
    h('h1', {}, 'This page is for admins'),
    h('p', {}, `You are signed in as ${me.name}, whose role is ${me.role}. To manage askhook, sign out and use an admin token.`),
    h('a.button', { href: '/' }, 'Open the inbox')));
}
