// The board: the position, the ways to move on it, and what the agent thinks of each move.

import { byId, html, redraw, svg } from "./dom.js";
import { drawGrid } from "./grid.js";
import { drawPiles } from "./piles.js";
import { memoryBars, ranked } from "./thought.js";
import { chances } from "./words.js";

const MOST_NOTES = 9;
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const PIPS = { 1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };

export class Board {
  #element = byId("board");
  #table;
  #drawing;
  #spots = new Map(); // by move, for those that are on the board
  #buttons = new Map(); // and for the others
  #cursor; // where the keyboard points; it stays in place from move to move
  #play;

  constructor(play) {
    this.#play = play;
    this.#element.addEventListener("keydown", (event) => this.#onKey(event));
    // A click leaves the focus where it is, so that the arrow keys go on stepping through moves.
    this.#element.addEventListener("mousedown", (event) => event.preventDefault());
  }

  show(table) {
    const { board } = table;
    const before = this.#table?.game.spec === table.game.spec ? this.#table.board : null;
    const drawing = board.grid ? drawGrid(board, before) : board.piles ? drawPiles(board) : null;
    this.#table = table;
    this.#drawing = drawing;
    if (!before) this.#cursor = drawing && { x: drawing.width / 2, y: drawing.height / 2 };
    this.#element.toggleAttribute("hidden", !drawing);
    this.#element.setAttribute("viewBox", `0 0 ${drawing?.width ?? 0} ${drawing?.height ?? 0}`);
    this.#element.setAttribute("class", `seat-${table.seat}`);
    byId("description").hidden = Boolean(drawing);
    byId("description").textContent = board.text ?? "";
    redraw(byId("drawing"), drawing?.shapes);
    this.#offerMoves();
    this.#showChance(before);
    this.annotate(null);
  }

  /** Put a thought's prior, visits and value on its moves; or with none, take them off. */
  annotate(thought) {
    const moves = thought?.hasValues ? ranked(thought) : [];
    const isWorthIt = ({ isBest, prior, share, value }) =>
      isBest || Math.max(prior, share) >= 0.02 || (moves.length <= MOST_NOTES && value !== null);
    const noted = moves.filter((move) => this.#spots.has(move.move) && isWorthIt(move));
    redraw(byId("notes"), noted.slice(0, MOST_NOTES).map((m) => note(m, this.#spots.get(m.move))));
    const byName = new Map(moves.map((move) => [move.move, move]));
    for (const [name, button] of this.#buttons) {
      const move = byName.get(name);
      button.classList.toggle("best", Boolean(move?.isBest));
      redraw(button.lastChild, move && [html("small", {}, chances(move)), ...memoryBars(move)]);
    }
  }

  #offerMoves() {
    const { board, canMove } = this.#table;
    this.#spots.clear();
    this.#buttons.clear();
    for (const { move, spot } of board.moves) {
      const attributes = { "aria-label": move, "data-move": move, click: () => this.#choose(move) };
      if (spot === null) {
        const own = { id: `move-${move}`, disabled: !canMove };
        const button = html("button", { ...attributes, ...own }, move, html("span", {}));
        this.#buttons.set(move, button);
      } else {
        const { x, y, area } = this.#drawing.spot(spot);
        const own = { id: `spot-${spot}`, role: "option", class: "target" };
        const ghost = board.grid && svg("circle", { cx: x, cy: y, r: 40, class: "ghost" });
        const target = svg("g", { ...attributes, ...own }, area, ghost);
        this.#spots.set(move, { move, spot, x, y, area, target });
      }
    }
    redraw(byId("targets"), canMove && [...this.#spots.values()].map(({ target }) => target));
    redraw(byId("buttons"), [...this.#buttons.values()]);
    this.#pointAt(this.#pointed());
  }

  /** Draw a move at once. What it captures or sows follows with the server's answer. */
  #choose(move) {
    this.#play(move);
    const { spot, area } = this.#spots.get(move) ?? {};
    const piece = area && this.#drawing.pieceAt?.(this.#table.seat, spot);
    if (piece) byId("targets").append(piece);
    else (area ?? this.#buttons.get(move)).classList.add("chosen");
  }

  #showChance(before) {
    const { chance } = this.#table.board;
    if (!chance) return redraw(byId("chance"));
    const pips = Object.hasOwn(PIPS, chance.name) && PIPS[chance.name];
    const face = pips ? [...Array(9).keys()].map((n) => html("i", { class: pips.includes(n) && "pip" })) : chance.name;
    const kind = `${pips ? "die" : "token"} ${chance.ply === before?.chance?.ply ? "" : "rolled"}`;
    redraw(byId("chance"), html("div", { class: kind, role: "img", "aria-label": `Chance: ${chance.name}` }, face));
  }

  /** The spot nearest to the cursor; with a direction, the nearest that lies that way. */
  #pointed([right, down] = [0, 0]) {
    let [best, least] = [undefined, Infinity];
    for (const spot of this.#spots.values()) {
      const [x, y] = [spot.x - this.#cursor.x, spot.y - this.#cursor.y];
      const [ahead, aside] = [x * right + y * down, Math.abs(x * down - y * right)];
      // In a rack, a move is a column, whatever its height.
      const detour = this.#table.board.style === "rack" ? 1e6 * Math.abs(x) : 2 * aside;
      const cost = Math.hypot(x, y) + detour;
      if ((ahead > 1 || !(right || down)) && cost < least) [best, least] = [spot, cost];
    }
    return best;
  }

  #pointAt(spot) {
    if (!spot) return;
    this.#element.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    spot.target.setAttribute("aria-selected", true);
    this.#element.setAttribute("aria-activedescendant", spot.target.id);
  }

  #onKey(event) {
    const isChoice = event.key === "Enter" || event.key === " ";
    if (event.altKey || event.metaKey || !(isChoice || DIRECTIONS[event.key])) return;
    event.preventDefault();
    const pointed = this.#table?.canMove && this.#pointed();
    if (!pointed) return;
    this.#cursor = pointed;
    if (isChoice) return this.#choose(pointed.move);
    this.#cursor = this.#pointed(DIRECTIONS[event.key]) ?? pointed;
    this.#pointAt(this.#cursor);
  }
}

/** A dial: the prior climbs its left side, the visits its right, and the chances are within. */
function note(move, { x, y }) {
  const arc = (kind, share, sweep) => svg("path", {
    d: `M0 36A36 36 0 0 ${sweep} 0-36`, pathLength: 1, "stroke-dasharray": `${share} 2`, class: kind,
  });
  const kind = `note ${move.isBest ? "best" : ""} ${move.proven ? "proven" : ""}`;
  const dial = svg("g", { class: kind },
    svg("circle", { r: 43 }),
    svg("circle", { r: 36, class: "gauge" }),
    arc("prior", move.prior, 1),
    arc("visits", move.share, 0),
    svg("text", {}, chances(move)));
  return svg("g", { transform: `translate(${x} ${y})` }, dial);
}
