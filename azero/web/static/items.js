// Drawing the counters, cards and dice that lie beside the board.

import { byId, html } from "./dom.js";
import { seatName } from "./text.js";

const PIPS = { 1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };

/** A face from 1 to 6 has pips, and any other is written. */
export function die(face) {
  if (!Object.hasOwn(PIPS, face)) return html("span", { class: "token" }, face);
  return html("span", { class: "die", role: "img", "aria-label": face },
    [...Array(9).keys()].map((place) => html("i", { class: PIPS[face].includes(place) && "pip" })));
}

const FACES = {
  dice: die,
  cards: (name) => html("span", { class: `playing-card ${/[♥♦]/.test(name) ? "red" : ""}` }, name),
  counter: (amount) => html("b", { class: "counter" }, amount),
  text: (text) => html("span", {}, text),
};

/** What nobody owns comes first, and then each seat's things. `button(move, face)` makes a card or
 * a die that can be played. */
export function drawItems(session, button) {
  const owners = [...new Set(session.board.items.map(({ seat }) => seat))].sort((a, b) => a - b);
  return owners.map((owner) => {
    const turn = owner >= 0 && owner === session.seat ? "to-move" : "";
    return html("div", { key: owner, class: `owner seat-${owner} ${turn}` },
      owner >= 0 && html("span", { class: "who" }, html("i", { class: "dot" }), seatName(session, owner)),
      session.board.items.filter(({ seat }) => seat === owner).map(({ label, kind, values, moves }) =>
        html("div", { key: label, class: `item ${kind}` },
          html("small", {}, label),
          html("div", {}, values.map((value, index) => {
            const face = (FACES[kind] ?? FACES.text)(value);
            return moves[index] ? button(moves[index], face) : face;
          })))));
  });
}

/** With many seats there may be no room for all their things. Those of the seat to move are shown. */
export function scrollToOwnerToMove() {
  const items = byId("items");
  const owner = items.querySelector(".to-move");
  if (!owner) return;
  const lowest = owner.offsetTop + owner.offsetHeight - items.clientHeight;
  items.scrollTop = Math.min(lowest, owner.offsetTop);
}
