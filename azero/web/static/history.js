// The game so far: the graph of winning chances, the list of moves, and the earlier variations.

import { byId, html, render, svg } from "./dom.js";
import { blunderText, chances, seatName } from "./text.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [40, 432, 8, 102];
const SHORTEST = 10; // moves across, so that the first one does not fill the graph
const LISTED = 400; // moves before and after the one on show; a game for points may have thousands

/** A click on a blunder, here or in the list, goes to the position before it, where the board
 * shows the better move. */
export function showGraph({ values, blunders, hasNetwork, isComplete }, session, show) {
  const span = Math.max(SHORTEST, values.length - 1);
  const x = (move) => LEFT + ((RIGHT - LEFT) * move) / span;
  const known = [...values.keys()].filter((move) => values[move]);
  const [low, high] = session.game.isForPoints ? roundRange(known.flatMap((move) => values[move])) : [-1, 1];
  const y = (value) => BOTTOM - ((BOTTOM - TOP) * (value - low)) / (high - low);
  // Of two opposed seats, one's chances tell the other's.
  const isOpposed = session.agents.length === 2 && !session.game.isForPoints;
  const seats = isOpposed ? [0] : [...session.agents.keys()];
  const curve = (seat) => known.map((move) => `${x(move)},${y(values[move][seat])}`).join(" ");
  const scale = [high, (low + high) / 2, low].map((value) => [
    svg("line", { x1: LEFT, x2: RIGHT, y1: y(value), y2: y(value) }),
    svg("text", { x: LEFT - 5, y: y(value) }, chances({ value }, session.game)),
  ]);
  const shade = isOpposed && known.length > 0 && svg("polygon", {
    points: `${x(known[0])},${y(0)} ${curve(0)} ${x(known.at(-1))},${y(0)}`, class: "seat-0",
  });
  const marks = Object.keys(blunders).filter((move) => values[move]).map((move) => {
    const value = values[move][isOpposed ? 0 : session.moves[move].seat];
    return svg("circle", { key: move, cx: x(move), cy: y(value), r: 4.5, class: "blunder", "data-number": move },
      svg("title", {}, blunderText(session, blunders, move)));
  });
  const [graph, now] = [byId("graph"), x(session.number)];
  render(graph, scale, shade,
    svg("line", { x1: now, x2: now, y1: TOP, y2: BOTTOM, class: "now" }),
    seats.map((seat) => svg("polyline", { points: curve(seat), class: `seat-${seat}` })),
    marks);
  graph.setAttribute("aria-busy", !isComplete);
  graph.onclick = ({ target, clientX, clientY }) => {
    const point = new DOMPoint(clientX, clientY).matrixTransform(graph.getScreenCTM().inverse());
    const { number } = target.dataset;
    show(number ? number - 1 : Math.round(((point.x - LEFT) / (RIGHT - LEFT)) * span));
  };
  render(byId("graph-heading"), session.game.isForPoints ? `${session.game.unit} expected` : "Winning chances");
  render(byId("legend"),
    !hasNetwork && html("em", {}, "no network"),
    seats.map((seat) => html("span", {}, html("i", { class: `dot seat-${seat}` }), seatName(session, seat))),
    marks.length > 0 && html("span", {}, html("i", { class: "dot blunder" }), "blunder"));
}

/** Round numbers that enclose all the values, and 0. */
function roundRange(values) {
  const [least, most] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b), 0));
  if (least === most) return [0, 1];
  const step = 10 ** Math.floor(Math.log10(most - least));
  return [step * Math.floor(least / step), step * Math.ceil(most / step)];
}

export function showMoves({ blunders }, session, show) {
  const list = byId("history");
  const isListed = (number) => number > 0 && Math.abs(number - session.number) <= LISTED;
  render(list, session.moves.map(({ move, seat }, number) => isListed(number) && html("button", {
    key: number,
    class: number in blunders && "blunder",
    title: number in blunders ? blunderText(session, blunders, number) : `Move ${number}`,
    "aria-current": number === session.number,
    tabindex: -1, // the arrow keys step through these
    click: () => show(number in blunders ? number - 1 : number),
  }, html("i", { class: `dot seat-${seat}` }), move)));
}

export function scrollToShownMove() {
  const list = byId("history");
  const top = list.querySelector("[aria-current]")?.offsetTop ?? 0;
  const isInView = top >= list.scrollTop && top + 26 <= list.scrollTop + list.clientHeight;
  if (!isInView) list.scrollTop = top - list.clientHeight / 2;
}

export function showVariations({ variations }, send) {
  render(byId("variations"), variations.length > 0 && [
    "Back to",
    variations.map(({ number, moves, length, isOriginal }, index) =>
      html("button", { class: "small", click: () => send({ do: "restore", index }) },
        isOriginal ? "the loaded game" : `${number}. ${moves.join(" ")}`,
        html("small", {}, ` (${length} ${length === 1 ? "move" : "moves"})`))),
  ]);
}
