// How seats, values and results are put into words.

export const CHANCE = -1;
const SIDES = {
  stones: ["Black", "White"],
  discs: ["Black", "White"],
  rack: ["Red", "Yellow"],
  edges: ["Red", "Blue"],
};

/** The colours that a board's style gives to two seats. Other games go by their marks. */
export const sides = ({ game, board }) => (game.marks.length === 2 && SIDES[board.style]) || null;

export function seatName(session, seat) {
  if (seat === CHANCE) return "Chance";
  return sides(session)?.[seat] ?? (session.agents.length > 1 ? session.game.marks[seat] : "Player");
}

export const percent = (share) => `${Math.round(100 * share)}%`;

/** A value from -1 to 1 as an expected score, in which a draw is half a win. */
const score = (value) => (value + 1) / 2;

/** A game that is played for points has no winning chances. The server sends its values as points. */
export function chances({ value, proven }, { isForPoints }) {
  if (value === null || value === undefined) return "–";
  if (isForPoints) return number(+value.toFixed(Math.abs(value) < 10 ? 2 : Math.abs(value) < 100 ? 1 : 0) || 0);
  return (proven && { 1: "win", 0: "draw", "-1": "loss" }[value]) || percent(score(value));
}

export const number = (value) => value.toLocaleString("en");

export const isAtEnd = (session) => session.number === session.moves.length - 1;

const listed = (names) => new Intl.ListFormat("en-GB").format(names);

export function status(session) {
  if (session.ending) return result(session);
  const passes = session.passes.map(({ seat, wasForced }) =>
    `${seatName(session, seat)} ${wasForced ? "had to pass" : "passed"}.`);
  return [...passes, turn(session)].join(" ");
}

function turn(session) {
  const { seat, agents, canMove, isInPlay } = session;
  if (!isInPlay) return `Move ${session.number} of ${session.moves.length - 1}.`;
  const name = seatName(session, seat);
  if (canMove && agents.length === 1) return "Your move.";
  if (canMove) return agents.some(Boolean) ? `Your move, ${name}.` : `${name} to move.`;
  if (session.saved.switches.paused) return `Paused, with ${name} to move.`;
  return seat === CHANCE ? "Leaving it to chance…" : `${name} is thinking…`;
}

function result(session) {
  const { forfeit, outcome, lead, yourSeats } = session.ending;
  const seats = [...session.agents.keys()];
  const team = (seat) => session.game.teams[seat] ?? seat;
  // Among several people, "you" would not say who.
  const isYou = (seat) => yourSeats.length === 1 && yourSeats[0] === seat;
  const wins = (winners, margin = "") => {
    const others = winners.filter((seat) => !isYou(seat)).map((seat) => seatName(session, seat));
    const names = others.length < winners.length ? ["You", ...others] : others;
    return `${listed(names)} ${winners.length > 1 || !others.length ? "win" : "wins"}${margin}.`;
  };
  if (forfeit) {
    const [loser, reason] = forfeit;
    const rest = seats.filter((seat) => team(seat) !== team(loser));
    const end = new Set(rest.map(team)).size === 1 ? wins(rest) : "The game is over.";
    return `${isYou(loser) ? "You" : seatName(session, loser)} ${reason}. ${end}`;
  }
  const best = Math.max(...outcome);
  const winners = seats.filter((seat) => outcome[seat] === best);
  const isJointScore = new Set(seats.map(team)).size === 1 && session.game.isForPoints;
  if (isJointScore) {
    const mean = session.points.reduce((sum, points) => sum + points) / seats.length;
    return `The game is over, with ${number(mean)} points.`;
  }
  if (winners.length < seats.length) return wins(winners, margin(session, lead));
  if (seats.length > 1 && (best === 0 || session.game.isForPoints)) return "The game is a draw.";
  if (seats.length > 1) return best > 0 ? "Everyone wins." : "Nobody wins.";
  if (Math.abs(best) < 1) return `The game is over, with a value of ${+best.toFixed(3)}.`;
  return isYou(0) ? `You ${best > 0 ? "win" : "lose"}.` : `The game is ${best > 0 ? "won" : "lost"}.`;
}

function margin({ points, game }, lead) {
  const difference = lead ?? (game.isForPoints && points?.length === 2 && points[0] - points[1]);
  return difference ? ` by ${number(Math.abs(difference))}` : "";
}

/** The sum behind the result of a game of Go. */
export function countText({ areas: [black, white], komi }) {
  return `Area: Black ${black}, White ${white}${komi ? ` ${komi > 0 ? "+" : "−"} ${Math.abs(komi)} komi` : ""}.`;
}

export const blunderText = (session, blunders, move) =>
  `Move ${move} is a blunder: ${blunders[move]} was better than ${session.moves[move].move}.`;
