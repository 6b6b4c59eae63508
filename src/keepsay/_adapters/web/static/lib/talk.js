// The chat's latest turn, for as long as it is more than the server has stored. It outlives the view, so that a reply
// goes on arriving while another view is open.
import { address, here } from "./address.js";
import { post, stream } from "./api.js";
import { changed, revision, shared } from "./state.js";

/** It has what was `said`, its `session`, and the reply's fields. `stored` is null for a request to forget. */
export const turn = shared(null);
/** A key that cannot write can only ask, and nothing stores those turns. */
export const asked = shared([]);

let stopping;
export const stop = () => stopping.abort();

/** `onTaken` is called once the server has the message. Until then it must stay where it was typed. */
export async function say(said, session, onTaken) {
  stopping = new AbortController();
  const update = (changes) => turn.set({ ...turn.value, ...changes });
  turn.set({ said, session, text: "", isComing: true });
  try {
    for await (const part of stream("chat", { message: said, session }, { signal: stopping.signal })) {
      if (!part.session) {
        update({ text: turn.value.text + part.text });
        continue;
      }
      onTaken();
      // A request to forget begins no chat, but the session that it `proposed` is there if it is kept after all.
      update(part.stored ? part : { ...part, session, proposed: part.session });
      if (part.stored) showSession(part.session, session);
    }
  } catch (error) {
    update(stopping.signal.aborted ? { isStopped: true } : { error });
  }
  changed();
  update({ isComing: false, endedIn: revision.value });
}

/** A new chat gets its address, unless the person has moved on. */
export function showSession(session, begunIn) {
  const { view, item, options } = address.value;
  if (view !== "chat" || item || options.session !== begunIn) return;
  history.replaceState(null, "", here({ session }));
  dispatchEvent(new HashChangeEvent("hashchange"));
}

export async function ask(said, onTaken) {
  turn.set({ said, text: "", isComing: true });
  try {
    const answer = await post("ask", { question: said });
    // Quotations begin with a heading, or with the words that answer, in quotation marks.
    const lead = answer.text.startsWith('"') ? answer.text.split("\n")[0] : "";
    asked.set([...asked.value, { said, lead, ...answer }]);
    onTaken();
    turn.set(null);
  } catch (error) {
    turn.set({ error });
  }
}
