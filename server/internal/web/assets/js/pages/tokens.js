// Making and revoking tokens.

import { post, remove } from '../lib/api.js';
import { adminPage, toast } from '../lib/app.js';
import { confirm, showSecret } from '../lib/dialog.js';
import { $, badge, h } from '../lib/dom.js';
import { time } from '../lib/format.js';
import { onSubmit, reset } from '../lib/form.js';
import { listing } from '../lib/listing.js';
import { whileVisible } from '../lib/refresh.js';

adminPage((me) => {
  const editor = $('#editor');
  const form = $('form', editor);
  const refresh = listing('/v1/tokens', row);
  whileVisible(refresh, 30);

  function row(token) {
    return {
      element: h('li.record', {},
        badge(token.role, token.role === 'admin' ? 'waiting' : 'neutral'),
        h('span.what', {},
          h('b', {}, token.name, token.id === me.id && ' (this browser)'),
          h('small', {}, token.plugin && `Plugin ${token.plugin} · `, 'Made ', time(token.created_at))),
        h('button.small.deny', { type: 'button', onclick: () => revoke(token) }, 'Revoke', h('span.unseen', {}, ` ${token.name}`))),
    };
  }

  function revoke({ id, name }) {
    confirm({
      title: `Revoke ${name}?`,
      body: h('p', {}, 'Whatever uses this token loses access at once.', id === me.id && ' That includes this browser.'),
      label: 'Revoke',
      async act() {
        await remove(`/v1/tokens/${id}`);
        toast(`Revoked ${name}`);
        refresh();
      },
    });
  }

  function showPluginField() {
    const { plugin, role } = form.elements;
    plugin.disabled = role.value !== 'plugin';
    plugin.closest('label').hidden = plugin.disabled;
  }

  $('#add').onclick = () => {
    reset(form);
    showPluginField();
    editor.showModal();
  };
  form.onchange = showPluginField;
  onSubmit(form, async () => {
    const { name, token } = await post('/v1/tokens', Object.fromEntries(new FormData(form)));
    editor.close();
    refresh();
    showSecret({ title: `Token for ${name}`, advice: 'Send it as a bearer token, or give it to askhook login.', secret: token });
  });
});
