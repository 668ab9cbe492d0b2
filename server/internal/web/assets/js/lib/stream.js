// Following /v1/stream. An event is only a cue to fetch again, so a gap loses nothing.

const types = 'on_clarify,on_clarify_resolved,on_approval,on_approval_resolved';
const reconnectMs = 1500;
const gatherMs = 20;

/**
 * Calls cue(connected) after each burst of question events, and whenever the connection opens
 * or fails. It reconnects until the function that it returns is called.
 */
export function follow(cue) {
  let source, reconnecting, gathering;

  function connect() {
    source = new EventSource(`/v1/stream?types=${types}`);
    source.onopen = () => cue(true);
    source.onmessage = () => {
      gathering ??= setTimeout(() => {
        gathering = undefined;
        cue(source.readyState === EventSource.OPEN);
      }, gatherMs);
    };
    // Left to itself, a browser gives up for good after one 503 from a restarting service.
    source.onerror = () => {
      source.close();
      cue(false);
      reconnecting = setTimeout(connect, reconnectMs);
    };
  }

  connect();
  return () => {
    source.close();
    clearTimeout(reconnecting);
  };
}
