// The panel of an agent's thoughts: both memories for each move, the best line, and the tree.

import { byId, html, redraw } from "./dom.js";
import { chances, count, percent, seatName } from "./words.js";

// Few while it thinks, so that drawing them ten times a second never holds up a click.
const [ROWS_WHILE_THINKING, MOST_ROWS] = [12, 400];

/** A thought's moves, best first. `share` is of the visits. Only a network has a prior to show. */
export function ranked({ moves, best, hasPriors }) {
  const total = moves.reduce((sum, { visits }) => sum + visits, 0) || 1;
  return moves
    .map((move) => ({
      ...move,
      prior: hasPriors ? move.prior : 0,
      share: move.visits / total,
      isBest: move.move === best,
    }))
    .sort((a, b) => b.isBest - a.isBest || b.visits - a.visits || b.prior - a.prior);
}

const bar = (kind, share) => html("i", { class: `bar ${kind}`, "--share": share });

export const memoryBars = ({ prior, share }) => [bar("prior", prior), bar("visits", share)];

const verdict = (move) =>
  html("span", { class: move.proven && "proven", title: move.proven && "Proven" }, chances(move));

export function showThought(thought, table) {
  const { agent, simulations, seconds, hasPriors, hasValues, line } = thought;
  const effort = `${agent} · ${count(simulations)} simulations · ${seconds.toFixed(1)}\u00a0s`;
  byId("study").classList.toggle("no-network", !hasPriors);
  redraw(byId("summary"),
    html("strong", {}, `${seatName(table, thought.seat)} `, hasValues && verdict(thought)),
    html("span", {}, hasValues ? effort : `${agent} gives no reasons`));
  const rows = thought.done ? MOST_ROWS : ROWS_WHILE_THINKING;
  redraw(byId("moves"), ranked(thought).slice(0, rows).map((move) => {
    const [priorBar, visitsBar] = memoryBars(move);
    return html("tr", { class: move.isBest && "best" },
      html("th", { scope: "row" }, move.move),
      html("td", { class: "prior" }, html("div", {}, priorBar, percent(move.prior))),
      html("td", {}, html("div", {}, visitsBar, count(move.visits))),
      html("td", {}, verdict(move)));
  }));
  redraw(byId("line"), line.length > 0 && ["Best line", ...line.map((move) => html("b", {}, move))]);
  if (thought.done) redraw(byId("tree"), branches(thought.tree ?? [], 2));
}

/** The first branch starts open, and so on for `opened` levels. */
function branches(nodes, opened) {
  const most = Math.max(1, ...nodes.map(({ visits }) => visits));
  return nodes.map((node, index) => {
    const facts = [
      html("i", { class: `dot seat-${node.seat}` }),
      html("b", {}, node.move),
      bar("visits", node.visits / most),
      html("span", { class: "prior" }, percent(node.prior)),
      html("span", { class: "visits" }, count(node.visits)),
      node.seat >= 0 ? verdict(node) : html("span", {}),
    ];
    if (!node.children.length) return html("div", { class: "branch" }, facts);
    const open = index === 0 && opened > 1;
    return html("details", { open },
      html("summary", { class: "branch" }, facts),
      html("div", { class: "children" }, branches(node.children, open ? opened - 1 : 0)));
  });
}
