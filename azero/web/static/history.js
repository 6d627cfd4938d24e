// The game so far: the graph of winning chances, and the list of moves.

import { byId, html, redraw, svg } from "./dom.js";
import { percent, score, seatName } from "./words.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [34, 432, 8, 102];
const SHORTEST = 10; // moves across, so that the first one does not fill the graph

export function showGraph({ values, blunders }, table, go) {
  const span = Math.max(SHORTEST, values.length - 1);
  const x = (ply) => LEFT + ((RIGHT - LEFT) * ply) / span;
  const y = (value) => BOTTOM - (BOTTOM - TOP) * score(value);
  const known = [...values.keys()].filter((ply) => values[ply]);
  // Of two seats, one's chances tell the other's.
  const seats = table.agents.length === 2 ? [0] : [...table.agents.keys()];
  const curve = (seat) => known.map((ply) => `${x(ply)},${y(values[ply][seat])}`).join(" ");
  const scale = [1, 0, -1].flatMap((value) => [
    svg("line", { x1: LEFT, x2: RIGHT, y1: y(value), y2: y(value) }),
    svg("text", { x: LEFT - 5, y: y(value) }, percent(score(value))),
  ]);
  const shade = seats.length === 1 && known.length > 0 && svg("polygon", {
    points: `${x(known[0])},${y(0)} ${curve(0)} ${x(known.at(-1))},${y(0)}`, class: "seat-0",
  });
  const flags = Object.keys(blunders).map((ply) => {
    const { seat } = table.history[ply];
    const value = (values[ply] ?? values[ply - 1])[seats.length > 1 ? seat : 0];
    return svg("circle", { cx: x(ply), cy: y(value), r: 4.5, class: "blunder" },
      svg("title", {}, blunderText(table, ply, blunders)));
  });
  const graph = byId("graph");
  redraw(graph, scale, shade,
    svg("line", { x1: x(table.ply), x2: x(table.ply), y1: TOP, y2: BOTTOM, class: "now" }),
    seats.map((seat) => svg("polyline", { points: curve(seat), class: `seat-${seat}` })),
    flags);
  graph.onclick = ({ clientX, clientY }) => {
    const point = new DOMPoint(clientX, clientY).matrixTransform(graph.getScreenCTM().inverse());
    go(Math.round(((point.x - LEFT) / (RIGHT - LEFT)) * span));
  };
  redraw(byId("legend"),
    seats.flatMap((seat) => [html("i", { class: `dot seat-${seat}` }), seatName(table, seat)]),
    flags.length > 0 && [html("i", { class: "dot blunder" }), "blunder"]);
  for (const button of byId("history").children) {
    const ply = button.dataset.ply;
    button.classList.toggle("blunder", ply in blunders);
    button.title = ply in blunders ? blunderText(table, ply, blunders) : `Move ${ply}`;
  }
}

const blunderText = (table, ply, blunders) =>
  `${table.history[ply].move} is a blunder; ${blunders[ply]} was better`;

export function showHistory(table, go) {
  const list = byId("history");
  redraw(list, table.history.map(({ move, seat }, ply) => ply > 0 && html("button",
    // The arrow keys step through these, so Tab passes them by.
    { "data-ply": ply, "aria-current": ply === table.ply, tabindex: -1, click: () => go(ply) },
    html("i", { class: `dot seat-${seat}` }), move || "set-up")));
  const current = list.querySelector("[aria-current]");
  list.scrollTop = current ? current.offsetTop - list.clientHeight / 2 : 0;
  byId("comment").textContent = table.comment;
}
