// JSON.parse rounds a number of many digits, and an approver must see the real one. So such a number
// arrives as a string that begins with this mark, which no stored text can know.
const mark = `#${crypto.getRandomValues(new Uint32Array(2)).join("")}:`;

const stringOrNumber = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.]*(?:[eE][+-]?\d+)?/g;

function significant(token: string): string {
  return token.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");
}

/** JSON text in which no number would be rounded. */
export function keepDigits(json: string): string {
  return json.replace(stringOrNumber, (token) =>
    token.startsWith('"') || significant(token) === significant(String(Number(token))) ? token : `"${mark}${token}"`,
  );
}

/** A value as JSON, with every digit that it came with. */
export function jsonText(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(new RegExp(`"${mark}([^"]*)"`, "g"), "$1");
}

/** Applies keepDigits to a response as it arrives. No string or number of JSON goes across a line. */
export function keepingDigits(): TransformStream<string, string> {
  let rest = "";
  return new TransformStream({
    transform(chunk, out) {
      const text = rest + chunk;
      const line = text.lastIndexOf("\n") + 1;
      // The boundary behind a deferred part must not wait for the end of its line.
      const end = text.startsWith("--", line) ? text.length : line;
      out.enqueue(keepDigits(text.slice(0, end)));
      rest = text.slice(end);
    },
    flush: (out) => out.enqueue(keepDigits(rest)),
  });
}
