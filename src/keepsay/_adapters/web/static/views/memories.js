// The six kinds of record, as a list or as a tree by topic.
import { go, here, link, open } from "../lib/address.js";
import { get, post } from "../lib/api.js";
import { html, useState } from "../lib/html.js";
import { useLoad, usePages } from "../lib/load.js";
import { may, tell } from "../lib/state.js";
import { counted, KINDS, number, sum } from "../lib/words.js";
import { Empty, Field, Icon, Loaded, Page, Paged, Tabs } from "../parts/basics.js";
import { Ask } from "../parts/dialog.js";
import { Kind, Memories } from "../parts/memory.js";
import { EachTopic } from "./topics.js";

export function Records({ options: { kind, by, outdated } }) {
  const counts = useLoad(() => get("status")).data?.records;
  const tab = (name, label, count) => ({
    label,
    count: counts && number(count ?? 0),
    href: here({ kind: name }),
    current: name === kind,
  });
  const kinds = Object.entries(KINDS).map(([name, { label }]) => tab(name, label, counts?.[name]));
  const layouts = [
    { label: "List", href: here({ by: null }), current: !by },
    { label: "By topic", href: here({ by: "topic" }), current: Boolean(by) },
  ];
  const about = KINDS[kind]?.about ?? "Open any memory to see where it came from.";
  return html`<${Page} title="Memories" about=${about} actions=${may("write") && html`<${Remember} />`}>
    <div class="stack">
      <${Tabs} label="Kinds" tabs=${[tab(undefined, "All", counts && sum(counts)), ...kinds]} />
      <div class="row apart">
        <div class="segments"><${Tabs} label="Layout" tabs=${layouts} /></div>
        <label class="check">
          <input type="checkbox" checked=${Boolean(outdated)} onChange=${() => go(here({ outdated: !outdated }))} />Show outdated
        </label>
      </div>
      <${by ? Tree : List} kind=${kind} outdated=${outdated} />
    </div>
  <//>`;
}

function Remember() {
  const remember = async ({ text }) => {
    open((await post("remember", { text })).id);
    tell("Remembered.");
  };
  return html`<${Ask} label="Remember" icon="plus" look="primary" title="Remember something" does=${remember}>
    <${Field} label="It is kept word for word"><textarea name="text" rows="4" required /><//>
  <//>`;
}

function List({ kind, outdated }) {
  const empty = html`<${Empty} icon="layers" title="Nothing here yet">
    Memories are made as you <a href=${link("chat")}>chat</a> and from what you <a href=${link("import")}>import</a>.
  <//>`;
  return html`<${Paged} from=${usePages("records", { kind, outdated })} empty=${empty}>
    ${(records) => html`<${Memories} of=${records} />`}
  <//>`;
}

const Tree = (filters) =>
  html`<${EachTopic} look="list tree" ...${filters}>${(topic) => html`<${Branch} key=${topic.id} topic=${topic} ...${filters} />`}<//>`;

function Branch({ topic, ...filters }) {
  const [isOpen, setOpen] = useState(false);
  return html`<li>
    <details onToggle=${({ target }) => setOpen(target.open)}>
      <summary><${Icon} name="chevron-right" /><b>${topic.title}</b><small>${counted(topic.facts + (filters.outdated ? topic.outdated : 0), "fact")}</small></summary>
      ${isOpen && html`<${Leaves} id=${topic.id} ...${filters} />`}
    </details>
  </li>`;
}

function Leaves({ id, kind, outdated }) {
  return html`<div class="leaves"><${Loaded} from=${useLoad(() => get(`topics/${id}`), [id])}>${(document) => {
    const records = [...document.sections.flatMap((section) => section.records), ...(outdated ? document.history : [])];
    const groups = (kind ? [kind] : Object.keys(KINDS))
      .map((name) => [name, records.filter((record) => record.kind === name)])
      .filter(([, held]) => held.length);
    if (!groups.length) return html`<p class="muted">Nothing of this kind is filed here.</p>`;
    return groups.map(
      ([name, held]) => html`<div class="meta"><${Kind} kind=${name} /></div><${Memories} of=${held} brief />`,
    );
  }}<//></div>`;
}
