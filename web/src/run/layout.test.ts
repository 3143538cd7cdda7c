import { expect, test } from "vitest";
import { hour, second } from "../format";
import { layOut } from "./lineage";
import { scaleOf } from "./scale";
import { byAttempt } from "./steps";

const everySecond = (count: number) => Array.from({ length: count }, (_, at) => at * second);

test("evenly spread moments get an even scale", () => {
  const scale = scaleOf(everySecond(101));
  expect(scale.folds).toEqual([]);
  expect([0, 25, 100].map((at) => scale.at(at * second))).toEqual([0, 0.25, 1]);
});

test("a short run with a pause keeps an even scale, with round labels", () => {
  const scale = scaleOf([0, 2, 3, 7, 9, 24, 28, 60].map((at) => at * second));
  expect(scale.folds).toEqual([]);
  expect(scale.at(24 * second)).toBe(0.4);
  expect(scale.ticks).toEqual([0, 10, 20, 30, 40, 50].map((at) => at * second));
});

test("hours of quiet are folded, so that seconds of work stay readable", () => {
  const scale = scaleOf([...everySecond(101), 5 * hour]);
  expect(scale.folds).toEqual([{ from: 100 * second, to: 5 * hour }]);
  expect(scale.at(100 * second)).toBeCloseTo(0.95);
  expect(scale.at(5 * hour)).toBe(1);
});

test.each([[[]], [[5]], [[5, 5]], [[0, hour]], [[0, 1, hour]], [[0, 1, 2, hour]], [[hour, 3, 0, 1, 2]]])(
  "the moments %j stay in order and within the width",
  (moments) => {
    const shares = moments.toSorted((a, b) => a - b).map(scaleOf(moments).at);
    expect(shares).toEqual(shares.toSorted((a, b) => a - b));
    expect(shares.every((share) => share >= 0 && share <= 1)).toBe(true);
  },
);

test("a step that names no attempt joins the last to begin, even after a late step of an earlier one", () => {
  const steps = [undefined, "a", "b", "a", undefined].map((attemptId, at) => ({ attemptId, at }));
  expect(byAttempt(steps).map(({ id, steps: own }) => [id, own.map(({ at }) => at)])).toEqual([
    ["a", [0, 1, 3]],
    ["b", [2, 4]],
  ]);
});

test("each leaf has a row, and each parent is centred on its children", () => {
  const leaf = { children: [] };
  const placed = layOut({ children: [{ children: [leaf, leaf] }, leaf] }, () => 1);
  expect(placed.map(({ left, row }) => [left, row])).toEqual([
    [0, 1.25],
    [1, 0.5],
    [2, 0],
    [2, 1],
    [1, 2],
  ]);
});
