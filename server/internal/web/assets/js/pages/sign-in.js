// Trading a token for the browser's cookie.

import { call } from '../lib/api.js';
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

$('#expired').hidden = !parameters.has('expired');

onSubmit(form, async () => {
  const token = form.elements.token.value.trim();
  if (!/^[ -~]+$/.test(token)) throw new Error('That is not a token. Paste it alone, without quotes.');
  await call('POST', '/v1/browser-session', { headers: { Authorization: `Bearer ${token}` } });
  location.replace(destination());
});
