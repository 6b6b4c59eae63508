// What is new in memory and what it replaced. Changes that Keepsay is unsure of come first.
import { link } from "../lib/address.js";
import { get, post } from "../lib/api.js";
import { html, useState } from "../lib/html.js";
import { useLoad, usePages } from "../lib/load.js";
import { may, tell } from "../lib/state.js";
import { Action, Button, Empty, Page, Paged, Problem, Section } from "../parts/basics.js";
import { MemoryLink } from "../parts/memory.js";

const DOUBTS_AT_ONCE = 5;
const MOST_DOUBTS = 200;

export function Changes() {
  const empty = html`<${Empty} icon="arrow-right-left" title="Nothing has changed yet">
    New facts appear here as you <a href=${link("chat")}>chat</a> and <a href=${link("import")}>import</a>.
  <//>`;
  const list = (changes) =>
    html`<${Section} title="New and replaced, newest first">
      <ul class="list changes">${changes.map((each) => html`<${Change} key=${each.record.id} ...${each} />`)}</ul>
    <//>`;
  return html`<${Page} title="What changed" about="What Keepsay has learned, and what it no longer takes to be true.">
    <${Doubts} />
    <${Paged} from=${usePages("changes")} empty=${empty}>${list}<//>
  <//>`;
}

function Doubts() {
  const [count, setCount] = useState(DOUBTS_AT_ONCE);
  // The count is not a key, so that those already shown stay up while more are loaded.
  const { data, error, retry } = useLoad(() => get("doubts", { limit: count + 1 }));
  const showMore = () => {
    setCount(count + DOUBTS_AT_ONCE);
    retry();
  };
  if (!data?.length) return html`<${Problem} error=${error} retry=${retry} />`;
  return html`<${Section} title="Did this change? Until you say, both are kept">
    <ul class="list doubts">
      ${data.slice(0, count).map((each) => html`<${Doubt} key=${each.earlier.id + each.later.id} ...${each} />`)}
    </ul>
    ${data.length > count && count < MOST_DOUBTS && html`<${Button} look="link" onClick=${showMore}>Show more doubtful changes<//>`}
  <//>`;
}

function Doubt({ earlier, later, odds }) {
  const answer = (replaces) => async () => {
    await post("doubts/answer", { earlier: earlier.id, later: later.id, replaces });
    tell(replaces ? "Confirmed. The earlier one is outdated." : "Both stay current.");
  };
  return html`<li>
    <${MemoryLink} of=${later} />
    <${Earlier} record=${earlier} label="May replace (${Math.round(odds * 100)}% likely)">
      <${Action} icon="check" does=${answer(true)}>Confirm<//><${Action} does=${answer(false)}>Keep both<//>
    <//>
  </li>`;
}

function Change({ record, replaced }) {
  const undo = (old) => async () => {
    await post(`memories/${old.id}/restore`);
    tell("This is current again. What replaced it stays too.");
  };
  const earlier = (old) =>
    html`<${Earlier} key=${old.id} record=${old} label="Replaced"><${Action} icon="undo-2" does=${undo(old)}>Undo<//><//>`;
  return html`<li><${MemoryLink} of=${record} />${replaced.map(earlier)}</li>`;
}

const Earlier = ({ record, label, children }) =>
  html`<div class="earlier">
    <small>${label}</small>
    <${MemoryLink} of=${record} />
    ${may("write") && html`<div class="row" role="group" aria-label=${record.text.slice(0, 100)}>${children}</div>`}
  </div>`;
