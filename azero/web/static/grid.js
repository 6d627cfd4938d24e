// Drawing a grid of cells in one of the board styles. A cell is 100 units wide.

import { svg } from "./dom.js";

const EMPTY = -1;
const [MARGIN, LABELLED_MARGIN] = [22, 62];
const HEX_RADIUS = 100 / Math.sqrt(3);

const circle = ({ x, y }, r, kind) => svg("circle", { cx: x, cy: y, r, class: kind });
const box = ({ x, y }, side, kind) =>
  svg("rect", { x: x - side / 2, y: y - side / 2, width: side, height: side, class: kind });
const points = (list) => list.map(({ x, y }) => `${x},${y}`).join(" ");

/** A hexagon's corners go clockwise from 0 at the top. */
const corner = ({ x, y }, number) => ({
  x: x + HEX_RADIUS * Math.sin((number * Math.PI) / 3),
  y: y - HEX_RADIUS * Math.cos((number * Math.PI) / 3),
});
const hexagon = (centre, kind) =>
  svg("polygon", { points: points([0, 1, 2, 3, 4, 5].map((n) => corner(centre, n))), class: kind });

class Layout {
  constructor({ rows, columns, hexagonal, row_labels, column_labels }) {
    const margin = row_labels.length || hexagonal ? LABELLED_MARGIN : MARGIN;
    Object.assign(this, { rows, columns, hexagonal, margin });
    this.centres = Array.from({ length: rows * columns }, (_, cell) =>
      this.at(Math.floor(cell / columns), cell % columns));
    const far = this.centres.at(-1);
    this.width = far.x + 50 + margin;
    this.height = far.y + 50 + (column_labels.length ? LABELLED_MARGIN : margin);
  }

  at(row, column) {
    const [slant, pitch] = this.hexagonal ? [50, 1.5 * HEX_RADIUS] : [0, 100];
    return { x: this.margin + 50 + 100 * column + slant * row, y: this.margin + 50 + pitch * row };
  }

  row = (row) => Array.from({ length: this.columns }, (_, column) => this.at(row, column));
  column = (column) => Array.from({ length: this.rows }, (_, row) => this.at(row, column));
  tile = (centre, kind) => (this.hexagonal ? hexagon(centre, kind) : box(centre, 100, kind));
}

const tiles = (layout) => layout.centres.map((centre) => layout.tile(centre, "tile"));

function crossings(layout) {
  const { rows, columns } = layout;
  const lines = [...Array(rows).keys()].map(layout.row);
  lines.push(...[...Array(columns).keys()].map(layout.column));
  const stars = starLines(rows).flatMap((row) => starLines(columns).map((c) => layout.at(row, c)));
  return [
    ...lines.map((line) => svg("polyline", { points: points(line), class: "rule" })),
    ...stars.map((star) => circle(star, 9, "star")),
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
  return [...edges, ...tiles(layout)];
}

const MARKS = [
  "M-24-24 24 24M24-24-24 24",
  "M-27 0a27 27 0 1 0 54 0a27 27 0 1 0-54 0",
  "M-23-25 0 0 23-25M0 0V27",
  "M-22-24H22L-22 24H22",
];
const ORIGIN = { x: 0, y: 0 };
const mark = (seat) => [svg("path", { d: MARKS[seat], class: "mark" })];
// A shadow is a circle of its own, because a filter on each of 300 stones is slow to draw.
const stone = (radius) => () => [circle({ x: 2, y: 4 }, radius, "shadow"), circle(ORIGIN, radius, "stone")];
const counter = () => [...stone(41)(), circle(ORIGIN, 29, "groove")];

const STYLES = {
  marks: { ground: tiles, piece: mark },
  stones: { ground: crossings, piece: stone(47) },
  discs: { ground: tiles, piece: stone(41) },
  rack: { ground: ({ centres }) => centres.map((at) => circle(at, 42, "hole")), piece: counter },
  edges: { ground: tilesWithEdges, piece: counter },
};

function labels(layout, { row_labels, column_labels }) {
  const label = (at, text) => svg("text", { ...at, class: "label" }, text);
  const outside = layout.hexagonal ? 1 : 0.78;
  return [
    ...row_labels.map((text, row) => label(layout.at(row, -outside), text)),
    ...column_labels.map((text, column) => label(layout.at(layout.rows - 1 + outside, column), text)),
  ];
}

/** `before` is the board that was on show, from which the pieces that changed are animated. */
export function drawGrid({ grid, style, cells, last, moves }, before) {
  const layout = new Layout(grid);
  const { width, height, centres } = layout;
  const { ground, piece } = STYLES[style] ?? STYLES.marks;
  const pieceAt = (seat, cell) => {
    if (seat === EMPTY) return null;
    const { x, y } = centres[cell];
    const was = before?.cells?.[cell] ?? seat;
    const change = was === seat ? "" : was === EMPTY ? "placed" : "turned";
    const attributes = { class: `piece seat-${seat} ${change}`, "data-cell": cell, "--fall": y };
    return svg("g", { transform: `translate(${x} ${y})` },
      svg("g", attributes, piece(seat), cell === last && circle(ORIGIN, 11, "last")));
  };
  const area = (centre) => style === "rack"
    ? svg("rect", { x: centre.x - 50, y: layout.margin, width: 100, height: 100 * grid.rows, rx: 50 })
    : layout.tile(centre);
  const dots = style === "discs" ? moves.filter(({ spot }) => spot !== null) : [];
  const frame = svg("rect", { width, height, rx: 26, class: "frame" });
  return {
    width,
    height,
    shapes: [
      frame,
      ...ground(layout),
      ...labels(layout, grid),
      ...dots.map(({ spot }) => circle(centres[spot], 9, "legal")),
      ...cells.map(pieceAt),
    ],
    pieceAt,
    spot: (cell) => ({ ...centres[cell], area: area(centres[cell]) }),
  };
}
