/** The marks of a map, part of the way from one scene to the next. */

import type { Mark, Tables } from "./scene";

const MOVING = ["points", "links", "paths", "labels"];
const MOST_MARKS = 2500;

export function mix<T extends number[]>(from: T, to: T, t: number): T {
  return to.map((end, at) => from[at] + (end - from[at]) * t) as T;
}

/** Returns null if nothing moves, or if there is too much to move smoothly. */
export function glide(from: Tables, to: Tables, reframed: boolean): ((t: number) => Tables) | null {
  if ((to.points?.length ?? 0) > MOST_MARKS) return null;
  const starts = MOVING.map((name) => new Map(from[name]?.map((mark) => [mark.id, mark])));
  const moves = to.points?.some(({ id, x, y }) => {
    const start = starts[0].get(id);
    return start && (start.x !== x || start.y !== y);
  });
  if (!moves && !(reframed && from.points)) return null;
  return (t) => {
    const tables: Tables = { ...to, partial_points: [] };
    MOVING.forEach((name, at) => {
      tables[name] = (to[name] ?? []).map((mark) => between(starts[at].get(mark.id), mark, t));
    });
    return tables;
  };
}

function between(start: Mark | undefined, end: Mark, t: number): Mark {
  if (!start) return end;
  const mark = { ...end };
  for (const field of ["x", "y", "x2", "y2", "dx", "dy"] as const) {
    if (field in end) mark[field] = start[field] + (end[field] - start[field]) * t;
  }
  if (end.angle) mark.angle = start.angle + (((end.angle - start.angle + 540) % 360) - 180) * t;
  return mark;
}
