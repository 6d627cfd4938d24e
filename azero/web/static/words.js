// How seats, values and results are put into words.

const CHANCE = -1;
const MARKS = ["X", "O", "Y", "Z"];
const SIDES = {
  stones: ["Black", "White"],
  discs: ["Black", "White"],
  rack: ["Red", "Yellow"],
  edges: ["Red", "Blue"],
};

export const seatName = (table, seat) => SIDES[table.board.style]?.[seat] ?? MARKS[seat];

export const percent = (share) => `${Math.round(100 * share)}%`;

/** A value from -1 to 1 as an expected score, in which a draw is half a win. */
export const score = (value) => (value + 1) / 2;

export function chances({ value, proven }) {
  if (value === null) return "–";
  return (proven && { 1: "win", 0: "draw", "-1": "loss" }[value]) || percent(score(value));
}

export const count = (number) => number.toLocaleString("en");

export const isLatest = (table) => table.ply === table.history.length - 1;

export function status(table) {
  const { seat, agents, forfeit } = table;
  if (forfeit) return `${seatName(table, forfeit[0])} ${forfeit[1]}, and loses.`;
  if (table.outcome) return result(table);
  if (!isLatest(table)) return `Move ${table.ply} of ${table.history.length - 1}.`;
  const name = seat === CHANCE ? "Chance" : seatName(table, seat);
  if (table.canMove) return agents.some(Boolean) ? `Your move, ${name}.` : `${name} to move.`;
  if (table.memento.switches.paused) return `Paused, with ${name} to move.`;
  return seat === CHANCE ? "Leaving it to chance…" : `${name} is thinking…`;
}

function result(table) {
  const { outcome, lead } = table;
  if (outcome.length === 1) return `The game is over, with a value of ${+outcome[0].toFixed(3)}.`;
  const winners = [...outcome.keys()].filter((seat) => outcome[seat] === Math.max(...outcome));
  if (winners.length === outcome.length) return "The game is a draw.";
  const names = winners.map((seat) => seatName(table, seat)).join(" and ");
  if (winners.length > 1) return `${names} share the win.`;
  return lead ? `${names} wins by ${Math.abs(lead)}.` : `${names} wins.`;
}
