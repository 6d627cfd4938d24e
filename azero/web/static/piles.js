// Drawing a game's piles: pits that hold seeds, and bars that fill towards a goal.

import { svg } from "./dom.js";

const PITCH = 116;
const BAR = 640;
const SIDE = 24;
const DIAL_ROOM = 104; // above and below the pits, for the analysis of their moves
const MOST_SEEDS = 48;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

export function drawPiles({ piles }) {
  const hasBars = piles.some(({ goal }) => goal !== null);
  const [across, down, top] = hasBars ? [BAR, 74, 12] : [PITCH, 160, DIAL_ROOM];
  const width = 2 * SIDE + across * Math.max(...piles.map(({ column }) => column + 1));
  const height = 2 * top + down * Math.max(...piles.map(({ row, rows }) => row + rows));
  const boxes = piles.map(({ row, column, rows }) => (
    { x: SIDE + across * column, y: top + down * row, width: across, height: down * rows }));
  const isAbove = (box) => box.y + box.height <= height / 2;
  const frame = { y: top - 12, width, height: height - 2 * top + 24, rx: hasBars ? 20 : 70 };
  return {
    bounds: { x: 0, y: 0, width, height },
    shapes: [
      svg("rect", { ...frame, class: hasBars ? "frame" : "frame wooden" }),
      ...piles.map((pile, index) => svg("g", { class: `pile seat-${pile.seat}` },
        (pile.goal === null ? pit : bar)(pile, boxes[index], isAbove(boxes[index])))),
    ],
    spot(index) {
      const box = boxes[index];
      const outside = isAbove(box) ? box.y - 58 : box.y + box.height + 58;
      const at = hasBars ? { x: box.x + box.width / 2, y: box.y + down / 2 }
        : { x: box.x + box.width / 2, y: outside };
      return { ...at, across: at.x / 100, down: at.y / 100, area: svg("rect", { ...box, rx: 40 }) };
    },
  };
}

/** Its label is towards the rim of the board, and its amount towards the middle. */
function pit({ label, amount }, { x, y, width, height }, isAbove) {
  const hollow = { x: x + 8, y: y + (isAbove ? 24 : 36), width: width - 16, height: height - 60, rx: 50 };
  const middle = { x: x + width / 2, y: hollow.y + hollow.height / 2 };
  const shown = Math.max(0, Math.min(amount, MOST_SEEDS));
  const spread = Math.min(11.5, 38 / Math.sqrt(shown));
  const stretch = Math.sqrt(hollow.height / hollow.width);
  // As in a sunflower, so that seeds lie evenly however many there are.
  const seeds = Array.from({ length: shown }, (_, n) => svg("circle", {
    cx: middle.x + spread * Math.sqrt(n + 0.4) * Math.cos(n * GOLDEN_ANGLE),
    cy: middle.y + spread * Math.sqrt(n + 0.4) * Math.sin(n * GOLDEN_ANGLE) * stretch,
    r: 9,
    class: "seed",
  }));
  return [
    svg("rect", { ...hollow, class: "pit" }),
    ...seeds,
    svg("text", { x: middle.x, y: y + (isAbove ? height - 19 : 19), class: "amount" }, amount),
    svg("text", { x: middle.x, y: y + (isAbove ? 10 : height - 10), class: "label" }, label),
  ];
}

function bar({ label, amount, goal }, { x, y, width, height }) {
  const track = { x: x + 12, y: y + height - 40, width: width - 24, height: 24, rx: 12 };
  const filled = track.width * Math.max(0, Math.min(amount / goal || 0, 1));
  return [
    svg("rect", { ...track, class: "track" }),
    svg("rect", { ...track, width: filled, class: "filled" }),
    svg("text", { x: track.x, y: y + 24, class: "name" }, label),
    svg("text", { x: track.x + track.width, y: y + 24, class: "amount of-goal" },
      amount, svg("tspan", {}, ` / ${goal}`)),
  ];
}
