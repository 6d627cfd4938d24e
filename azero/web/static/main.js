// The page: it sends what the user asks for, and draws what the server says.

import { Board } from "./board.js";
import { byId } from "./dom.js";
import { showGraph, showHistory } from "./history.js";
import { connect } from "./link.js";
import { readRecord, saveRecord } from "./records.js";
import { askForGame, showPlayers } from "./setup.js";
import { showThought } from "./thought.js";
import { isLatest, status } from "./words.js";

const [HINT_SECONDS, LONGER_SECONDS] = [1, 10];
const KEYS = {
  Home: "first", ArrowLeft: "back", ArrowRight: "forward", End: "last",
  u: "undo", h: "hint", p: "pause", a: "analysing", n: "new", m: "typed",
};

let menu, table;
let asked = null; // the ply about which the user has asked, which shows thoughts even if they are off
let isClosed = false;

const transmit = connect(receive, (reason) => {
  isClosed = true;
  complain(reason || "the server has stopped. Save still works; start it again and reload to go on");
});
const board = new Board(play);

function send(request) {
  if (isClosed) return;
  complain("");
  asked = request.do === "analyse" ? table.ply : null;
  transmit(request);
}

function play(move) {
  send({ do: "play", move, ply: table.ply });
}

const go = (ply) => send({ do: "go", ply });
const isShowing = () => table.memento.switches.analysing || asked === table.ply;

function toggle(name) {
  const { switches } = table.memento;
  send({ do: "switch", switches: { ...switches, [name]: !switches[name] } });
}

function complain(text) {
  byId("error").textContent = text;
}

function receive(message) {
  menu = message.menu ?? menu;
  if (message.error) complain(message.error);
  if (message.table) showTable(message.table);
  if (message.graph) {
    const { values, blunders } = message.graph;
    showGraph({ values, blunders: table.memento.switches.analysing ? blunders : {} }, table, go);
  }
  if (message.thought && isShowing()) think(message.thought);
}

function showTable(next) {
  table = next;
  const { analysing, paused } = table.memento.switches;
  const hasMover = table.seat >= 0;
  document.title = `${table.game.spec} · azero`;
  Object.assign(document.body.dataset, { style: table.board.style, ply: table.ply });
  byId("title").textContent = table.game.spec;
  byId("status").textContent = status(table);
  board.show(table);
  showPlayers(table, menu, send);
  showHistory(table, go);
  byId("first").disabled = byId("back").disabled = table.ply === 0;
  byId("last").disabled = byId("forward").disabled = isLatest(table);
  byId("undo").disabled = !table.canUndo;
  byId("hint").disabled = !table.canMove;
  byId("longer").disabled = !hasMover || (isLatest(table) && !table.canMove && !paused);
  byId("pause").hidden = !paused && !table.agents.every(Boolean);
  byId("pause").textContent = paused ? "Resume" : "Pause";
  byId("analysing").checked = analysing;
  byId("chances").hidden = !analysing;
  // The last thought fades until the next one comes, so that the panels keep their places.
  byId("thought").hidden = byId("explorer").hidden = !isShowing() || Boolean(table.outcome);
  for (const id of ["thought", "tree"]) byId(id).classList.add("stale");
}

function think(thought) {
  board.annotate(thought);
  showThought(thought, table);
  byId("thought").classList.remove("stale");
  byId("tree").classList.toggle("stale", !thought.done);
  if (asked === table.ply && thought.done) byId("status").textContent = `Hint: ${thought.best}.`;
}

const CLICKS = {
  new: () => askForGame(table, menu, send),
  save: () => saveRecord(table),
  load: () => byId("file").click(),
  first: () => go(0),
  back: () => go(table.ply - 1),
  forward: () => go(table.ply + 1),
  last: () => go(table.history.length - 1),
  undo: () => send({ do: "undo" }),
  hint: () => send({ do: "analyse", seconds: HINT_SECONDS }),
  longer: () => send({ do: "analyse", seconds: LONGER_SECONDS }),
  pause: () => toggle("paused"),
  analysing: () => toggle("analysing"),
  typed: () => byId("typed").focus(),
};
for (const [id, action] of Object.entries(CLICKS)) {
  byId(id).addEventListener("click", () => table && action());
}

byId("typing").addEventListener("submit", (event) => {
  event.preventDefault();
  if (table && byId("typed").value.trim()) play(byId("typed").value);
  byId("typed").value = "";
});

byId("file").addEventListener("change", async ({ target }) => {
  try {
    if (target.files.length) send({ do: "load", data: await readRecord(target.files[0], menu.recordBytes) });
  } catch (error) {
    complain(error.message);
  }
  target.value = ""; // so that the same file can be chosen again
});

addEventListener("keydown", (event) => {
  const isTaken = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey;
  if (event.key === "Escape") document.activeElement.blur();
  const control = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (isTaken || !control || event.target.closest("#typed, select, dialog")) return;
  event.preventDefault();
  byId(control).click();
});
