// The page: it sends what the user asks for, and draws what the server says.

import { showAnalysis } from "./analysis.js";
import { Board } from "./board.js";
import { connect, storedGame, storeGame } from "./connection.js";
import { byId, enable, ignoreRepeats, isEnabled, render } from "./dom.js";
import { scrollToShownMove, showGraph, showMoves, showVariations } from "./history.js";
import { askForGame, showAnswer } from "./new-game.js";
import { showPlayers } from "./players.js";
import { readRecord, saveRecord } from "./records.js";
import { blunderText, countText, isAtEnd, sides, status } from "./text.js";

const [HINT_SECONDS, LONGER_SECONDS] = [1, 10];
const KEYS = {
  Home: "first", ArrowLeft: "back", ArrowRight: "forward", End: "last", ",": "back", ".": "forward",
  u: "undo", h: "hint", p: "pause", a: "analysing", n: "new", m: "typed",
};

// What the server last said.
let menu, session, graph;
let analysis = null; // always of the position on show
let error = "";

let unopened = storedGame(); // the game from before a reload, until the server has opened it
let loadedFile = null;
let isHintWanted = false; // which shows the analysis even where it is switched off
let isOffline = false;
const unanswered = ["open"];

const transmit = connect(unopened?.saved, receive, (reason) => {
  isOffline = true;
  error = reason || "Save still works. Start the server again and reload, to go on with this game.";
  board.lock();
  byId("setup").close();
  if (session) showSession();
  else showMessages();
});
const board = new Board(send);

function send(request) {
  if (isOffline) return;
  [error, isHintWanted] = ["", request.do === "analyse"];
  unanswered.push(request.do);
  transmit(request);
}

const show = (number) => send({ do: "show", number });

function toggle(name) {
  const { switches } = session.saved;
  send({ do: "switch", switches: { ...switches, [name]: !switches[name] } });
}

function receive(message) {
  menu = message.menu ?? menu;
  graph = message.graph ?? graph;
  if (message.error) {
    error = message.error;
    if (unopened && unanswered[0] === "open") error += ". Save still downloads your last game.";
  }
  if (message.isAnswer) {
    const request = unanswered.shift();
    if (!error && ["open", "new", "load", "play"].includes(request)) unopened = null;
    if (request === "new") {
      showAnswer(error);
      error = "";
    }
  }
  if (message.session) takeSession(message.session);
  if (message.analysis) {
    // The tree comes when a search ends. Until then, the same agent's last one stays.
    const lastTree = analysis?.agent === message.analysis.agent ? analysis.tree : null;
    analysis = { ...message.analysis, tree: message.analysis.tree ?? lastTree };
  }
  if (message.graph) showHistory();
  if (graph) showStudy();
  showMessages();
}

function takeSession(next) {
  const identity = ({ game, moves, number, seat, board }) =>
    JSON.stringify([game.spec, moves.slice(0, number + 1), seat, board.cells]);
  const isNewPosition = !session || identity(session) !== identity(next);
  session = next;
  if (isNewPosition) [analysis, isHintWanted] = [null, false];
  if (!unopened) storeGame(session);
  board.show(session, isNewPosition);
  showSession();
  if (isNewPosition) scrollToShownMove();
}

function showSession() {
  const { analysing, paused } = session.saved.switches;
  const { game, number, canPlayOn, collection } = session;
  document.title = `${game.spec} · azero`;
  Object.assign(document.body.dataset, {
    style: session.board.style, sides: sides(session)?.join(" ") ?? "", seats: game.marks.length, ply: number,
  });
  render(byId("title"), game.spec);
  showPlayers(session, menu, send, isOffline);
  showVariations(session, send);
  showHistory();
  render(byId("comment"), session.comment);
  const offered = {
    new: true,
    load: true,
    first: number > 0,
    back: number > 0,
    forward: !isAtEnd(session),
    last: !isAtEnd(session),
    undo: session.canUndo,
    hint: session.canMove,
    longer: !session.ending && (session.canMove || !session.isInPlay || paused),
    pause: paused || session.agents.some(Boolean),
    resign: session.canResign,
    "play-on": canPlayOn,
  };
  for (const [id, isOffered] of Object.entries(offered)) enable(id, isOffered && !isOffline);
  // These two take turns in one place, and pass the focus on.
  const [shown, hidden] = (canPlayOn ? ["play-on", "resign"] : ["resign", "play-on"]).map(byId);
  shown.hidden = false;
  if (document.activeElement === hidden) shown.focus();
  hidden.hidden = true;
  render(byId("pause"), paused ? "Resume" : "Pause");
  byId("analysing").checked = analysing;
  byId("analysing").disabled = byId("typed").disabled = isOffline;
  byId("chances").hidden = !analysing;
  byId("collection").hidden = collection.games < 2;
  render(byId("games"), collection.games);
  byId("game-number").max = collection.games;
  if (document.activeElement !== byId("game-number")) byId("game-number").value = collection.number;
  showMessages();
}

const blunders = () => (session.saved.switches.analysing ? graph.blunders : {});

function showHistory() {
  const shown = { ...graph, blunders: blunders() };
  showGraph(shown, session, show);
  showMoves(shown, session, show);
}

function showStudy() {
  const isShown = session.saved.switches.analysing || isHintWanted;
  const better = blunders()[session.number + 1];
  byId("analysis").hidden = byId("explorer").hidden = !isShown;
  showAnalysis(isShown ? analysis : null, session, graph);
  board.annotate(isShown ? analysis : null, better && { better, played: session.moves[session.number + 1].move });
}

/** The status line, and under it an error or else what more there is to say about the position. */
function showMessages() {
  const hint = isHintWanted && analysis?.isFinal && analysis.best && `Hint: ${analysis.best}.`;
  const heading = isOffline ? "The server has stopped." : session ? hint || status(session) : "The game cannot start.";
  if (session || error) render(byId("status"), heading);
  render(byId("error"), error || null);
  render(byId("detail"), session && !error && details().join(" "));
}

function details() {
  const { number, board: { count }, variations } = session;
  const blunder = [number + 1, number].find((move) => move in blunders());
  const left = variations.find((other) => other.isOriginal && number - other.number < 2 && number >= other.number);
  return [
    count && countText(count),
    ...session.notices,
    count && "Click a group to mark it dead or alive.",
    session.game.hasDirections && session.canMove && "The arrow keys move.",
    blunder && blunderText(session, blunders(), blunder),
    left && session.canUndo && "Undo returns to the loaded game.",
  ].filter(Boolean);
}

const CLICKS = {
  new: () => askForGame(session, menu, send),
  load: () => byId("file").click(),
  first: () => show(0),
  back: () => show(session.number - 1),
  forward: () => show(session.number + 1),
  last: () => show(session.moves.length - 1),
  undo: () => send({ do: "undo" }),
  resign: () => send({ do: "resign" }),
  "play-on": () => send({ do: "play_on" }),
  hint: () => send({ do: "analyse", seconds: HINT_SECONDS }),
  longer: () => send({ do: "analyse", seconds: LONGER_SECONDS }),
  pause: () => toggle("paused"),
  analysing: () => toggle("analysing"),
  typed: () => byId("typed").focus(),
};
ignoreRepeats(...["stage", "resign", "play-on"].map(byId));
for (const [id, action] of Object.entries(CLICKS)) {
  byId(id).addEventListener("click", () => session && isEnabled(byId(id)) && action());
}
byId("save").addEventListener("click", () => (unopened ?? session) && saveRecord(unopened ?? session));

byId("typing").addEventListener("submit", (event) => {
  event.preventDefault();
  const move = byId("typed").value;
  if (session && move.trim()) send({ do: "play", move, number: session.number });
  byId("typed").value = "";
});

byId("file").addEventListener("change", async ({ target }) => {
  if (!target.files.length) return;
  try {
    send({ do: "load", data: (loadedFile = await readRecord(target.files[0], menu.recordBytes)) });
  } catch (failure) {
    error = failure.message;
    showMessages();
  }
  target.value = ""; // so that the same file can be chosen again
});

byId("game-number").addEventListener("change", ({ target }) => {
  if (target.reportValidity()) send({ do: "load", data: loadedFile, number: target.valueAsNumber });
});

addEventListener("keydown", (event) => {
  const isTaken = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey;
  if (event.key === "Escape") {
    board.deselect();
    document.activeElement.blur();
  }
  const control = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (isTaken || event.target.closest("#typed, #game-number, select, dialog")) return;
  const isArrowMove = board.takeArrowKey(event);
  if (!isArrowMove && !control) return;
  event.preventDefault();
  if (!isArrowMove) byId(control).click();
});
