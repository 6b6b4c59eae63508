// One memory in full, beside whatever view opened it: where it came from, and how it changed.
import { here, link, open } from "../lib/address.js";
import { get, request, segment } from "../lib/api.js";
import { html, useEffect, useRef, useState } from "../lib/html.js";
import { useLoad } from "../lib/load.js";
import { caller, may } from "../lib/state.js";
import { counted, day, moment, shortened, speaker } from "../lib/words.js";
import { Button, Facts, Icon, IconButton, Loaded, Section } from "./basics.js";
import { Correct, Forget, Restore } from "./edits.js";
import { Marks, Memories, MemoryLink } from "./memory.js";
import { Markdown, Plain } from "./text.js";

const SOURCES_SHOWN = 3;
const FURTHEST_REACH = 200;

export function Panel({ id }) {
  const panel = useRef();
  const memory = useLoad(() => get(`memories/${segment(id)}`), [id]);
  useEffect(() => {
    const opener = document.activeElement;
    const escaping = (event) => event.key === "Escape" && !document.querySelector("dialog[open]") && open(null);
    addEventListener("keydown", escaping);
    return () => {
      removeEventListener("keydown", escaping);
      opener.focus({ preventScroll: true });
    };
  }, []);
  useEffect(() => {
    panel.current.focus();
    panel.current.scrollTo(0, 0);
  }, [id]);
  return html`<aside class="panel" aria-label="Memory" tabindex="-1" ref=${panel}>
    <header>
      ${memory.data ? html`<${Marks} of=${memory.data} when=${moment} />` : html`<span />`}
      <${IconButton} icon="x" label="Close" onClick=${() => open(null)} />
    </header>
    <${Loaded} from=${memory}>${(shown) => html`<${Details} key=${shown.id} memory=${shown} />`}<//>
  </aside>`;
}

function Details({ memory }) {
  const isEvent = memory.kind === "event";
  const inGraph = isEvent ? memory.id : memory.sources[0];
  return html`
    <div class="statement ${memory.text.length > 240 ? "long" : ""} ${memory.superseded ? "outdated" : ""}">
      <${Markdown} text=${memory.text} />
    </div>
    ${memory.type === "frame" && caller.value.can_watch && html`<${Thumbnail} id=${memory.id} />`}
    <div class="row">
      ${may("write") && [memory.superseded ? html`<${Restore} memory=${memory} />` : html`<${Correct} memory=${memory} />`, html`<${Forget} memory=${memory} />`]}
      ${inGraph && html`<a class="button quiet" href=${link("graph", { of: inGraph, show: "messages" })}><${Icon} name="waypoints" />Graph</a>`}
    </div>
    <${History} id=${memory.id} />
    ${isEvent ? html`<${Conversation} id=${memory.id} title="In its conversation" withRecords />` : html`<${Sources} ids=${memory.sources} />`}
    <${Facts} of=${{
      "True from": memory.valid_from && day(memory.valid_from),
      "True until": memory.valid_until && day(memory.valid_until),
      Stored: moment(memory.learned_at),
      Expires: memory.expires_at && moment(memory.expires_at),
      Source: memory.source,
      Scope: memory.scope,
      Id: html`<code>${memory.id}</code>`,
    }} />`;
}

function History({ id }) {
  const { data } = useLoad(() => get(`memories/${id}/history`), [id]);
  return (
    data?.length > 1 &&
    html`<${Section} title="How it changed">
      <ol class="history">
        ${data.map((each) => html`<li class=${each.superseded ? "" : "current"}><${MemoryLink} of=${each} look="step" /></li>`)}
      </ol>
    <//>`
  );
}

function Sources({ ids }) {
  const [count, setCount] = useState(SOURCES_SHOWN);
  return [
    ids
      .slice(0, count)
      .map(
        (id, place) =>
          html`<${Conversation} key=${id} id=${id} title=${place ? "Said again" : "Where it came from"} />`,
      ),
    ids.length > count &&
      html`<${Button} onClick=${() => setCount(count + 10)}>Show more of ${counted(ids.length, "source")}<//>`,
  ];
}

function Conversation({ id, title, withRecords }) {
  const [reach, setReach] = useState(withRecords ? 2 : 1);
  const loaded = useLoad(() => get(`memories/${id}/conversation`, { reach }), [id, reach]);
  return html`<${Loaded} from=${loaded}>${({ before, event, after, records }) => {
    const mayGoOn = Math.max(before.length, after.length) === reach && reach < FURTHEST_REACH;
    return [
      withRecords &&
        records.length > 0 &&
        html`<${Section} title="What Keepsay took from it"><${Memories} of=${records} /><//>`,
      (!withRecords || before.length + after.length > 0) &&
        html`<${Section} title=${withRecords ? title : `${title} · ${day(event.at)}`}>
          <ol class="conversation">
            ${[...before, event, ...after].map((each) => html`<${Line} event=${each} isMeant=${each === event} />`)}
          </ol>
          ${mayGoOn && html`<${Button} look="link" onClick=${() => setReach(reach * 5)}>Show more of the conversation<//>`}
        <//>`,
    ];
  }}<//>`;
}

const Line = ({ event, isMeant }) =>
  html`<li>
    <a href=${here({ open: event.id })} aria-current=${isMeant}>
      <b>${speaker(event)}</b><span dir="auto"><${Plain} text=${shortened(event.text, isMeant ? 1200 : 300)} /></span>
    </a>
  </li>`;

function Thumbnail({ id }) {
  const { data } = useLoad(async () => {
    const picture = await (await request("GET", `watch/thumbnails/${id}`)).blob();
    return picture.size ? dataAddress(picture) : null;
  }, [id]);
  return data && html`<img class="thumbnail" src=${data} alt="The screen at that moment" />`;
}

function dataAddress(blob) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.readAsDataURL(blob);
  });
}
