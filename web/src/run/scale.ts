import { day, hour, minute, second } from "../format";

/** Maps times to shares of the timeline's width, from 0 to 1. */
export interface Scale {
  start: number;
  end: number;
  at(time: number): number;
  /** The quiet stretches that were shortened. */
  folds: { from: number; to: number }[];
  /** Times to label, far enough apart to read. */
  ticks: number[];
}

/** The share of the width that a stretch in which nothing begins or ends may take, given enough others. */
const longestShare = 0.05;
const tickSpacing = 0.15;
/** An even scale will do while the median stretch has this share of it. */
const legibleShare = 0.01;
const roundLengths = [
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count * second, count * minute]),
  ...[1, 2, 3, 6, 12].map((count) => count * hour),
].sort((a, b) => a - b);

/** An even scale if the steps can be told apart on one, and otherwise a folded one. */
export function scaleOf(moments: readonly number[]): Scale {
  const times = [...new Set(moments)].sort((a, b) => a - b);
  const start = times[0] ?? 0;
  const end = times.at(-1) ?? start;
  const lengths = gapsOf(times).map(({ from, to }) => to - from);
  const median = lengths.sort((a, b) => a - b)[Math.floor(lengths.length / 2)] ?? 0;
  return median >= legibleShare * (end - start) ? evenScale(start, end) : foldedScale(times);
}

function gapsOf(times: readonly number[]) {
  return times.slice(1).map((to, index) => ({ from: times[index] ?? to, to }));
}

function evenScale(start: number, end: number): Scale {
  const at = (time: number) => (end > start ? (time - start) / (end - start) : 0);
  const least = tickSpacing * (end - start);
  const step = roundLengths.find((length) => length >= least) ?? Math.ceil(least / day) * day;
  const ticks = [start];
  for (let time = start + step; time < end && at(time) <= 1 - tickSpacing / 2; time += step) ticks.push(time);
  return { start, end, at, ticks, folds: [] };
}

/**
 * A run's calls take seconds and its rollout takes hours, so on an even scale the calls would vanish.
 * This one is even too, except that it shortens each long stretch between two moments to the same width.
 */
function foldedScale(times: readonly number[]): Scale {
  const start = times[0] ?? 0;
  const gaps = gapsOf(times);
  const longest = longestDrawn(gaps.map(({ from, to }) => to - from));

  const offsets = new Map([[start, 0]]);
  let width = 0;
  for (const { from, to } of gaps) {
    width += Math.min(to - from, longest);
    offsets.set(to, width);
  }
  const at = (time: number) => (width > 0 ? (offsets.get(time) ?? 0) / width : 0);

  const ticks: number[] = [];
  for (const time of times) {
    const last = ticks.at(-1);
    if (last === undefined || (at(time) - at(last) >= tickSpacing && at(time) <= 1 - tickSpacing / 2)) ticks.push(time);
  }
  return { start, end: times.at(-1) ?? start, at, ticks, folds: gaps.filter(({ from, to }) => to - from > longest) };
}

/** The length that, as a cap on every stretch, is itself the permitted share of their sum. */
function longestDrawn(lengths: readonly number[]): number {
  const share = Math.max(longestShare, 1.5 / lengths.length);
  const descending = lengths.toSorted((a, b) => b - a);
  let rest = descending.reduce((sum, length) => sum + length, 0);
  for (const [capped, length] of descending.entries()) {
    const cap = (share * rest) / (1 - share * capped);
    if (length <= cap) return cap;
    rest -= length;
  }
  return Number.POSITIVE_INFINITY;
}
