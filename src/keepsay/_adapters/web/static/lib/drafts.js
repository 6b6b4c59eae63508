// What was typed and is not yet saved. The browser keeps it, so it outlives the page, the connection and the server.
import { useLayoutEffect, useState } from "./html.js";
import { caller } from "./state.js";

const PREFIX = "draft ";
const KEPT_MILLISECONDS = 7 * 24 * 3600 * 1000;
// A secret is never kept, since the browser's storage is not encrypted.
const KEPT_FIELDS = "textarea[name]:not(.concealed), input[name]:is([type=text], :not([type]))";

const ownPrefix = () => `${PREFIX}${JSON.stringify(caller.value.user)} `;
const keys = () => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));

export const draft = (name) => JSON.parse(localStorage.getItem(ownPrefix() + name))?.value ?? null;

export function keepDraft(name, value) {
  try {
    if (value) localStorage.setItem(ownPrefix() + name, JSON.stringify({ value, at: Date.now() }));
    else localStorage.removeItem(ownPrefix() + name);
  } catch (error) {
    // What is too large to keep is still in its field.
    if (error.name !== "QuotaExceededError") throw error;
  }
}

/** Drops all drafts, or those for which `test` holds, given a draft's key and its stored text. */
export function dropDrafts(test = () => true) {
  for (const key of keys()) if (test(key, localStorage.getItem(key))) localStorage.removeItem(key);
}

export const dropStaleDrafts = () =>
  dropDrafts((key, kept) => !key.startsWith(ownPrefix()) || JSON.parse(kept).at < Date.now() - KEPT_MILLISECONDS);

/** Like `useState`, for a draft. It is null while there is none. */
export function useDraft(name) {
  const [value, setValue] = useState(() => draft(name));
  const change = (next) => {
    keepDraft(name, next);
    setValue(next);
  };
  return [value, change];
}

/** Keeps what is typed into the fields within `container`, and types it again when they next appear.
 *
 * It gives a function that discards that. With `name` null, nothing is kept.
 */
export function useKeptFields(name, container) {
  useLayoutEffect(() => {
    if (name === null) return;
    const root = container.current;
    const restored = new WeakSet();
    const restore = () => {
      const kept = draft(name) ?? {};
      for (const field of root.querySelectorAll(KEPT_FIELDS)) {
        if (restored.has(field) || !Object.hasOwn(kept, field.name)) continue;
        restored.add(field);
        field.value = kept[field.name];
        field.dispatchEvent(new Event("input", { bubbles: true }));
      }
    };
    const keep = ({ target }) => {
      restored.add(target);
      if (target.matches(KEPT_FIELDS)) keepDraft(name, { ...draft(name), [target.name]: target.value });
    };
    const observer = new MutationObserver(restore);
    observer.observe(root, { childList: true, subtree: true });
    restore();
    root.addEventListener("input", keep);
    return () => {
      observer.disconnect();
      root.removeEventListener("input", keep);
    };
  }, [name]);
  return () => keepDraft(name, null);
}
