// The turns of a chat: those that the server has stored, and the latest while it is more than that.
import { link } from "../lib/address.js";
import { get, post } from "../lib/api.js";
import { html, useState } from "../lib/html.js";
import { submitting, useAction, useLoad } from "../lib/load.js";
import { may, revision, tell } from "../lib/state.js";
import { turn as latest, showSession } from "../lib/talk.js";
import { counted } from "../lib/words.js";
import { Action, Button, Icon, Problem, Section } from "./basics.js";
import { Citing, withoutHalfCitation } from "./citations.js";
import { Ask } from "./dialog.js";
import { Effects, forgetAll } from "./forgetting.js";
import { Excerpt, Marks, Memories } from "./memory.js";
import { Cited, Markdown, Plain } from "./text.js";

// The server gives this score to what a request to forget most likely means.
const MEANT = 1;

export const Said = ({ text }) => html`<p class="said" dir="auto"><${Plain} text=${text} /></p>`;

/** The reply to the message with the id `unanswered` is shown by `Latest`. */
export function Stored({ messages, unanswered }) {
  const isAnyNoted = messages.some((each) => each.noted.length);
  const doubts = useLoad(async () => (isAnyNoted ? get("doubts") : []), [messages.length, isAnyNoted]).data ?? [];
  return messages.map((message, place) => {
    const { event, quoted, recalled, noted, lead } = message;
    const [before, after] = [messages[place - 1], messages[place + 1]];
    if (event.role !== "user")
      return html`<div class="reply" key=${event.id}><${Reply} text=${event.text} hits=${before?.recalled} /></div>`;
    const isAnswered = after?.event.role === "assistant";
    const isLast = !messages.slice(place + 1).some((each) => each.event.role === "user");
    const isNoted = noted.length > 0 || (quoted === null && !isAnswered);
    const isUnanswered = quoted === false && !isAnswered && event.id !== unanswered;
    const parts = [
      isNoted && html`<${Noted} ...${message} doubts=${doubts} isLast=${isLast} />`,
      quoted && html`<${Reply} quoted lead=${lead} hits=${recalled} />`,
      isUnanswered &&
        html`<p class="muted small">No reply is kept. It was cut short, or went with something that was forgotten.</p>`,
    ];
    return html`<div class="turn" key=${event.id}>
      <${Said} text=${event.text} />${parts.some(Boolean) && html`<div class="reply">${parts}</div>`}
    </div>`;
  });
}

function Noted({ event, noted, replaced, doubts, isLast }) {
  const undo = async () => {
    await forgetAll([event.id]);
    tell(replaced.length ? "Undone. What it replaced is current again." : "Undone.");
  };
  const unsure = doubts.filter(({ later }) => noted.some((record) => record.id === later.id));
  const button = isLast
    ? html`<${Action} icon="undo-2" look="quiet" does=${undo}>Undo<//>`
    : html`<${Ask} label="Undo" icon="undo-2" look="quiet" destroys title="Take this message back?" verb="Forget for good" does=${undo}>
        <${Effects} ids=${[event.id]} withoutRepeats />
      <//>`;
  return html`<div class="noted">
    <div class="row"><${Icon} name="check" /><b>Noted.</b>${may("write") && button}</div>
    ${noted.length > 0 && html`<${Memories} of=${noted} />`}
    ${replaced.length > 0 && html`<${Section} title="It replaces"><${Memories} of=${replaced} /><//>`}
    ${
      unsure.length > 0 &&
      html`<${Section} title="It may replace">
        <${Memories} of=${unsure.map((each) => each.earlier)} />
        <a class="small" href=${link("changes")}>Say whether it does</a>
      <//>`
    }
  </div>`;
}

export function Reply({ text, lead, hits = [], quoted, isComing }) {
  if (quoted)
    return hits.length
      ? html`${lead && html`<p class="lead" dir="auto"><${Citing} text=${lead} hits=${hits}><${Cited} text=${lead} /><//></p>`}
          <${Section} title="From memory, word for word"><${Memories} of=${hits} /><//>`
      : html`<p>I don't have that in memory.</p>`;
  return [
    text
      ? html`<${Citing} text=${text} hits=${hits}><${Markdown} text=${isComing ? withoutHalfCitation(text) : text} /><//>`
      : isComing && html`<p class="muted thinking">Remembering…</p>`,
    hits.length > 0 &&
      html`<details class="sources">
        <summary><${Icon} name="chevron-right" />Recalled ${counted(hits.length, "memory", "memories")}</summary>
        <${Memories} of=${hits} />
      </details>`,
  ];
}

/** Its message `isShown` already if that has been loaded from the store. Only the stored text has its secrets sealed. */
export function Latest({ turn, isShown }) {
  const { said, stored, quoted, isComing, isStopped, error, endedIn } = turn;
  // Nothing loads an unstored reply again, so it goes when memory changes: it might repeat what was forgotten.
  const isFresh = revision.use() === endedIn || isComing;
  if (stored === null) return html`<${Request} key=${said} ...${turn} />`;
  const text = stored?.text ?? (isComing && said);
  return html`${text && !isShown && html`<${Said} text=${text} />`}
    <div class="reply">
      ${isFresh && html`<${Reply} ...${quoted ? { isComing: true } : turn} />`}
      ${isStopped && html`<p class="muted small">Stopped. The reply is not kept.</p>`}
      <${Problem} error=${error} />
    </div>`;
}

/** A request to forget. It is not stored, and destroys nothing until it is confirmed. */
function Request({ said, session, proposed, hits }) {
  const [ticked, setTicked] = useState(hits.filter((hit) => hit.score >= MEANT).map((hit) => hit.id));
  const leave = () => {
    latest.set(null);
    document.querySelector(".composer textarea").focus();
  };
  const { run, busy, error } = useAction(async (fields) => {
    await forgetAll(Object.keys(fields));
    leave();
    tell("Forgotten.");
  });
  const keep = async () => {
    await post("add", { text: said, session: proposed });
    leave();
    showSession(proposed, session);
  };
  const toggle = (id) => setTicked(ticked.includes(id) ? ticked.filter((each) => each !== id) : [...ticked, id]);
  const choice = (hit) =>
    html`<li key=${hit.id}><label class="check">
      <input type="checkbox" name=${hit.id} checked=${ticked.includes(hit.id)} onChange=${() => toggle(hit.id)} />
      <span><${Excerpt} of=${hit} /><${Marks} of=${hit} /></span>
    </label></li>`;
  return html`<form class="card stack request" aria-label="Request to forget" onSubmit=${submitting(run)}>
    <h2>${hits.length ? "Forget this for good?" : "Nothing in memory fits what you asked me to forget"}</h2>
    <p class="muted">${hits.length > 0 && "Tick what should go. This cannot be undone. "}Your request itself is not stored.</p>
    ${hits.length > 0 && html`<ul class="list effects">${hits.map(choice)}</ul>`}
    ${ticked.length > 0 && !busy && html`<${Effects} ids=${ticked} listed=${hits.map((hit) => hit.id)} />`}
    <${Problem} error=${error} />
    <div class="row end">
      <${Action} look="link" does=${keep}>It was no request: keep my message<//>
      <${Button} onClick=${leave}>Cancel<//>
      ${hits.length > 0 && html`<${Button} type="submit" look="danger" disabled=${!ticked.length} aria-busy=${busy}>Forget for good<//>`}
    </div>
  </form>`;
}
