// The analysis panel: the prior, visits and value of each move, the best line, and the tree.

import { byId, html, render } from "./dom.js";
import { CHANCE, chances, number, percent, seatName } from "./text.js";

// Few rows during a search, so that drawing them ten times a second never holds up a click.
const [ROWS_WHILE_SEARCHING, MOST_ROWS] = [12, 400];
// The mean of fewer random games than this is mostly luck, above all for the best of many moves.
const ENOUGH_ROLLOUTS = 200;

/** The moves of an analysis, best first, each with its `share` of the visits and `chances`. */
export function ranked({ moves, best, hasNetwork }, { game, seat }) {
  const total = moves.reduce((sum, { visits }) => sum + visits, 0) || 1;
  const ranking = moves.map((move) => ({
    ...move,
    prior: hasNetwork || seat === CHANCE ? move.prior : 0,
    share: move.visits / total,
    isBest: move.move === best,
    chances: hasNetwork || move.proven || move.visits >= ENOUGH_ROLLOUTS ? chances(move, game) : "–",
  }));
  if (seat === CHANCE) return ranking;
  // After a proof every move is searched alike, so visits no longer say which is better.
  const isProven = ranking.some((move) => move.isBest && move.proven);
  const merit = (move) => (isProven ? move.value ?? -Number.MAX_VALUE : move.visits);
  return ranking.sort((a, b) => b.isBest - a.isBest || merit(b) - merit(a) || b.prior - a.prior);
}

export const bar = (kind, share) => html("i", { class: `bar ${kind}`, "--share": share });

const value = (text, proven) => html("span", { class: proven && "proven", title: proven && "Proven" }, text);

/** Without an analysis of this position, the panel is empty. */
export function showAnalysis(analysis, session, graph) {
  const isChance = session.seat === CHANCE;
  if (analysis) byId("study").classList.toggle("no-priors", !analysis.hasNetwork && !isChance);
  render(byId("prior-heading"), isChance ? "Probability" : "Network's prior");
  render(byId("value-heading"), session.game.unit);
  render(byId("tree-unit"), session.game.unit.toLowerCase());
  render(byId("summary"), analysis ? summary(analysis, session, graph) : session.ending && html("span", {}, "Step back to study the game."));
  const moves = analysis?.hasValues ? ranked(analysis, session) : [];
  render(byId("moves"), moves.slice(0, analysis?.isFinal ? MOST_ROWS : ROWS_WHILE_SEARCHING).map((move) =>
    html("tr", { class: move.isBest && "best" },
      html("th", { scope: "row" }, move.move),
      html("td", { class: "prior" }, html("div", {}, bar("prior", move.prior), percent(move.prior))),
      html("td", {}, html("div", {}, bar("visits", move.share), number(move.visits))),
      html("td", {}, value(move.chances, move.proven)))));
  const line = analysis?.line ?? [];
  render(byId("line"), line.length > 0 && ["Best line", line.map((move) => html("b", {}, move))]);
  render(byId("tree"), branches(analysis?.tree ?? [], session.game, 2));
  byId("analysis").setAttribute("aria-busy", !analysis?.isFinal);
}

/** The headline is the graph's value of this position, so that the page gives one estimate. */
function summary(analysis, session, graph) {
  const { agent, seat, simulations, seconds, hasValues, hasNetwork, proven } = analysis;
  const estimate = graph.values[session.number]?.[seat];
  const isExact = proven && Math.abs(estimate - analysis.value) < 1e-6;
  const effort = `${agent} · ${number(simulations)} simulations · ${seconds.toFixed(1)}\u00a0s`;
  const headline = chances({ value: estimate, proven: isExact }, session.game);
  return [
    html("strong", {}, `${seatName(session, seat)} `, estimate !== undefined && value(headline, isExact)),
    html("span", {}, hasValues ? effort : `${agent} gives no reasons`,
      hasValues && !hasNetwork && !proven && html("em", {}, "No network: a rough estimate")),
  ];
}

/** The first branch starts open, and so on for `opened` levels. */
function branches(nodes, game, opened) {
  const most = Math.max(1, ...nodes.map(({ visits }) => visits));
  return nodes.map((node, index) => {
    const facts = [
      html("i", { class: `dot seat-${node.seat}` }),
      html("b", {}, node.move),
      bar("visits", node.visits / most),
      html("span", { class: "prior" }, percent(node.prior)),
      html("span", { class: "visits" }, number(node.visits)),
      node.seat >= 0 ? value(chances(node, game), node.proven) : html("span", {}),
    ];
    if (!node.children.length) return html("div", { key: node.move, class: "branch" }, facts);
    const open = index === 0 && opened > 1;
    return html("details", { key: node.move, open },
      html("summary", { class: "branch" }, facts),
      html("div", { class: "children" }, branches(node.children, game, open ? opened - 1 : 0)));
  });
}
