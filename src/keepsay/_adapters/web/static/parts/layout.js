// Places the nodes of a drawing so that they fill its frame and none covers another.
const MARGIN = 24;
const GAP = 18;
const ROOM_FOR_A_NODE = 15000;
const PARTING_ROUNDS = 60;

export function arrange(drawing) {
  drawing.resize();
  const [nodes, width, height] = [drawing.nodes(), drawing.width(), drawing.height()];
  if (!nodes.length || !width || !height) return;
  const scale = Math.sqrt((nodes.length * ROOM_FOR_A_NODE) / (width * height));
  const boundingBox = { x1: 0, y1: 0, w: width * scale, h: height * scale };
  drawing.layout({ name: "breadthfirst", circle: true, roots: [nodes[0].id()], fit: false }).run();
  drawing.layout({ name: "cose", animate: false, fit: false, idealEdgeLength: 80, numIter: 400 }).run();
  stretch(nodes, boundingBox);
  part(nodes);
  drawing.fit(MARGIN);
  drawing.zoom(Math.min(drawing.zoom(), 1.1)).center();
}

/** Turns the drawing so that its longest side lies along the frame's, and stretches it to the frame. */
function stretch(nodes, { w, h }) {
  const points = nodes.map((node) => node.position());
  const mean = (of) => points.reduce((total, point) => total + of(point), 0) / points.length;
  const covariance = (a, b) =>
    mean((point) => point[a] * point[b]) - mean((point) => point[a]) * mean((point) => point[b]);
  const angle =
    Math.atan2(2 * covariance("x", "y"), covariance("x", "x") - covariance("y", "y")) / 2 + (h > w ? Math.PI / 2 : 0);
  const along = (direction, length) => {
    const places = points.map(({ x, y }) => x * Math.cos(direction) + y * Math.sin(direction));
    const span = Math.max(Math.max(...places) - Math.min(...places), 100);
    return places.map((place) => (place * length) / span);
  };
  const [xs, ys] = [along(angle, w), along(angle + Math.PI / 2, h)];
  nodes.positions((_, place) => ({ x: xs[place], y: ys[place] }));
}

/** Pushes overlapping nodes apart, each pair the shorter way. */
function part(nodes) {
  const boxes = nodes.map((node) => {
    const { w, h } = node.boundingBox();
    return { ...node.position(), size: { x: w + GAP, y: h + GAP } };
  });
  const pairs = boxes.flatMap((one, place) => boxes.slice(0, place).map((other) => [one, other]));
  for (let round = 0; round < PARTING_ROUNDS; round++) {
    for (const [one, other] of pairs) {
      const overlap = (axis) => (one.size[axis] + other.size[axis]) / 2 - Math.abs(one[axis] - other[axis]);
      const axis = overlap("x") < 2 * overlap("y") ? "x" : "y";
      if (overlap("x") <= 0 || overlap("y") <= 0) continue;
      const push = (overlap(axis) / 2) * (one[axis] < other[axis] ? -1 : 1);
      one[axis] += push;
      other[axis] -= push;
    }
  }
  nodes.positions((_, place) => ({ x: boxes[place].x, y: boxes[place].y }));
}
