// The board: the position, the ways to move in it, and the analysis of each move.

import { bar, ranked } from "./analysis.js";
import { byId, html, render, svg } from "./dom.js";
import { drawGrid, points } from "./grid.js";
import { die, drawItems, scrollToOwnerToMove } from "./items.js";
import { candidates, clicks } from "./paths.js";
import { drawPiles } from "./piles.js";
import { CHANCE } from "./text.js";

const EMPTY = -1;
const [MOST_DIALS, MOST_ROUTES] = [9, 3]; // a route is the line of a move from one cell to another
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ARROW_MOVES = { ArrowLeft: "left", ArrowUp: "up", ArrowDown: "down", ArrowRight: "right" };
const MOST_FIXED_BUTTONS = 6;

export class Board {
  #element = byId("board");
  #send;
  #session;
  #before; // the board that was on show before this one, to animate the change
  #drawing;
  #isLocked = false;
  #pending = null; // the move that has been sent, until the server answers
  #selected = []; // the cells clicked so far, of a move that needs several
  #targets = []; // the cells that can be clicked
  #cursor; // where the keyboard points; it stays in place from move to move
  #buttons = new Set(); // the moves of this game so far that had no place on the board
  #queued = []; // arrow keys that were pressed before the server had answered the last one
  #focusedMove = null; // the button that had the focus when its move stopped being offered
  #analysis = null;
  #blunder = null;

  constructor(send) {
    this.#send = send;
    this.#element.addEventListener("keydown", (event) => this.#onKey(event));
    // A click leaves the focus where it is, so that the arrow keys go on stepping through moves.
    this.#element.addEventListener("mousedown", (event) => event.preventDefault());
  }

  show(session, isNewPosition) {
    const isSameGame = this.#session?.game.spec === session.game.spec;
    if (isNewPosition) {
      this.#before = isSameGame ? this.#session.board : null;
      this.#selected = [];
      this.#analysis = this.#blunder = null;
    }
    if (!isSameGame) [this.#cursor, this.#buttons] = [null, new Set()];
    if (session.game.hasDirections) this.#buttons = new Set(Object.values(ARROW_MOVES));
    [this.#session, this.#pending] = [session, null];
    this.#draw();
    if (isNewPosition) scrollToOwnerToMove();
    for (const move of this.#queued.splice(0)) this.#playDirection(move);
  }

  /** Where the moves are left, up, down and right, an arrow key plays one. Returns whether so. */
  takeArrowKey({ key, repeat }) {
    const move = this.#session?.game.hasDirections && ARROW_MOVES[key];
    if (move && !repeat) this.#playDirection(move);
    return Boolean(move);
  }

  #playDirection(move) {
    if (this.#pending) this.#queued.push(move);
    else if (this.#isPlayable(move)) this.#play(move);
  }

  /** Take no more moves, and take back one that the server has not confirmed. */
  lock() {
    [this.#isLocked, this.#pending, this.#selected] = [true, null, []];
    if (this.#session) this.#draw();
  }

  /** Show the analysis on the moves. `blunder` has the move `played` here, and the `better` one. */
  annotate(analysis, blunder) {
    [this.#analysis, this.#blunder] = [analysis, blunder];
    this.#drawChoices();
  }

  deselect() {
    this.#selected = [];
    if (this.#session) this.#draw();
  }

  get #canMove() {
    return this.#session.canMove && !this.#isLocked && !this.#pending;
  }

  #isPlayable(move) {
    return this.#canMove && this.#session.board.moves.some((legal) => legal.move === move);
  }

  #draw() {
    const { board, game, seat } = this.#session;
    const drawing = board.grid ? drawGrid(this.#withPendingPiece(), this.#before, game)
      : board.piles ? drawPiles(board) : null;
    const { x = 0, y = 0, width = 0, height = 0 } = drawing?.bounds ?? {};
    this.#drawing = drawing;
    this.#element.toggleAttribute("hidden", !drawing);
    this.#element.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
    this.#element.setAttribute("class", `seat-${seat} ${game.hasMovingPieces ? "chequered" : ""}`);
    byId("description").hidden = !board.text;
    render(byId("description"), board.text);
    render(byId("drawing"), drawing?.shapes);
    render(byId("chance"), board.chance && html("div", {
      key: board.chance.ply,
      class: this.#before && board.chance.ply !== this.#before.chance?.ply && "rolled",
      title: `Chance: ${board.chance.name}`,
    }, die(board.chance.name)));
    this.#targets = drawing ? this.#findTargets() : [];
    this.#drawTargets();
    this.#drawChoices();
  }

  /** A piece that is placed is drawn at once. What it captures follows with the server's answer. */
  #withPendingPiece() {
    const { board, seat } = this.#session;
    const [cell, second] = board.moves.find(({ move }) => move === this.#pending)?.path ?? [];
    if (second !== undefined || board.cells[cell] !== EMPTY || board.labels.length) return board;
    return { ...board, cells: board.cells.with(cell, seat), lastPath: [cell] };
  }

  #findTargets() {
    const { board } = this.#session;
    const target = (cell, facts) => ({ cell, ...this.#drawing.spot(cell), ...facts });
    if (board.count && !this.#isLocked) {
      return [...board.cells.keys()].filter((cell) => board.cells[cell] !== EMPTY).map((cell) => target(cell, {
        kind: "group",
        label: `${this.#cellName(cell)}, ${board.count.dead.includes(cell) ? "dead" : "alive"}`,
        act: () => this.#send({ do: "mark_group", cell }),
      }));
    }
    if (!this.#canMove) return [];
    const legal = [...clicks(board.moves, this.#selected)].map(([cell, { move, selected, isNext }]) => target(cell, {
      move,
      kind: this.#selected.includes(cell) && !isNext ? "selected" : isNext ? "next" : move ? "" : "from",
      label: move ?? this.#cellName(cell),
      act: () => (move ? this.#play(move) : this.#select(selected)),
    }));
    const forbidden = (board.forbidden ?? []).filter(({ path }) => path.length === 1).map(({ move, path }) =>
      target(path[0], { kind: "forbidden", label: `${move}, not allowed`, act: () => this.#request(move) }));
    return [...forbidden, ...legal].sort((a, b) => a.cell - b.cell);
  }

  #cellName(cell) {
    const { columns, column_labels, row_labels } = this.#session.board.grid ?? { columns: 1 };
    const [row, column] = [Math.floor(cell / columns), cell % columns];
    return column_labels?.[column] && row_labels[row]
      ? column_labels[column] + row_labels[row] : `row ${row + 1}, column ${column + 1}`;
  }

  #drawTargets() {
    const pointed = this.#pointed();
    render(byId("targets"), this.#targets.map(({ cell, x, y, area, move, kind, label, act }) =>
      svg("g", {
        id: `spot-${cell}`,
        class: `target ${kind}`,
        role: "option",
        "aria-label": label,
        "aria-selected": cell === pointed?.cell,
        "data-move": move,
        click: act,
      }, area, this.#session.board.grid && svg("circle", { cx: x, cy: y, r: 40, class: "ghost" }))));
    if (pointed) this.#element.setAttribute("aria-activedescendant", `spot-${pointed.cell}`);
    else this.#element.removeAttribute("aria-activedescendant");
  }

  /** All that changes as an analysis grows: the dials, the buttons, and the cards. */
  #drawChoices() {
    const session = this.#session;
    const isAboutMoves = this.#analysis?.hasValues && session.seat !== CHANCE;
    const analysed = isAboutMoves ? ranked(this.#analysis, session) : [];
    const byName = new Map(analysed.map((move) => [move.move, move]));
    const button = (move, face) => this.#button(move, face, byName.get(move));
    const focused = document.activeElement;
    render(byId("dials"), this.#drawing && [this.#blunderMarks(), this.#dials(analysed)]);
    render(byId("items"), drawItems(session, button));
    render(byId("buttons"), this.#buttonMoves().map((move) => button(move, move)));
    this.#keepFocus(focused);
  }

  /** In a game with few buttons, each keeps its place while its move is not legal. Otherwise the
   * next click could land on another. */
  #buttonMoves() {
    const { board } = this.#session;
    const onItems = new Set(board.items.flatMap(({ moves }) => moves));
    const selected = this.#selected.join();
    const offered = board.moves.filter(({ move, path }) =>
      (path.length ? path.join() === selected : !selected && !onItems.has(move))).map(({ move }) => move);
    if (selected) return offered;
    for (const move of offered) this.#buttons.add(move);
    return this.#buttons.size <= MOST_FIXED_BUTTONS ? [...this.#buttons] : offered;
  }

  #button(move, face, analysed) {
    const marks = {
      best: analysed?.isBest,
      chosen: move === this.#pending,
      played: move === this.#blunder?.played,
      better: move === this.#blunder?.better,
    };
    return html("button", {
      key: move,
      class: ["move", ...Object.keys(marks).filter((name) => marks[name])].join(" "),
      "aria-label": move,
      "aria-disabled": !this.#isPlayable(move),
      "data-move": move,
      click: () => this.#isPlayable(move) && this.#play(move),
    },
    html("span", {}, face),
    html("small", {}, analysed?.chances),
    html("span", { class: "bars" }, analysed && [bar("prior", analysed.prior), bar("visits", analysed.share)]));
  }

  /** When a focused button goes, its place holds the focus until the same move is offered again. */
  #keepFocus(focused) {
    const stage = byId("stage");
    if (!focused.isConnected && focused.dataset.move) {
      this.#focusedMove = focused.dataset.move;
      stage.focus({ preventScroll: true });
    }
    if (document.activeElement !== stage) this.#focusedMove = null;
    [...stage.querySelectorAll("button")].find(({ dataset }) => dataset.move === this.#focusedMove)
      ?.focus({ preventScroll: true });
  }

  #spots(move) {
    const path = this.#session.board.moves.find((each) => each.move === move)?.path ?? [];
    return path.map((cell) => this.#drawing.spot(cell));
  }

  #dials(analysed) {
    const onBoard = new Set(candidates(this.#session.board.moves, this.#selected).map(({ move }) => move));
    const isWorthIt = ({ isBest, prior, share, value }) =>
      isBest || Math.max(prior, share) >= 0.02 || (analysed.length <= MOST_DIALS && value !== null);
    const byPlace = new Map(); // of several moves that end on one cell, the best
    for (const move of analysed.filter((each) => onBoard.has(each.move) && isWorthIt(each))) {
      const spots = this.#spots(move.move);
      if (byPlace.size >= (spots.length > 1 && !this.#selected.length ? MOST_ROUTES : MOST_DIALS)) break;
      const place = points(spots.slice(-1));
      if (!byPlace.has(place)) byPlace.set(place, dial(move, spots));
    }
    return [...byPlace.values()].reverse(); // the best is drawn on top
  }

  #blunderMarks() {
    return ["played", "better"].map((kind) => {
      const spots = this.#blunder ? this.#spots(this.#blunder[kind]) : [];
      return spots.length > 0 && svg("g", { key: kind, class: kind },
        svg("polyline", { points: points(spots) }),
        svg("circle", { cx: spots.at(-1).x, cy: spots.at(-1).y, r: 47 }));
    });
  }

  #request(move) {
    this.#send({ do: "play", move, number: this.#session.number });
  }

  #play(move) {
    this.#request(move);
    [this.#pending, this.#selected] = [move, []];
    this.#draw();
  }

  #select(cells) {
    this.#selected = cells;
    this.#draw();
  }

  /** The target nearest to the cursor; with a direction, the nearest that lies that way. It goes by
   * rows and columns, since on a hexagonal board no cell lies straight below another. */
  #pointed([right, down] = [0, 0]) {
    const { grid, style } = this.#session.board;
    const cursor = this.#cursor ?? { across: ((grid?.columns ?? 1) - 1) / 2, down: ((grid?.rows ?? 1) - 1) / 2 };
    let [best, least] = [undefined, Infinity];
    for (const target of this.#targets) {
      const [x, y] = [target.across - cursor.across, target.down - cursor.down];
      const [ahead, aside] = [x * right + y * down, Math.abs(x * down - y * right)];
      // In a rack, a move is a column, whatever its height.
      const cost = Math.hypot(x, y) + (style === "rack" ? 1e6 * Math.abs(x) : 2 * aside);
      if ((ahead > 0.01 || !(right || down)) && cost < least) [best, least] = [target, cost];
    }
    return best;
  }

  #onKey(event) {
    const isChoice = event.key === "Enter" || event.key === " ";
    if (event.altKey || event.metaKey || !(isChoice || DIRECTIONS[event.key])) return;
    if (this.#session?.game.hasDirections) return;
    event.preventDefault();
    const pointed = this.#session && this.#pointed();
    if (!pointed) return;
    this.#cursor = pointed;
    if (isChoice) return pointed.act();
    this.#cursor = this.#pointed(DIRECTIONS[event.key]) ?? pointed;
    this.#drawTargets();
  }
}

/** The point at this distance from `start`, on the way to `end`. */
function towards(start, end, distance) {
  const share = distance / (Math.hypot(end.x - start.x, end.y - start.y) || 1);
  return { x: start.x + share * (end.x - start.x), y: start.y + share * (end.y - start.y) };
}

/** The prior climbs a dial's left side, the visits its right, and the chances are within. A move
 * from one cell to another has a line, with a smaller dial near its end, which hides no piece there. */
function dial(move, spots) {
  const arc = (kind, share, sweep) => svg("path", {
    d: `M0 36A36 36 0 0 ${sweep} 0-36`, pathLength: 1, "stroke-dasharray": `${share} 2`, class: kind,
  });
  const [to, from = to] = spots.toReversed();
  const { x, y } = towards(to, from, 30);
  const place = `translate(${x} ${y})`;
  const route = spots.length > 1 && [towards(spots[0], spots[1], 44), ...spots.slice(1, -1), { x, y }];
  const kind = `dial ${move.isBest ? "best" : ""} ${move.proven ? "proven" : ""}`;
  return svg("g", { key: move.move },
    route && svg("polyline", { points: points(route), class: `route ${move.isBest ? "best" : ""}` }),
    svg("g", { transform: route ? `${place} scale(.72)` : place },
      svg("g", { class: kind },
        svg("circle", { r: 43 }),
        svg("circle", { r: 36, class: "gauge" }),
        arc("prior", move.prior, 1),
        arc("visits", move.share, 0),
        svg("text", {}, move.chances))));
}
