// Making and revoking tokens.

import { post, remove } from '../lib/api.js';
import { adminPage } from '../lib/app.js';
import { confirm, formFrom, openForm, showSecret } from '../lib/dialog.js';
import { $, badge, h } from '../lib/dom.js';
import { time } from '../lib/format.js';
import { listing } from '../lib/listing.js';
import { whileVisible } from '../lib/refresh.js';
import { toast } from '../lib/toast.js';

// What revoking the token in each file of the service's home folder breaks.
const breaks = {
  token: 'The tray and the askhook commands on the service’s machine use it, and stop working',
  'agent-token': 'Agents on the service’s machine use it. Their questions do not reach you, and their events are dropped,',
};

adminPage((me) => {
  const { refresh, reveal } = listing('/v1/tokens', row);
  whileVisible(refresh, 30);

  function row(token) {
    return {
      element: h('li.record', {},
        badge(token.role, token.role === 'admin' ? 'waiting' : 'neutral'),
        h('span.what', {},
          h('b', {}, token.name, token.id === me.id && ' (this browser)'),
          h('small', {}, token.plugin && `Plugin ${token.plugin} · `, token.home_file && `In ~/.askhook/${token.home_file} · `, 'Made ', time(token.created_at))),
        h('button.small.deny', { type: 'button', onclick: () => revoke(token) }, 'Revoke', h('span.unseen', {}, ` ${token.name}`))),
    };
  }

  function revoke({ id, name, home_file: file }) {
    confirm({
      title: `Revoke ${name}?`,
      body: [
        h('p', {}, 'Whatever uses this token loses access at once.', id === me.id && ' That includes this browser.'),
        file && h('p.hint', {}, `${breaks[file] ?? 'Programs on the service’s machine use it, and fail'} until you restart the service. It then writes a new token to ~/.askhook/${file}.`),
      ],
      label: 'Revoke',
      send: () => remove(`/v1/tokens/${id}`),
      done() {
        toast(file ? `Revoked ${name}. Restart the service to replace it.` : `Revoked ${name}`);
        refresh();
      },
    });
  }

  $('#add').onclick = () => {
    const form = formFrom('#editor');
    const { plugin, role } = form.elements;
    form.onchange = () => {
      plugin.disabled = role.value !== 'plugin';
      plugin.closest('label').hidden = plugin.disabled;
    };
    openForm(form, {
      send: () => post('/v1/tokens', Object.fromEntries(new FormData(form))),
      done({ id, name, token }) {
        reveal(id);
        showSecret({ title: `Token for ${name}`, advice: 'Send it as a bearer token, or give it to askhook login.', secret: token });
      },
    });
  };
});
