// Whose memory the page shows. Nothing of one user's may be left for the next.
import { dropDrafts, dropStaleDrafts } from "./drafts.js";
import { caller } from "./state.js";

/** Takes the server's word on who is signed in. False if that is someone new, for whom the page then starts afresh. */
export function admit(me) {
  const earlier = sessionStorage.getItem("user");
  if (earlier !== null && earlier !== me.user) {
    addEventListener("pagehide", () => sessionStorage.removeItem("user"));
    startAfresh();
    return false;
  }
  const isFirst = !caller.value;
  sessionStorage.setItem("user", me.user);
  caller.value = me;
  if (isFirst) dropStaleDrafts();
  return true;
}

export function signOut() {
  dropDrafts();
  sessionStorage.clear();
  startAfresh();
}

// The address goes too, since it may hold a search or name a chat.
const startAfresh = () => location.replace(location.pathname);
