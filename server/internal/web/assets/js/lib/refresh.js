// Keeping a page current without flooding the service.

const restMs = 150;
const restPerWork = 9;
const longestRestMs = 30_000;

export const sleep = (ms) => new Promise((resume) => { setTimeout(resume, ms); });

/**
 * Returns a function that runs task. Runs never overlap, and any number of calls during one
 * lead to a single further run after a short rest, so the last call always sees fresh data.
 * A call resolves once the runs have ended.
 */
export function coalesce(task) {
  let running;
  let again = false;
  async function run() {
    while (again) {
      again = false;
      try {
        await task();
      } catch (error) {
        reportError(error);
      }
      await sleep(restMs);
    }
    running = undefined;
  }
  return () => {
    again = true;
    running ??= run();
    return running;
  };
}

/**
 * Wraps a coalesced refresh for the times when nobody asked for it. It does nothing while the page
 * is hidden, and rests in proportion to its cost: a list that is slow to read from a large store
 * then takes a tenth of the service's time, and not all of it.
 */
export function inBackground(refresh) {
  return coalesce(async () => {
    if (document.hidden) return;
    const started = performance.now();
    await refresh();
    await sleep(Math.min((performance.now() - started - restMs) * restPerWork, longestRestMs));
  });
}

/** Calls a coalesced refresh at intervals while the page is on screen, and when it comes back. */
export function whileVisible(refresh, seconds) {
  setInterval(inBackground(refresh), seconds * 1000);
  document.addEventListener('visibilitychange', () => document.hidden || refresh());
}
