// What has been typed but not sent, by question id. It outlives a reload, a visit to another
// page and a new sign-in, and goes with the tab.

const key = 'askhook-drafts';
const texts = new Map(stored());

function stored() {
  try {
    return JSON.parse(sessionStorage.getItem(key));
  } catch {
    return []; // The browser forbids storage. Drafts then last as long as the page.
  }
}

export const drafts = {
  ids: () => [...texts.keys()],
  get: (id) => texts.get(id) ?? '',
  /** Keeps text as the question's draft. Blank text removes it. */
  set(id, text) {
    if (text.trim()) texts.set(id, text);
    else texts.delete(id);
    try {
      sessionStorage.setItem(key, JSON.stringify([...texts]));
    } catch {
      // Forbidden or full. The page still has the text.
    }
  },
};
