// Choosing the game and who plays it.

import { byId, choices, html, redraw, select } from "./dom.js";
import { seatName } from "./words.js";

const named = (names) => Object.fromEntries(names.map((name) => [name, name]));

export function showPlayers(table, menu, send) {
  const { players } = table.memento;
  const seating = (players) => send({ do: "seat", players });
  const cards = players.map(({ kind, level }, seat) => {
    const name = seatName(table, seat);
    const field = (key, label) => ({
      id: `${key}-${seat}`,
      "aria-label": `${name}'s ${label}`,
      change: ({ target }) => seating(players.with(seat, { kind, level, [key]: target.value })),
    });
    const recorded = !table.agents[seat] && table.names[seat];
    const turn = seat === table.seat ? "to-move" : "";
    return html("div", { class: `player seat-${seat} ${turn}`, title: table.agents[seat] },
      html("span", { class: "who" }, html("i", { class: "dot" }), html("bdi", {}, recorded || name)),
      select(field("kind", "player"), table.kinds, kind),
      menu.levelled.includes(kind) && select(field("level", "strength"), named(menu.levels), level));
  });
  const rotate = () => seating([players.at(-1), ...players.slice(0, -1)]);
  const swap = { id: "swap", "aria-label": "Change seats", title: "Change seats", click: rotate };
  redraw(byId("players"), cards, players.length > 1 && html("button", swap, "⇄"));
}

export function askForGame(table, menu, send) {
  const [game, options] = [byId("game"), byId("options")];
  redraw(game, choices(named(Object.keys(menu.games)), table.game.name));
  game.onchange = () => {
    const current = game.value === table.game.name ? table.game.options : {};
    redraw(options, Object.entries(menu.games[game.value]).map(([name, usual]) =>
      optionField(name, current[name] ?? usual)));
  };
  game.onchange();
  byId("cancel").onclick = () => byId("setup").close();
  byId("setup-form").onsubmit = () => {
    const values = [...options.querySelectorAll("input")].map((input) =>
      [input.name, input.type === "checkbox" ? input.checked : input.valueAsNumber]);
    send({ do: "new", game: game.value, options: Object.fromEntries(values) });
  };
  byId("setup").showModal();
}

function optionField(name, value) {
  const kind = typeof value === "boolean"
    ? { type: "checkbox", checked: value }
    : { type: "number", step: "any", required: true, value };
  return html("label", {}, name, html("input", { name, ...kind }));
}
