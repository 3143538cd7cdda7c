import { expect, test } from "vitest";
import { jsonText, keepDigits, keepingDigits } from "./digits";

test.each(["1234567890123456.78", "-9007199254740993", "1e999", "0.1", "100", '"1234567890123456.78"', '["a\\"1",2]'])(
  "%s is shown as it came",
  (json) => expect(jsonText(JSON.parse(keepDigits(json)))).toBe(json),
);

test("a number that fits stays a number, also when it arrives in pieces", async () => {
  const pieces = new ReadableStream<string>({
    start(out) {
      for (const piece of '{"a":0.12345678901234566,"b":12345678901234567891}') out.enqueue(piece);
      out.close();
    },
  });
  const body = pieces.pipeThrough(keepingDigits()).pipeThrough(new TextEncoderStream());
  const { a, b } = await new Response(body).json();
  expect([a, jsonText(b)]).toEqual([0.12345678901234566, "12345678901234567891"]);
});
