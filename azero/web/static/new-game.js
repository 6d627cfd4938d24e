// The dialog that starts a new game. It stays open until the server has accepted the game.

import { byId, html, render } from "./dom.js";
import { number } from "./text.js";

const UNLIMITED = 1e6; // a range as wide as this is not worth showing

export function askForGame(session, menu, send) {
  const [game, options] = [byId("game"), byId("options")];
  render(game, Object.keys(menu.games).map((name) => html("option", { value: name }, name)));
  game.value = session.game.name;
  game.onchange = () => {
    const { defaults, ranges } = menu.games[game.value];
    const current = game.value === session.game.name ? session.game.options : {};
    render(options); // forget what was typed for the last game
    render(options, Object.entries(defaults).map(([name, usual]) =>
      field(name, current[name] ?? usual, ranges[name])));
    render(byId("setup-error"));
  };
  game.onchange();
  byId("cancel").onclick = () => byId("setup").close();
  byId("setup-form").onsubmit = (event) => {
    event.preventDefault();
    const values = [...options.querySelectorAll("input")].map((input) =>
      [input.name, input.type === "checkbox" ? input.checked : input.valueAsNumber]);
    send({ do: "new", game: game.value, options: Object.fromEntries(values) });
  };
  byId("setup").showModal();
}

/** Close the dialog, or else say why the game was refused. */
export function showAnswer(error) {
  render(byId("setup-error"), error);
  if (!error) byId("setup").close();
}

/** The range is only a hint, because one parameter's limits may depend on another's value. */
function field(name, value, range) {
  const kind = typeof value === "boolean"
    ? { type: "checkbox", checked: value }
    : { type: "number", step: "any", required: true, value };
  const hint = range?.[1] < UNLIMITED && html("small", {}, ` ${range.map(number).join(" to ")}`);
  return html("label", {}, html("span", {}, name, hint), html("input", { name, ...kind }));
}
