import { Link, linkOptions } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { isGuid, shortId } from "../format";
import { Icon } from "./icon";
import { Nothing } from "./text";

const pages = {
  run: "/runs/$id",
  rollout: "/rollouts/$id",
  lease: "/capacity/leases/$id",
  workerPool: "/capacity/pools/$id",
  computePool: "/compute/pools/$id",
  placement: "/compute/placements/$id",
  call: "/tools/calls/$id",
  proposal: "/changes/proposals/$id",
  pipelineRun: "/changes/pipelines/$id",
  channel: "/notifications/$id",
  project: "/projects/$id",
  release: "/releases/$id",
} as const;

/** An object that has a page. */
export type Target =
  | { kind: keyof typeof pages; id: string /** The step to open on a run's timeline. */; focus?: string }
  | { kind: "tool"; id: string; version: string }
  | { kind: "heldTool"; id: string }
  | { kind: "openSandbox"; id: string };

export function pageOf(target: Target) {
  if (target.kind === "heldTool") return linkOptions({ to: "/tools/held" });
  if (target.kind === "openSandbox") return linkOptions({ to: "/tools/sandboxes", search: { only: "LEFT_OPEN" } });
  if (target.kind === "tool") {
    return linkOptions({ to: "/tools/versions/$id/$version", params: { id: target.id, version: target.version } });
  }
  return linkOptions({ to: pages[target.kind], params: { id: target.id }, search: { focus: target.focus } });
}

interface Props {
  kind: keyof typeof pages;
  id: string | null | undefined;
  focus?: string;
  children?: ReactNode;
}

/** A link to an object's page, which by default shows its id. */
export function Ref({ kind, id, focus, children }: Props) {
  if (!id) return <Nothing />;
  return (
    <Link {...pageOf({ kind, id, focus })} title={isGuid(id) ? id : undefined}>
      {children ?? (isGuid(id) ? <code>{shortId(id)}</code> : id)}
    </Link>
  );
}

export function ToolRef({ toolId, version }: { toolId: string; version: string }) {
  return (
    <Link {...pageOf({ kind: "tool", id: toolId, version })}>
      {toolId} <span className="muted">{version}</span>
    </Link>
  );
}

/** The way from an object's page to its place on its run's timeline. */
export function RunButton({ run, focus }: { run: { id: string } | null; focus: string }) {
  if (!run) return null;
  return (
    <Link className="button" {...pageOf({ kind: "run", id: run.id, focus })}>
      <Icon name="run" />
      View run
    </Link>
  );
}
