import { type CSSProperties, useEffect, useRef } from "react";
import { clock, count, duration, moment, shortId } from "../format";
import { Effect } from "../tools/call";
import { Icon } from "../ui/icon";
import { State, toneOf } from "../ui/state";
import { Inspector } from "./inspector";
import type { Scale } from "./scale";
import { type Attempt, flatten, type Step, stepIcons } from "./steps";

interface Props {
  attempts: readonly Attempt[];
  scale: Scale;
  now: number;
  /** The id of the step that is open, or of an attempt. */
  focus: string | undefined;
  onFocus(id: string | undefined): void;
}

function stretch(scale: Scale, from: number, to: number): CSSProperties {
  return { left: `${100 * scale.at(from)}%`, width: `${100 * Math.max(0, scale.at(to) - scale.at(from))}%` };
}

export function Timeline({ attempts, ...shared }: Props) {
  const { scale, focus } = shared;
  const timeline = useRef<HTMLDivElement>(null);
  // The step may come with a later part of the answer.
  const found = attempts.some(({ id, steps }) => id === focus || flatten(steps).some((step) => step.id === focus));
  useEffect(() => {
    if (focus && found) timeline.current?.querySelector("[data-focus=true]")?.scrollIntoView({ block: "nearest" });
  }, [focus, found]);

  return (
    <div className="timeline" ref={timeline}>
      <div className="timeline-row timeline-axis" aria-hidden="true">
        <span>Step</span>
        <span>State</span>
        <span className="track">
          {scale.folds.map(({ from, to }) => (
            <span key={from} className="fold" style={stretch(scale, from, to)} title={duration(to - from)} />
          ))}
          {scale.ticks.map((time) => (
            <span key={time} className="tick" style={{ left: stretch(scale, time, time).left }} title={moment(time)}>
              {time === scale.start ? clock(time) : `+${duration(time - scale.start)}`}
            </span>
          ))}
        </span>
        <span className="timeline-took">Took</span>
      </div>
      <div className="timeline-body">
        <div className="timeline-row timeline-grid" aria-hidden="true">
          <span className="track">
            {scale.ticks.map((time) => (
              <span key={time} className="tick" style={{ left: stretch(scale, time, time).left }} />
            ))}
          </span>
        </div>
        {attempts.map((attempt, at) => (
          <div key={attempt.id ?? ""}>
            <AttemptHead attempt={attempt} number={at + 1} focused={focus !== undefined && focus === attempt.id} />
            <ol>
              {flatten(attempt.steps).map((step) => (
                <Row key={step.id} step={step} {...shared} />
              ))}
            </ol>
          </div>
        ))}
      </div>
      <p className="legend">
        <span>
          <span className="bar waits" data-tone="quiet" /> Waiting for room or approval
        </span>
        <span>
          <span className="bar" data-tone="quiet" data-open /> Not over yet
        </span>
        {scale.folds.length > 0 && (
          <span>
            <span className="fold" /> A long stretch, drawn shorter
          </span>
        )}
      </p>
    </div>
  );
}

function AttemptHead({ attempt, number, focused }: { attempt: Attempt; number: number; focused: boolean }) {
  const lost = attempt.steps.find(
    ({ kind, state }) => kind === "lease" && (state === "EXPIRED" || state === "REVOKED"),
  );
  const calls = attempt.steps.filter(({ kind }) => kind === "call").length;
  return (
    <div className="attempt" data-focus={focused}>
      <h3>{attempt.id ? `Attempt ${number}` : "No attempt named"}</h3>
      <small className="dotted">
        {attempt.id && <code title={attempt.id}>{shortId(attempt.id)}</code>}
        {calls > 0 && <span>{count(calls, "call")}</span>}
        {lost && <span>{lost.state === "EXPIRED" ? "a lease expired" : "a lease was revoked"}</span>}
      </small>
    </div>
  );
}

function Row({ step, scale, now, focus, onFocus }: Omit<Props, "attempts"> & { step: Step }) {
  const open = step.id === focus;
  const timed = !Number.isNaN(step.start);
  const end = step.end ?? Math.max(now, step.start);
  const begun = step.begun ?? end;
  const tone = toneOf(step.state);
  return (
    <li data-focus={open} data-kind={step.kind}>
      <button
        type="button"
        className="timeline-row"
        aria-expanded={open}
        onClick={() => onFocus(open ? undefined : step.id)}
      >
        <span className="step-name" title={`${step.title} ${step.detail}`}>
          <Icon name={stepIcons[step.kind]} />
          <span>
            {step.title}{" "}
            {step.kind === "call" && step.of.effectiveClass === "DESTRUCTIVE" && <Effect of="DESTRUCTIVE" />}{" "}
            <small>{step.detail}</small>
          </span>
        </span>
        <State of={step.state} />
        <span className="track" data-tone={tone} title={timed ? moment(step.start) : undefined}>
          {timed && begun > step.start && <span className="bar waits" style={stretch(scale, step.start, begun)} />}
          {timed && (step.begun !== null || end === step.start) && (
            <span
              className="bar"
              data-instant={end === step.start}
              data-open={step.end === null}
              style={stretch(scale, begun, end)}
            />
          )}
        </span>
        <span className="timeline-took figure">{timed && end > begun && duration(end - begun)}</span>
      </button>
      {open && <Inspector step={step} />}
    </li>
  );
}
