// Trading a token for the browser's cookie.

import { call, get, signIns } from '../lib/api.js';
import { $ } from '../lib/dom.js';
import { onSubmit } from '../lib/form.js';

const form = $('#sign-in');
const parameters = new URLSearchParams(location.search);

/** The page that was wanted, if it is one of ours. */
function destination() {
  const next = parameters.get('next') ?? '/';
  const url = URL.canParse(next, location.origin) && new URL(next, location.origin);
  return url.origin === location.origin ? url : '/';
}

/** Leaves this page if the browser has a session after all. */
const goOnIfSignedIn = () => get('/v1/whoami').then(() => location.replace(destination()), () => {});

// A link that is opened a second time finds the browser signed in by the first.
if (parameters.has('expired') && !('signedOut' in document.body.dataset)) goOnIfSignedIn();
// `askhook open` signs in from a new tab, but this one holds the drafts.
signIns.onmessage = ({ data: id }) => id && goOnIfSignedIn();

$('#expired').hidden = !parameters.has('expired');
$('#ended').hidden = !parameters.has('ended');

onSubmit(form, async () => {
  const token = form.elements.token.value.trim();
  if (!/^[ -~]+$/.test(token)) throw new Error('That is not a token. Paste it alone, without quotes.');
  await call('POST', '/v1/browser-session', { headers: { Authorization: `Bearer ${token}` } }).catch((problem) => {
    // The service's own words say what to do about a token that is unknown or revoked.
    if (problem.status === 401) throw new Error(problem.detail);
    throw problem.code === 'forbidden' ? new Error('An agent or plugin token cannot sign in. Use an admin or responder token.') : problem;
  });
  location.replace(destination());
});
// The field starts disabled, since a token that is sent before this script has run would be lost.
form.elements.token.disabled = false;
form.elements.token.focus();
