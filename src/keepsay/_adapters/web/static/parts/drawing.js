// Draws a graph with Cytoscape.js, which is large and so is loaded only when it is needed.
import { html, useEffect, useRef, useState } from "../lib/html.js";
import { theme } from "../lib/state.js";
import { shortened } from "../lib/words.js";
import { branchOut } from "./branches.js";
import { arrange } from "./layout.js";

const LABEL_CHARACTERS = 36;

/** The first of the nodes is the centre. An edge with an `event` can be chosen, like a node. */
export function Drawing({ elements, branches, hidden = [], opened, onChoose }) {
  const container = useRef();
  const [drawn, setDrawn] = useState();
  useEffect(() => {
    const drawing = draw(container.current, elements, branches, onChoose);
    drawing.then(setDrawn);
    return () => drawing.then((each) => each.destroy());
  }, [JSON.stringify(elements)]);
  useEffect(() => {
    if (!drawn || drawn.destroyed()) return;
    const paint = () => drawn.style(styles(container.current));
    const scheme = matchMedia("(prefers-color-scheme: dark)");
    const resizing = new ResizeObserver(() => drawn.destroyed() || (branches ? branchOut : arrange)(drawn));
    paint();
    scheme.addEventListener("change", paint);
    resizing.observe(container.current);
    return () => {
      scheme.removeEventListener("change", paint);
      resizing.disconnect();
    };
  }, [drawn, theme.use()]);
  useEffect(() => {
    drawn?.elements().forEach((each) => {
      each.toggleClass("hidden", each.isEdge() && hidden.includes(each.data("type")));
      each.toggleClass("causes", !hidden.includes("causal"));
      each.toggleClass("opened", Boolean(opened) && [each.id(), each.data("event")].includes(opened));
    });
  }, [drawn, hidden.join(), opened]);
  return html`<div class="drawing" ref=${container} role="img" aria-label="The graph. The list below has the same content." />`;
}

async function draw(container, { nodes, edges }, branches, onChoose) {
  const { default: cytoscape } = await import("../vendor/cytoscape.js");
  // It would warn of every pair of nodes that overlap while they are laid out or dragged.
  cytoscape.warnings(false);
  const drawing = cytoscape({
    container,
    style: styles(container),
    layout: { name: "preset" },
    minZoom: 0.2,
    maxZoom: 3,
    // Branches are shown whole, so the wheel and a finger are left to scroll the page.
    userZoomingEnabled: !branches,
    userPanningEnabled: !branches,
    autoungrabify: branches,
    boxSelectionEnabled: false,
    autounselectify: true,
    elements: {
      nodes: nodes.map((node, place) => ({
        data: { ...node, label: shortened(node.label.replace(/\[vault:\w+\]|█+/g, "•••"), LABEL_CHARACTERS) },
        classes: place ? "" : "centre",
      })),
      edges: edges.map((edge) => ({ data: { ...edge } })),
    },
  });
  drawing.on("tap", "node, edge[event]", ({ target }) => onChoose(target.data()));
  drawing.on("mouseover", "node", ({ target }) =>
    drawing.elements().not(target.closedNeighborhood().addClass("near")).addClass("faded"),
  );
  drawing.on("mouseout", "node", () => drawing.elements().removeClass("faded near"));
  return drawing;
}

function styles(container) {
  // A canvas cannot read the page's colours, so each is resolved on an element.
  const colour = (name) => {
    container.style.color = `var(--${name})`;
    return getComputedStyle(container).color;
  };
  const line = (name) => ({
    "line-color": colour(name),
    "source-arrow-color": colour(name),
    "target-arrow-color": colour(name),
  });
  const rules = {
    node: {
      label: "data(label)",
      width: 22,
      height: 22,
      color: colour("ink"),
      "background-color": colour("accent"),
      "font-family": "Inter, system-ui, sans-serif",
      "font-size": 14,
      "font-weight": 600,
      "text-valign": "bottom",
      "text-margin-y": 5,
      "text-wrap": "wrap",
      "text-max-width": 140,
      "text-outline-color": colour("surface"),
      "text-outline-width": 3,
      "text-events": "yes",
    },
    "node[type='place']": { shape: "diamond", width: 26, height: 26, "background-color": colour("episodic") },
    "node[type='organisation']": { shape: "round-rectangle", "background-color": colour("semantic") },
    "node[type='thing'], node[type='project']": { shape: "hexagon", "background-color": colour("procedural") },
    "node[type='event']": {
      shape: "round-rectangle",
      width: 142,
      height: 40,
      color: colour("ink"),
      "background-color": colour("paper"),
      "border-width": 1,
      "border-color": colour("outline"),
      "font-size": 11.5,
      "font-weight": 400,
      "line-height": 1.25,
      "text-valign": "center",
      "text-margin-y": 0,
      "text-max-width": 134,
      "text-outline-width": 0,
    },
    "node[?loops].causes": { "border-color": colour("danger"), "border-width": 2 },
    "node.centre, node.opened": { "outline-width": 5, "outline-color": colour("accent"), "outline-opacity": 0.25 },
    edge: { width: 1.3, "curve-style": "bezier", "arrow-scale": 0.8, opacity: 0.7 },
    "edge[type='entity']": line("accent"),
    "edge[type='relation']": {
      ...line("accent"),
      width: 2,
      opacity: 1,
      color: colour("muted"),
      "font-family": "Inter, system-ui, sans-serif",
      "font-size": 11,
      // The edge runs between the label's two lines.
      "line-height": 1.6,
      "text-wrap": "wrap",
      "text-events": "yes",
      "target-arrow-shape": "triangle",
    },
    "edge[?pointsBack]": { "source-arrow-shape": "triangle", "target-arrow-shape": "none" },
    "edge[?isBranch]": {
      "curve-style": "round-taxi",
      "taxi-direction": "horizontal",
      "taxi-turn": 52,
      "taxi-radius": 12,
    },
    "edge[type='relation'][?isBranch]": { "target-label": "data(label)", "target-text-offset": 70 },
    // A relation across the branches would cover their labels, so its own shows only on pointing at one of its ends.
    "edge[type='relation'][!isBranch]": { width: 1, opacity: 0.35, "curve-style": "unbundled-bezier" },
    "edge[type='relation'][!isBranch].near": { label: "data(label)", opacity: 1 },
    "edge[?ended]": { ...line("muted"), "line-style": "dashed", width: 1.3 },
    "edge[type='company']": { ...line("outline"), opacity: 1 },
    "edge.opened": { "underlay-color": colour("accent"), "underlay-opacity": 0.2, "underlay-padding": 6 },
    "edge[type='temporal']": { ...line("episodic"), "line-style": "dashed", "target-arrow-shape": "vee" },
    "edge[type='semantic']": {
      ...line("semantic"),
      "line-style": "dashed",
      "line-dash-pattern": [2, 3],
      width: 2,
      opacity: 0.9,
    },
    "edge[type='causal']": { ...line("danger"), width: 2.6, "target-arrow-shape": "triangle", opacity: 1 },
    ".hidden": { display: "none" },
    ".faded": { opacity: 0.15 },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}
