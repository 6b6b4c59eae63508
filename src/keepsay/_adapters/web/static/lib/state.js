// The few values that the whole page shares.
import { useLayoutEffect, useState } from "./html.js";

export function shared(initial) {
  const listeners = new Set();
  return {
    value: initial,
    set(value) {
      this.value = value;
      for (const listener of listeners) listener({});
    },
    /** The value, for a component that is drawn again when it changes. */
    use() {
      const [, redraw] = useState();
      useLayoutEffect(() => {
        listeners.add(redraw);
        return () => listeners.delete(redraw);
      }, []);
      return this.value;
    },
  };
}

export const token = shared(sessionStorage.getItem("token"));
/** The last token that the server did not know. */
export const refused = shared(null);
export const caller = shared(null);
export const theme = shared(localStorage.getItem("theme"));
export const notice = shared(null);
/** It counts changes to memory, so that whatever is shown loads again after one. */
export const revision = shared(0);

export const may = (scope) => caller.value.scopes.includes(scope);
export const changed = () => revision.set(revision.value + 1);
export const tell = (text) => notice.set({ text });

export function signIn(value) {
  sessionStorage.setItem("token", value);
  refused.set(null);
  token.set(value);
}
