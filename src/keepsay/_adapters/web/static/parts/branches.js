// Lays a drawing out as branches on either side of its centre, a row for each leaf, so that every label has its place.
const [COLUMN, ROW, MARGIN] = [215, 58, 24];
const [LEAST_HEIGHT, NARROW] = [220, 560];

/** The edges marked `isBranch` must form a tree that points away from the first node. The frame takes its height. */
export function branchOut(drawing) {
  drawing.resize();
  const [centre, width] = [drawing.nodes()[0], drawing.width()];
  if (!centre || !width) return;
  // The deepest branches go to one side, which keeps the drawing narrow.
  const branches = below(centre).sort((one, other) => depth(other) - depth(one));
  const [right, left] = [[], []];
  for (const branch of branches) (width < NARROW || rows(right) < rows(branches) / 2 ? right : left).push(branch);
  centre.position({ x: 0, y: 0 });
  place(right, 1, 1, 0);
  place(left, -1, 1, 0);
  const { w, h } = drawing.elements().boundingBox();
  const zoom = Math.min((width - 2 * MARGIN) / w, 1.1);
  drawing.container().style.height = `${Math.max(Math.round(h * zoom) + 2 * MARGIN, LEAST_HEIGHT)}px`;
  drawing.resize().zoom(zoom).center();
}

const below = (node) => node.outgoers("edge[?isBranch]").map((edge) => edge.target());
const depth = (node) => 1 + Math.max(0, ...below(node).map(depth));
const rows = (nodes) => nodes.reduce((total, node) => total + Math.max(rows(below(node)), 1), 0);

function place(nodes, side, column, middle) {
  let top = middle - (rows(nodes) * ROW) / 2;
  for (const node of nodes) {
    const height = rows([node]) * ROW;
    node.position({ x: side * column * COLUMN, y: top + height / 2 });
    place(below(node), side, column + 1, top + height / 2);
    top += height;
  }
}
