// Keeping a page current without flooding the service.

const restMs = 150;

/**
 * Returns a function that runs task. Runs never overlap, and any number of calls during one
 * lead to a single further run after a short rest, so the last call always sees fresh data.
 */
export function coalesce(task) {
  let running = false;
  let again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    try {
      while (again) {
        again = false;
        await task();
        await new Promise((resume) => { setTimeout(resume, restMs); });
      }
    } finally {
      running = false;
    }
  };
}

/** Calls refresh at intervals while the page is on screen, and when it comes back. */
export function whileVisible(refresh, seconds) {
  const refreshIfVisible = () => document.hidden || refresh();
  setInterval(refreshIfVisible, seconds * 1000);
  document.addEventListener('visibilitychange', refreshIfVisible);
}
