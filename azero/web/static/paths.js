// Entering a move by clicks. Each move has a path of cells: one cell, or from, any stops, and to.

const startsWith = (path, cells) => cells.every((cell, index) => path[index] === cell);

/** The moves that begin with the cells selected so far. */
export const candidates = (moves, selected) =>
  moves.filter(({ path }) => path.length > 0 && startsWith(path, selected));

/** What a click on each cell does: it gives a `move` to play, or else a new `selected`.
 * `isNext` marks the cells that continue the selection. */
export function clicks(moves, selected) {
  const effects = new Map();
  const extend = (cells, isNext) => {
    const [first, second] = candidates(moves, cells);
    const isComplete = !second && first.path.length === cells.length;
    effects.set(cells.at(-1), isComplete ? { move: first.move, isNext } : { selected: cells, isNext });
  };
  // Where a cell has several meanings, the one that is set last wins.
  for (const cell of new Set(candidates(moves, []).map(({ path }) => path[0]))) extend([cell], false);
  if (!selected.length) return effects;
  const going = candidates(moves, selected).filter(({ path }) => path.length > selected.length);
  for (const { move, path } of going) {
    // The end of a multiple jump is enough, if only one way leads there.
    const isOnlyWay = going.every((other) => other.move === move || other.path.at(-1) !== path.at(-1));
    if (isOnlyWay) effects.set(path.at(-1), { move, isNext: true });
  }
  selected.forEach((cell, index) => effects.set(cell, { selected: selected.slice(0, index) }));
  for (const { path } of going) extend(path.slice(0, selected.length + 1), true);
  return effects;
}
