// The messages around a name or a memory, with the four kinds of edge that a search walks.
import { go, here } from "../lib/address.js";
import { get } from "../lib/api.js";
import { html } from "../lib/html.js";
import { useLoad } from "../lib/load.js";
import { counted, day, shortened } from "../lib/words.js";
import { Icon, Section } from "./basics.js";
import { Canvas, NODES } from "./canvas.js";
import { Excerpt } from "./memory.js";

const EDGES = { entity: "Mentions", temporal: "Came next", semantic: "Similar", causal: "Caused" };

const linkTo = (node) => here(node.type === "event" ? { open: node.id } : { of: node.id, open: null });

export function MessageGraph({ of, depth, hide, open }) {
  const loaded = useLoad(() => get("graph/neighbourhood", { of, depth, limit: NODES }), [of, depth]);
  const hidden = hide?.split(",") ?? [];
  const toggled = (type) => Object.keys(EDGES).filter((each) => hidden.includes(each) !== (each === type));
  const edge = ([type, label]) =>
    html`<label class="check">
      <input type="checkbox" checked=${!hidden.includes(type)} onChange=${() => go(here({ hide: toggled(type).join() }))} />
      <i class="edge ${type}" />${label}
    </label>`;
  const centre = loaded.data?.nodes.find((node) => node.type !== "event")?.id;
  return html`<div>
    <${Canvas} showsMessages from=${loaded} elementsOf=${elementsOf} centre=${centre} depth=${depth} hidden=${hidden}
      opened=${open} onChoose=${(node) => go(linkTo(node))}>
      ${Object.entries(EDGES).map(edge)}
    <//>
    ${loaded.data?.nodes.length > 0 && html`<${InWords} ...${loaded.data} />`}
  </div>`;
}

function elementsOf({ nodes, edges }) {
  // A message that holds both a cause and its effect is outlined, since a loop would lie under it.
  const loops = new Set(edges.filter((edge) => edge.source === edge.target).map((edge) => edge.source));
  const joined = new Set([nodes[0]?.id, ...edges.flatMap((edge) => [edge.source, edge.target])]);
  return {
    nodes: nodes
      .filter((node) => joined.has(node.id))
      .map(({ id, type, text }) => ({ id, type, label: text, loops: loops.has(id) })),
    edges: edges.filter((edge) => edge.source !== edge.target),
  };
}

/** The same neighbourhood for a keyboard or a screen reader. */
function InWords({ nodes, edges, truncated }) {
  const causes = edges.filter((edge) => edge.evidence.length === 2);
  const message = (node) =>
    html`<li><a class="memory" href=${linkTo(node)}>
      <${Excerpt} of=${node} /><span class="meta">${node.speaker && html`<b>${node.speaker}</b>`}${day(node.at)}</span>
    </a></li>`;
  return html`<details class="sources">
    <summary>
      <${Icon} name="chevron-right" />${truncated ? "The nearest " : ""}${counted(nodes.length, "item")} around “${shortened(nodes[0].text, 40)}”, as a list
    </summary>
    <div class="stack">
      <div class="row">${nodes.map((node) => node.type !== "event" && html`<a class="chip" href=${linkTo(node)}>${node.text}</a>`)}</div>
      ${causes.length > 0 && html`<${Section} title="Causes"><ul class="list effects">${causes.map(({ evidence }) => html`<li>${evidence.join(" → ")}</li>`)}</ul><//>`}
      <ul class="list">${nodes.filter((node) => node.type === "event").map(message)}</ul>
    </div>
  </details>`;
}
