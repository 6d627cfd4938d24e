// A card for each seat, which says who plays it.

import { byId, html, render, select } from "./dom.js";
import { number, seatName } from "./text.js";

export function showPlayers(session, menu, send, isOffline) {
  const { players } = session.saved;
  const seating = (players) => send({ do: "seat", players });
  const levels = Object.fromEntries(menu.levels.map((level) => [level, level]));
  const cards = players.map(({ kind, level }, seat) => {
    const name = seatName(session, seat);
    const field = (key, label, value) => ({
      id: `${key}-${seat}`,
      value,
      disabled: isOffline,
      "aria-label": `${name}'s ${label}`,
      change: ({ target }) => seating(players.with(seat, { kind, level, [key]: target.value })),
    });
    const recorded = !session.agents[seat] && session.names[seat];
    const team = session.game.teams[seat];
    const turn = seat === session.seat && !session.ending ? "to-move" : "";
    return html("div", { class: `player seat-${seat} ${turn}`, title: session.agents[seat] },
      html("span", { class: "who" },
        html("i", { class: "dot" }),
        html("bdi", {}, recorded || name),
        team !== undefined && html("small", {}, `team ${team + 1}`),
        session.points && html("span", { class: "points", title: "Points" }, number(session.points[seat]))),
      select(field("kind", "player", kind), session.kinds),
      menu.kindsWithLevels.includes(kind) && select(field("level", "strength", level), levels));
  });
  const swap = {
    id: "swap",
    title: "Change seats",
    "aria-label": "Change seats",
    "aria-disabled": isOffline,
    click: () => seating([players.at(-1), ...players.slice(0, -1)]),
  };
  render(byId("players"), cards, players.length > 1 && html("button", swap, "⇄"));
}
