// One endpoint: its health, its charts and what can be done to it.

import { call, get, patch, post, remove } from '../lib/api.js';
import { reporting, toast } from '../lib/app.js';
import { confirm, showSecret } from '../lib/dialog.js';
import { badge, button, facts, fill, h, whenChanged } from '../lib/dom.js';
import { exactTime, plural, time } from '../lib/format.js';
import { coalesce } from '../lib/refresh.js';
import { attemptView } from './attempt.js';
import { charts } from './chart.js';
import { endpointAddress, endpointName } from './name.js';

const tones = { healthy: 'good', failing: 'bad', probing: 'bad', paused: 'waiting' };
const powers = { can_answer: 'answers', can_approve: 'approves', can_decide: 'decides' };

/** Returns the message and tone that say what a recovery sends, and what it does not. */
function recoveryToast({ deliveries, not_subscribed: leftOut, paused_until: pausedUntil }) {
  const count = plural(deliveries, 'delivery', 'deliveries');
  const held = deliveries > 0 && pausedUntil;
  let message = deliveries ? `Sending ${count} again` : 'Nothing to send since then';
  if (held) message = `The receiver asked for a pause, so ${count} will be sent at ${exactTime(pausedUntil)}`;
  if (leftOut) message += `. Left out ${plural(leftOut, 'event')} that it no longer subscribes to`;
  return [message, held || leftOut ? 'bad' : 'good'];
}

/** Returns the view of an endpoint, for keyedList. changed() follows anything done to it. */
export function endpointCard(first, { edit, changed }) {
  let endpoint = first;
  const path = `/v1/endpoints/${endpoint.id}`;
  const summary = h('div');
  const figures = h('div.charts');
  const tested = h('div.tested', { role: 'status' });
  const toggle = button('', reporting(toggleEnabled), 'small');
  const element = h('section.card.endpoint', {}, summary, figures, tested, h('div.actions', {},
    button('Send test', reporting(test), 'small'),
    h('a.button.small', { href: `/deliveries?endpoint_id=${endpoint.id}` }, 'Deliveries'),
    button('Edit', () => edit(endpoint), 'small'),
    toggle,
    button('Rotate secret', rotate, 'small'),
    button('Recover', recover, 'small'),
    button('Remove', discard, 'small.deny')));

  const showCharts = whenChanged(({ hours }) => fill(figures, charts(hours)));
  // On a failure the old charts stay, and the page's own banner says why.
  const refreshCharts = coalesce(() => get(`${path}/stats`).then(showCharts, () => {}));

  async function test() {
    fill(tested, h('p.aside', {}, 'Sending endpoint.test…'));
    try {
      fill(tested, attemptView(await call('POST', `${path}/test`, { timeout: (endpoint.timeout_seconds + 10) * 1000 })));
    } catch (problem) {
      fill(tested, h('p.problem', {}, problem.message));
    }
    refreshCharts();
    changed();
  }

  async function toggleEnabled() {
    const { enabled } = await patch(path, { enabled: !endpoint.enabled });
    toast(enabled ? 'Enabled. “Recover” sends what it missed.' : 'Disabled');
    changed();
  }

  function rotate() {
    confirm({
      title: `Rotate the secret of ${endpointName(endpoint)}?`,
      body: h('p', {}, 'The old secret and the new one both sign for 24 hours. Give the receiver the new one in that time.'),
      label: 'Rotate',
      look: 'primary',
      async act(form) {
        const { secret } = await post(`${path}/rotate-secret`);
        form.closest('dialog').close();
        showSecret({ title: 'New signing secret', advice: 'The receiver verifies webhooks with it.', secret });
      },
    });
  }

  function recover() {
    confirm({
      title: `Recover ${endpointName(endpoint)}?`,
      body: [
        h('p', {}, 'Sends every delivery that failed, waits for a retry, or was missed while it was disabled.'),
        h('label', {}, 'Since', h('input', { name: 'since', type: 'datetime-local', required: true, value: localTimeYesterday() })),
      ],
      label: 'Send again',
      look: 'primary',
      async act(form) {
        const recovery = await post(`${path}/recover`, { since: new Date(form.elements.since.value) });
        toast(...recoveryToast(recovery));
        changed();
      },
    });
  }

  function discard() {
    confirm({
      title: `Remove ${endpointName(endpoint)}?`,
      body: h('p', {}, 'Its waiting deliveries are skipped, and its answer links stop working. To stop it for a while, disable it.'),
      label: 'Remove',
      async act() {
        await remove(path);
        toast(`Removed ${endpointName(endpoint)}`);
        changed();
      },
    });
  }

  const draw = whenChanged(() => {
    fill(summary, describe(endpoint));
    fill(toggle, endpoint.enabled ? 'Disable' : 'Enable');
    refreshCharts();
  });

  return {
    element,
    update(latest) {
      endpoint = latest;
      // The charts also move on with the hour.
      draw([endpoint, new Date().getUTCHours()]);
    },
  };
}

function describe(endpoint) {
  const { health, format } = endpoint;
  const traits = [format !== 'standard' && format, ...Object.keys(powers).map((power) => endpoint[power] && powers[power])];
  return [
    h('header', {}, h('h2', {}, endpointName(endpoint)), badge(health.state, tones[health.state] ?? 'neutral')),
    h('code.address', {}, endpointAddress(endpoint)),
    h('p.chips', {}, endpoint.events.map((type) => h('code', {}, type === '*' ? 'every event' : type)), traits.map((trait) => trait && h('b', {}, trait))),
    h('dl.facts', {}, facts({
      'Disabled because': endpoint.disabled_reason,
      'Last success': time(health.last_success_at) ?? 'None yet',
      'Last error': health.last_error && [health.last_error, ' ', h('small', {}, time(health.last_error_at))],
      Failures: health.consecutive_failures > 1 && `${health.consecutive_failures} in a row`,
      Resumes: health.state === 'paused' && time(health.paused_until),
      Backlog: health.backlog && plural(health.backlog, 'delivery', 'deliveries'),
    })),
  ];
}

/** This time yesterday, as a datetime-local field wants it. */
function localTimeYesterday() {
  const then = new Date(Date.now() - 86_400_000);
  return new Date(then - then.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}
