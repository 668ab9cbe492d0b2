// The delivery inspector: one delivery, its attempts and its payload.

import { get, post } from '../lib/api.js';
import { $, badge, facts, fill, h, keyedList, whenChanged } from '../lib/dom.js';
import { exactTime } from '../lib/format.js';
import { payload } from '../lib/payload.js';
import { coalesce, whileVisible } from '../lib/refresh.js';
import { attemptView } from './attempt.js';
import { endpointName } from './name.js';

const tones = { pending: 'waiting', delivered: 'good', failed: 'bad' };
const dialog = $('#inspector');
let inspected; // { id, endpoint }

export const deliveryStatus = ({ status }) => badge(status, tones[status] ?? 'neutral');

const showProblem = (message) => fill($('#retry-problem'), message);
const showAttempts = keyedList($('#attempts'), (attempt) => ({ element: h('li', {}, attemptView(attempt)) }));

const show = whenChanged((delivery) => {
  const format = inspected.endpoint?.format ?? 'standard';
  fill($('#delivery-facts'), facts({
    Status: deliveryStatus(delivery),
    Event: h('code', {}, delivery.event_type),
    Endpoint: endpointName(inspected.endpoint),
    Format: format !== 'standard' && `${format}, made from the payload below`,
    Created: exactTime(delivery.created_at),
    'Next attempt': exactTime(delivery.next_attempt_at),
    Id: h('code', {}, delivery.id),
  }));
  showAttempts(delivery.attempts.map((attempt, i) => ({ ...attempt, id: `${i} ${attempt.started_at}` })));
  $('#no-attempts').hidden = delivery.attempts.length > 0;
});

const refresh = coalesce(async () => {
  if (!dialog.open) return;
  // The page's own banner reports a service that is away.
  const delivery = await get(`/v1/deliveries/${inspected.id}`).catch(() => null);
  if (delivery?.id === inspected.id) show(delivery);
});

whileVisible(refresh, 1);

$('#retry').onclick = async () => {
  showProblem('');
  await post(`/v1/deliveries/${inspected.id}/retry`).catch((problem) => showProblem(problem.message));
  refresh();
};

/** Opens the inspector. The endpoint is null if it was removed. */
export async function inspect(id, endpoint) {
  const delivery = await get(`/v1/deliveries/${id}`);
  fill($('#payload'), await payload(delivery.event_id));
  inspected = { id, endpoint };
  showProblem('');
  show(delivery);
  dialog.showModal();
}
