// Drawing a grid of cells in one of the board styles. A cell is 100 units wide.

import { svg } from "./dom.js";

const EMPTY = -1;
const [MARGIN, LABELLED_MARGIN] = [22, 62];
const HEX_RADIUS = 100 / Math.sqrt(3);
const ORIGIN = { x: 0, y: 0 };

const range = (count) => [...Array(count).keys()];
const circle = ({ x, y }, r, kind) => svg("circle", { cx: x, cy: y, r, class: kind });
const box = ({ x, y }, side, kind) =>
  svg("rect", { x: x - side / 2, y: y - side / 2, width: side, height: side, class: kind });
export const points = (list) => list.map(({ x, y }) => `${x},${y}`).join(" ");

/** A hexagon's corners go clockwise from 0 at the top. */
const corner = ({ x, y }, number) => ({
  x: x + HEX_RADIUS * Math.sin((number * Math.PI) / 3),
  y: y - HEX_RADIUS * Math.cos((number * Math.PI) / 3),
});
const hexagon = (centre, kind) =>
  svg("polygon", { points: points(range(6).map((n) => corner(centre, n))), class: kind });

class Layout {
  constructor({ rows, columns, hexagonal, holes, row_labels, column_labels }, isTurned) {
    Object.assign(this, { rows, columns, hexagonal, isTurned });
    this.centres = range(rows * columns).map((cell) => this.at(Math.floor(cell / columns), cell % columns));
    const missing = new Set(holes);
    this.places = this.centres.filter((_, cell) => !missing.has(cell));
    const margin = row_labels.length || hexagonal ? LABELLED_MARGIN : MARGIN;
    const [xs, ys] = [this.places.map(({ x }) => x), this.places.map(({ y }) => y)];
    const [x, y] = [Math.min(...xs) - 50 - margin, Math.min(...ys) - 50 - margin];
    const bottom = Math.max(...ys) + 50 + (column_labels.length ? LABELLED_MARGIN : margin);
    this.bounds = { x, y, width: Math.max(...xs) + 50 + margin - x, height: bottom - y };
  }

  /** Where a cell is drawn: `x` and `y`, and the row `down` and column `across` on the screen. */
  at(row, column) {
    return this.isTurned
      ? this.onScreen(this.rows - 1 - row, this.columns - 1 - column)
      : this.onScreen(row, column);
  }

  onScreen(down, across) {
    const [slant, pitch] = this.hexagonal ? [50, 1.5 * HEX_RADIUS] : [0, 100];
    return { x: 100 * across + slant * down, y: pitch * down, down, across };
  }

  row = (down) => range(this.columns).map((across) => this.onScreen(down, across));
  column = (across) => range(this.rows).map((down) => this.onScreen(down, across));
  tile = (centre, kind) => (this.hexagonal ? hexagon(centre, kind) : box(centre, 100, kind));
}

const tiles = (layout) => layout.places.map((place) =>
  layout.tile(place, (place.down + place.across) % 2 && !layout.hexagonal ? "tile odd" : "tile"));

function crossings(layout) {
  const { rows, columns } = layout;
  if (layout.hexagonal || layout.places.length < rows * columns) return tiles(layout);
  const lines = [...range(rows).map(layout.row), ...range(columns).map(layout.column)];
  const stars = starLines(rows).flatMap((row) => starLines(columns).map((c) => layout.at(row, c)));
  return [
    lines.map((line) => svg("polyline", { points: points(line), class: "rule" })),
    stars.map((star) => circle(star, 9, "star")),
  ];
}

function starLines(size) {
  const inset = size < 13 ? 2 : 3;
  const middle = size % 2 && size > 13 ? [(size - 1) / 2] : [];
  return size < 7 ? [] : [inset, ...middle, size - 1 - inset];
}

function tilesWithEdges(layout) {
  const sides = [
    [0, layout.row(0), [5, 0, 1]],
    [0, layout.row(layout.rows - 1), [4, 3, 2]],
    [1, layout.column(0), [5, 4, 3]],
    [1, layout.column(layout.columns - 1), [0, 1, 2]],
  ];
  const edges = sides.map(([seat, centres, corners]) => {
    const path = centres.flatMap((centre) => corners.map((number) => corner(centre, number)));
    return svg("polyline", { points: points(path), class: `edge seat-${seat}` });
  });
  return [edges, tiles(layout)];
}

/** Text on a piece or a tile, made smaller until it fits. */
const inscription = (text, kind, size) =>
  svg("text", { class: kind, "font-size": Math.min(size, (2.3 * size) / [...text].length) }, text);

const SHAPES = { X: "M-24-24 24 24M24-24-24 24", O: "M-27 0a27 27 0 1 0 54 0a27 27 0 1 0-54 0" };
const mark = (letter, label) => (label || !SHAPES[letter]
  ? inscription(label || letter, "letter", label ? 56 : 72)
  : svg("path", { d: SHAPES[letter], class: "mark" }));

// A shadow is a circle of its own, because a filter on each of 300 stones is slow to draw.
const stone = (radius, decoration) => (_, label) => [
  circle({ x: 2, y: 4 }, radius, "shadow"),
  circle(ORIGIN, radius, "stone"),
  label ? inscription(label, "kind", 46) : decoration,
];
const counter = stone(41, circle(ORIGIN, 29, "groove"));

/** A piece that nobody owns. Larger numbers get other colours, as in 2048. */
const neutral = (label) => [
  svg("rect", { x: -44, y: -44, width: 88, height: 88, rx: 10, class: "neutral",
    "--hue": Number(label) >= 1 ? 78 - 28 * Math.log2(label) : 45 }),
  inscription(label, "kind", 46),
];

const STYLES = {
  marks: { ground: tiles, piece: mark },
  stones: { ground: crossings, piece: stone(47) },
  discs: { ground: tiles, piece: stone(41) },
  rack: { ground: ({ places }) => places.map((at) => circle(at, 42, "hole")), piece: counter },
  edges: { ground: tilesWithEdges, piece: counter },
};

/** Each stands left of its row's first cell, or below its column's last. */
function coordinates(layout, { row_labels, column_labels }) {
  const outside = layout.hexagonal ? 1 : 0.78;
  const label = ({ x, y }, text) => svg("text", { x, y, class: "label" }, text);
  // On a square board they keep to its edge, even where cells are missing.
  const places = layout.hexagonal ? layout.places : layout.centres;
  return [
    row_labels.map((text, row) => {
      const { down } = layout.at(row, 0);
      const cells = places.filter((at) => at.down === down).map(({ across }) => across);
      return cells.length > 0 && label(layout.onScreen(down, Math.min(...cells) - outside), text);
    }),
    column_labels.map((text, column) => {
      const { across } = layout.at(0, column);
      const cells = places.filter((at) => at.across === across).map(({ down }) => down);
      return cells.length > 0 && label(layout.onScreen(Math.max(...cells) + outside, across), text);
    }),
  ];
}

/** `before` is the board that was on show, from which the pieces that changed are animated. */
export function drawGrid(board, before, { marks, isTurned }) {
  const { grid, style, cells, labels, lastPath, highlighted, count, moves } = board;
  const layout = new Layout(grid, isTurned);
  const { bounds, centres } = layout;
  const { ground, piece } = STYLES[style] ?? STYLES.marks;
  const [dead, decisive] = [new Set(count?.dead), new Set(highlighted)];

  const change = (seat, cell) => {
    if (!before || (before.cells[cell] === seat && before.labels[cell] === labels[cell])) return "";
    if (lastPath.length > 1 && cell === lastPath.at(-1)) return "moved";
    return before.cells[cell] === EMPTY ? "placed" : "turned";
  };
  const pieces = cells.map((seat, cell) => {
    const [label, { x, y }] = [labels[cell] ?? "", centres[cell]];
    if (seat === EMPTY && !label) return null;
    const from = centres[lastPath[0]] ?? ORIGIN;
    const attributes = {
      class: `piece seat-${seat} ${change(seat, cell)} ${dead.has(cell) ? "dead" : ""}`,
      "data-cell": cell,
      "--fall": y,
      "--from": `${from.x - x}px ${from.y - y}px`,
    };
    return svg("g", { key: cell, transform: `translate(${x} ${y})` },
      svg("g", attributes,
        seat === EMPTY ? neutral(label) : piece(marks[seat], label),
        lastPath.length === 1 && cell === lastPath[0] && circle(ORIGIN, 11, "last"),
        decisive.has(cell) && circle(ORIGIN, 44, "decisive")));
  });
  const placements = moves.filter(({ path }) => path.length === 1 && style === "discs");
  const territory = count?.territory.map((seat, cell) =>
    seat !== EMPTY && box(centres[cell], 38, `territory seat-${seat}`));
  const area = (centre) => (style === "rack"
    ? svg("rect", { x: centre.x - 50, y: -50, width: 100, height: 100 * grid.rows, rx: 50 })
    : layout.tile(centre));
  return {
    bounds,
    shapes: [
      svg("rect", { ...bounds, rx: 26, class: "frame" }),
      svg("g", {}, ground(layout), coordinates(layout, grid)),
      svg("g", {},
        placements.map(({ path }) => circle(centres[path[0]], 9, "legal")),
        lastPath.length > 1 && lastPath.map((cell) => layout.tile(centres[cell], "trail"))),
      svg("g", {}, pieces),
      svg("g", {}, territory),
    ],
    spot: (cell) => ({ ...centres[cell], area: area(centres[cell]) }),
  };
}
