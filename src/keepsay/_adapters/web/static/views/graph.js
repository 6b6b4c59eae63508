import { go, here, link } from "../lib/address.js";
import { get } from "../lib/api.js";
import { html, useState } from "../lib/html.js";
import { useLoad } from "../lib/load.js";
import { counted, number, shortened } from "../lib/words.js";
import { Empty, Icon, Loaded, Page, Section, Tabs } from "../parts/basics.js";
import { Drawing } from "../parts/drawing.js";
import { Memories } from "../parts/memory.js";

const NODES = 30;
const ENTITIES = 12;
const EDGES = { entity: "Mentions", temporal: "Came next", semantic: "Similar", causal: "Caused" };

// On a phone, two steps would be too small to read.
const firstDepth = () => (matchMedia("(width < 46rem)").matches ? "1" : "2");

export function Graph({ options }) {
  const [containing, setContaining] = useState("");
  const entities = useLoad(() => get("graph/entities", { containing, limit: ENTITIES }), [containing]);
  // The user is in nearly everything, so the second most mentioned makes a better first picture.
  const first = useLoad(async () => (await get("graph/entities", { limit: 2 })).items.at(-1)?.id ?? null);
  const centre = options.of ?? first.data;
  const chip = ({ id, name, mentions }) =>
    html`<a class="chip" href=${here({ of: id, open: null })} aria-current=${id === centre}>${name}<small>${number(mentions)}</small></a>`;
  return html`<${Page} wide title="Graph" about="How people, places and messages hang together. Choose one to follow it.">
    <div class="stack">
      <div class="entities">
        <input type="search" aria-label="Find a name" placeholder="Find a name" onInput=${({ target }) => setContaining(target.value.trim())} />
        ${entities.data?.items.map(chip)}
        ${containing && entities.data?.items.length === 0 && html`<span class="muted">No name has these letters.</span>`}
      </div>
      ${
        centre
          ? html`<${Neighbourhood} of=${centre} depth=${options.depth ?? firstDepth()} hidden=${options.hide?.split(",") ?? []} opened=${options.open} />`
          : html`<${Loaded} from=${first}>${() => html`<${Empty} icon="waypoints" title="Nothing to draw yet">The graph grows as your messages name people, places and things.<//>`}<//>`
      }
    </div>
  <//>`;
}

function Neighbourhood({ of, depth, hidden, opened }) {
  const loaded = useLoad(() => get("graph/neighbourhood", { of, depth, limit: NODES }), [of, depth]);
  const depths = ["1", "2", "3"].map((each) => ({
    label: each,
    href: here({ depth: each }),
    current: each === depth,
  }));
  const toggle = (type) =>
    go(
      here({
        hide: Object.keys(EDGES)
          .filter((each) => hidden.includes(each) !== (each === type))
          .join(),
      }),
    );
  const edge = ([type, label]) =>
    html`<label class="check">
      <input type="checkbox" checked=${!hidden.includes(type)} onChange=${() => toggle(type)} /><i class="edge ${type}" />${label}
    </label>`;
  return html`
    <div class="card canvas">
      <${Loaded} from=${loaded}>${(graph) => html`<${Drawing} graph=${graph} hidden=${hidden} opened=${opened} onChoose=${(node) => go(linkTo(node))} />`}<//>
      <div class="row apart">
        <div class="row legend">${Object.entries(EDGES).map(edge)}</div>
        <div class="segments row muted small">Steps<${Tabs} label="Depth" tabs=${depths} /></div>
      </div>
    </div>
    ${loaded.data?.nodes.length > 0 && html`<${InWords} ...${loaded.data} />`}`;
}

const linkTo = (node) => here(node.type === "event" ? { open: node.id } : { of: node.id, open: null });

/** The same neighbourhood for a keyboard or a screen reader. */
function InWords({ nodes, edges, relations, truncated }) {
  const [centre] = nodes;
  const causes = edges.filter((edge) => edge.evidence.length === 2);
  const events = nodes
    .filter((node) => node.type === "event")
    .map((node) => ({ ...node, kind: "event", role: "user" }));
  return html`<details class="sources">
    <summary>
      <${Icon} name="chevron-right" />${truncated ? "The nearest " : ""}${counted(nodes.length, "item")} around “${shortened(centre.text, 40)}”, as a list
    </summary>
    <div class="stack">
      <div class="row">
        ${nodes.map((node) => node.type !== "event" && html`<a class="chip" href=${linkTo(node)}>${node.text}</a>`)}
        <a href=${link("timeline", { of: centre.type === "event" ? centre.id : centre.text })}>Open its timeline</a>
      </div>
      ${relations.length > 0 && html`<${Section} title="Relations"><ul class="list">${relations.map((each) => html`<li>${each.source_name} ${each.type.replace("_", " ")} ${each.target_name}${each.until && " (ended)"}</li>`)}</ul><//>`}
      ${causes.length > 0 && html`<${Section} title="Causes"><ul class="list effects">${causes.map(({ evidence }) => html`<li>${evidence.join(" → ")}</li>`)}</ul><//>`}
      <${Memories} of=${events} />
    </div>
  </details>`;
}
