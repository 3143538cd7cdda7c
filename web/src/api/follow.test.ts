import type { FormattedExecutionResult, Sink } from "graphql-ws";
import { beforeEach, expect, test, vi } from "vitest";
import { follow, type StreamState } from "./follow";

beforeEach(() => {
  vi.useFakeTimers();
  return () => vi.useRealTimers();
});

type Receiver = Sink<FormattedExecutionResult<unknown, unknown>>;

function following() {
  const attempts: { after: unknown; sink: Receiver }[] = [];
  const probes: Receiver[] = [];
  const states: StreamState[] = [];
  let seen = 0;
  const stop = follow<{ sequence: number }>(
    {
      subscribe({ variables }, sink) {
        if (variables) attempts.push({ after: variables.after, sink });
        else probes.push(sink);
        return () => sink.complete();
      },
    },
    {
      request: () => ({ query: "", variables: { after: seen } }),
      onData({ sequence }) {
        seen = sequence;
      },
      onState: (state) => states.push(state),
    },
  );
  return { attempts, probes, states, stop };
}

test("a lost stream resumes behind its last event, and a completed one ends", () => {
  const { attempts, states } = following();
  attempts[0]?.sink.next({ data: { sequence: 7 } });
  attempts[0]?.sink.error(new Error("closed"));
  vi.runAllTimers();
  attempts[1]?.sink.next({ data: { sequence: 8 } });
  attempts[1]?.sink.complete();
  vi.runAllTimers();
  expect(attempts.map(({ after }) => after)).toEqual([0, 7]);
  expect(states).toEqual(["live", "reconnecting", "live", "ended"]);
});

test("a stream that completes after nothing but an error is tried again", () => {
  const { attempts } = following();
  attempts[0]?.sink.next({ errors: [{ message: "subgraph rollouts did not answer" }] });
  attempts[0]?.sink.complete();
  vi.runAllTimers();
  expect(attempts).toHaveLength(2);
});

test("a silent stream is live once the socket answers, unless it fails", () => {
  const { attempts, probes, states } = following();
  probes[0]?.next({ data: {} });
  attempts[0]?.sink.error(new Error("unavailable"));
  vi.runAllTimers();
  expect(states).toEqual(["reconnecting"]);
  probes[1]?.next({ data: {} });
  vi.runAllTimers();
  expect(states).toEqual(["reconnecting", "live"]);
});

test("no wait is longer than ten seconds, and stopping ends the retries", () => {
  const { attempts, stop } = following();
  for (let failures = 1; failures <= 10; failures++) {
    attempts.at(-1)?.sink.error(new Error("refused"));
    vi.advanceTimersByTime(10_000);
    expect(attempts).toHaveLength(failures + 1);
  }
  attempts.at(-1)?.sink.error(new Error("refused"));
  stop();
  expect(vi.getTimerCount()).toBe(0);
});
