// The page behind an answer link. It swaps the server's plain card for a form.

import { get } from '../lib/api.js';
import { $, fill, whenChanged } from '../lib/dom.js';
import { coalesce, whileVisible } from '../lib/refresh.js';
import { linkClient } from '../question/client.js';
import { questionForm } from '../question/form.js';
import { guardLayout, guardRedraw } from '../question/guard.js';
import { listenForKeys } from '../question/keys.js';
import { submissions } from '../question/unsent.js';

const link = location.pathname;
const showTrouble = whenChanged((message) => guardLayout(() => fill($('#trouble'), message)));
let form;
let over = false;

const refresh = coalesce(async () => {
  if (over) return;
  try {
    const { items } = await get(`${link}/questions`);
    form ??= questionForm(items[0], linkClient(link, { refresh }));
    guardRedraw(() => {
      $('#preview')?.replaceWith(form.element);
      form.update(items);
    });
    over = items.every(({ id, status }) => status !== 'pending' && !submissions.get(id));
    showTrouble('');
  } catch (problem) {
    over = problem.status === 404;
    showTrouble(over ? problem.detail : problem.message);
  }
});

// A dead link's page has no card. A live one cannot read the stream, so it looks again now and then.
if ($('#preview')) {
  refresh();
  whileVisible(refresh, 3);
  listenForKeys();
}
