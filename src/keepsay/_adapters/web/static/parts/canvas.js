// The frame of a graph: the drawing, its legend, and the choice of what it shows.
import { here } from "../lib/address.js";
import { html } from "../lib/html.js";
import { Loaded, Tabs } from "./basics.js";
import { Drawing } from "./drawing.js";

export const NODES = 30;

/** `centre` is the id of an entity in the middle, or the nearest one if a message is there. */
export function Canvas({ from, elementsOf, centre, showsMessages = false, depth, children, ...drawing }) {
  const depths = ["1", "2", "3"].map((each) => ({ label: each, href: here({ depth: each }), current: each === depth }));
  const layers = [
    { label: "Relations", href: here({ show: null, of: centre }), current: !showsMessages },
    { label: "Messages", href: here({ show: "messages" }), current: showsMessages },
  ];
  return html`<div class="card canvas ${showsMessages ? "" : "branching"}">
    <${Loaded} from=${from}>${(graph) => html`<${Drawing} elements=${elementsOf(graph)} branches=${!showsMessages} ...${drawing} />`}<//>
    <div class="row apart">
      <div class="meta legend">${children}</div>
      <div class="segments row muted small">
        <${Tabs} label="What is drawn" tabs=${layers} />Steps<${Tabs} label="Depth" tabs=${depths} />
      </div>
    </div>
  </div>`;
}
