// The screen watcher, and the sign that is on every view while it records.
import { link } from "../lib/address.js";
import { get, post, put } from "../lib/api.js";
import { useKeptFields } from "../lib/drafts.js";
import { html, useEffect, useRef } from "../lib/html.js";
import { submitting, useAction, useLoad } from "../lib/load.js";
import { tell } from "../lib/state.js";
import { clock, counted, number } from "../lib/words.js";
import { Action, Button, Field, Figures, Loaded, Page, Problem, Section } from "../parts/basics.js";
import { Ask } from "../parts/dialog.js";
import { Memories } from "../parts/memory.js";

const POLL_SECONDS = 3;
const RECENT_MINUTES = 10;
const FRAMES_SHOWN = 10;
const TITLES = { stopped: "Not recording", watching: "Recording", paused: "Paused" };

const useWatcher = () => useLoad(() => get("watch"), [], POLL_SECONDS);

export function Recording() {
  const isRecording = useWatcher().data?.status === "watching";
  useEffect(() => {
    document.querySelector("link[rel=icon]").href = `static/${isRecording ? "recording" : "icon"}.svg`;
  }, [isRecording]);
  return (
    isRecording &&
    html`<div class="recording" role="alert">
      <a href=${link("screen")}><i />Keepsay is recording your screen</a>
      <${Action} icon="pause" does=${() => post("watch/pause")}>Pause<//>
    </div>`
  );
}

export function Screen() {
  const watcher = useWatcher();
  const exclusions = useLoad(() => get("watch/exclusions"));
  const stored = watcher.data?.stored;
  const frames = useLoad(() => get("events", { source: "screen", newest_first: true, limit: FRAMES_SHOWN }), [stored]);
  const forget = async () => {
    const { forgotten } = await post("watch/forget", { minutes: RECENT_MINUTES });
    tell(`Forgot ${counted(forgotten, "frame")}.`);
  };
  const actions = html`<${Ask} label="Forget the last ${RECENT_MINUTES} minutes" icon="trash" destroys title="Forget the last ${RECENT_MINUTES} minutes?"
    verb="Forget for good" does=${forget}>
    <p class="muted">All that was read from the screen in that time is destroyed.</p>
  <//>`;
  return html`<${Page} title="Screen" about="Remember the text that you see. It is read on this machine." actions=${actions}>
    <${Loaded} from=${watcher}>${(state) => html`
      <div class="card stack">
        <h2>${TITLES[state.status]}</h2>
        <${Problem} error=${state.problem && { message: state.problem }} />
        <${Loaded} from=${exclusions}>${({ words }) =>
          state.status === "stopped"
            ? html`<${Start} words=${words} />`
            : html`<${Running} ...${state} words=${words} />`}<//>
      </div>`}<//>
    ${frames.data?.items.length > 0 && html`<${Section} title="Lately seen"><${Memories} of=${frames.data.items} when=${clock} /><//>`}
  <//>`;
}

function Start({ words }) {
  const form = useRef();
  const discard = useKeptFields("screen", form);
  const { run, busy, error } = useAction(async ({ exclude, thumbnails }) => {
    const typed = exclude.split(",").map((each) => each.trim());
    await put("watch/exclusions", { words: typed.filter(Boolean) });
    discard();
    await post("watch/start", { thumbnails: Boolean(thumbnails) });
  });
  return html`<form class="stack" ref=${form} onSubmit=${submitting(run)}>
    <${Field} label="Leave out windows with these words in their app or title">
      <input name="exclude" placeholder="For example: bank, Signal" defaultValue=${words.join(", ")} />
    <//>
    <label class="check"><input type="checkbox" name="thumbnails" />Keep a small picture of each frame</label>
    <${Problem} error=${error} />
    <div class="row"><${Button} type="submit" icon="play" look="primary" aria-busy=${busy}>Start recording<//></div>
  </form>`;
}

const Running = ({ status, stored, queued, unchanged, excluded, words }) =>
  html`<${Figures} of=${{ Remembered: number(stored), Waiting: number(queued), Unchanged: number(unchanged), "Left out": number(excluded) }} />
    ${words.length > 0 && html`<p class="muted">Leaving out windows with: ${words.join(", ")}</p>`}
    <div class="row">
      ${
        status === "paused"
          ? html`<${Action} icon="play" look="primary" does=${() => post("watch/resume")}>Resume<//>`
          : html`<${Action} icon="pause" does=${() => post("watch/pause")}>Pause<//>`
      }
      <${Action} icon="square" does=${() => post("watch/stop")}>Stop<//>
    </div>`;
