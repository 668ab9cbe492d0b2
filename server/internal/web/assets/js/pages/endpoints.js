// The endpoints with their health. Attempts are not on the stream, so the page looks again now and then.

import { endpointCard } from '../endpoint/card.js';
import { endpointEditor } from '../endpoint/editor.js';
import { adminPage } from '../lib/app.js';
import { $ } from '../lib/dom.js';
import { listing } from '../lib/listing.js';
import { whileVisible } from '../lib/refresh.js';

adminPage(() => {
  const changed = () => refresh();
  const edit = endpointEditor(changed);
  const refresh = listing('/v1/endpoints', (endpoint) => endpointCard(endpoint, { edit, changed }), { pageSize: 20 });
  whileVisible(refresh, 3);
  $('#add').onclick = () => edit();
});
