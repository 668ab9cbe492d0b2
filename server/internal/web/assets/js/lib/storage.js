// Keeping values in the browser. Where it forbids storage, or is full, they last as long as the page.

/** A map that outlives a reload, a visit to another page and a new sign-in, and goes with the tab. */
export function tabMap(key) {
  let values = new Map();
  try {
    values = new Map(JSON.parse(sessionStorage.getItem(key)));
  } catch {
    // Forbidden, so nothing was stored.
  }
  function save() {
    try {
      sessionStorage.setItem(key, JSON.stringify([...values]));
    } catch {
      // The page still has the values.
    }
  }
  return {
    keys: () => [...values.keys()],
    get: (name) => values.get(name),
    set(name, value) {
      values.set(name, value);
      save();
    },
    delete(name) {
      if (values.delete(name)) save();
    },
  };
}

/** Forgets every tabMap, from the next page on. */
export function clearTab() {
  try {
    sessionStorage.clear();
  } catch {
    // Forbidden, so nothing was stored.
  }
}

/** A text that every tab shares, and that outlives the browser. */
export function preference(key) {
  let unsaved;
  return {
    get() {
      try {
        return unsaved ?? localStorage.getItem(key);
      } catch {
        return null;
      }
    },
    set(value) {
      try {
        localStorage.setItem(key, value);
      } catch {
        unsaved = value;
      }
    },
  };
}
