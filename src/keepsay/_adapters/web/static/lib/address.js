// Every view has an address: #/view/item?option=value. It follows the "#", so no server or proxy sees a query.
import { shared, signIn } from "./state.js";

function read() {
  if (location.hash.startsWith("#token=")) {
    signIn(new URLSearchParams(location.hash.slice(1)).get("token"));
    history.replaceState(null, "", "#/chat");
  }
  const [path, ...query] = location.hash.slice(2).split("?");
  const [view, item] = path.split("/");
  return { view: view || "chat", item, options: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

export const address = shared(read());
addEventListener("hashchange", () => address.set(read()));

export function withQuery(path, options = {}) {
  const given = Object.entries(options).filter(([, value]) => value);
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const link = (path, options) => withQuery(`#/${path}`, options);

/** The present address, with some of its options changed. */
export function here(changes) {
  const { view, item, options } = address.value;
  return link(item ? `${view}/${item}` : view, { ...options, ...changes });
}

export const go = (target) => location.assign(target);
export const open = (id) => go(here({ open: id }));
