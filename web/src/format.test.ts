import { expect, test } from "vitest";
import {
  day,
  deed,
  duration,
  exact,
  hour,
  minute,
  number,
  plain,
  reading,
  relative,
  second,
  sentence,
  shortId,
  webAddress,
  words,
} from "./format";

test.each([
  [-5, "0s"],
  [420, "420ms"],
  [59.9 * second, "59s"],
  [minute, "1m"],
  [3 * minute + 20 * second, "3m 20s"],
  [day - 1, "23h 59m"],
  [2 * day + 3 * hour + minute, "2d 3h"],
])("%i ms last %s", (ms, text) => expect(duration(ms)).toBe(text));

test.each([
  [-second, "just now"],
  [-90 * minute, "1h ago"],
  [4 * day, "in 4d"],
])("%i ms from now is %s", (ms, text) => expect(relative(ms, 0)).toBe(text));

test.each([
  ["AWAITING_APPROVAL", "Awaiting approval"],
  ["leaseRenew", "Lease renew"],
  ["GITHUB", "GitHub"],
  ["constructor", "Constructor"],
])("%s reads as %s", (name, text) => expect(words(name)).toBe(text));

test("a message gets a capital, but a name does not", () => {
  expect(["waiting for 2", "error-rate is 1"].map(sentence)).toEqual(["Waiting for 2", "error-rate is 1"]);
});

test("a small threshold is not rounded to nothing", () => {
  expect([0.00025, 1234.567, "0"].map(number)).toEqual(["0.00025", "1,234.57", "0"]);
});

test("only a GUID is shortened, and to its end", () => {
  expect(["0198c0de-0000-7000-8000-0123456789ab", "coding-agent@2.5.1"].map(shortId)).toEqual([
    "456789ab",
    "coding-agent@2.5.1",
  ]);
});

test.each([
  "javascript:alert(1)",
  " JavaScript:alert(1)//https://a.example",
  "data:text/html,x",
  "//a.example",
  "s3://a/b",
  "https://",
  "http://[",
])("%s is no web address", (reference) => expect(webAddress(reference)).toBeUndefined());

test("an https reference is a web address", () => {
  expect(webAddress("HTTPS://example.com/a?b#c")).toBe("HTTPS://example.com/a?b#c");
});

test.each([
  ["toolRegister", "Tool registered"],
  ["workerPoolResize", "Worker pool resized"],
  ["workerPoolUpsert", "Worker pool saved"],
  ["toolImportMcp", "Tool imported from MCP"],
  ["quotaSet", "Quota set"],
  ["workflow_run.completed", "Workflow run completed"],
])("the action %s reads %s", (action, text) => expect(deed(action)).toBe(text));

test("a limit keeps its digits, and a reading enough of them to lie on its side of one", () => {
  expect([99.999, 0.9995, 1.004].map(exact)).toEqual(["99.999", "0.9995", "1.004"]);
  expect([99.896, 99.89999999, 1 / 3].map((value) => reading(value, 99.9))).toEqual([
    "99.896",
    "99.89999999",
    "0.333333",
  ]);
});

test.each([
  ["rolloutRollBack needs the role operator", "This needs the role operator"],
  ["no progress for 10m0s, 1h0m0s or 1h30m0s", "No progress for 10m, 1h or 1h30m"],
  ['it is ROLLING_BACK, and "myPool" is above maxSize', 'It is rolling back, and "myPool" is above max size'],
  ["arn:aws:ec2 is gone", "arn:aws:ec2 is gone"],
])("%s is put as %s", (message, text) => expect(plain(message)).toBe(text));
