import { commandOn } from "../api/command";
import { Available, type FragmentOf, graphql, More, Refusal } from "../api/graphql";
import { words } from "../format";
import { RowActions } from "../ui/actions";
import { Ref } from "../ui/refs";
import { State, Status } from "../ui/state";
import type { Column } from "../ui/table";
import { Facts, Stacked } from "../ui/text";
import { Ago, When } from "../ui/time";

export const SandboxPage = graphql(
  `fragment SandboxPage on SandboxLeaseConnection {
    nodes {
      id kind poolId invocationId workspaceRef overdue credentialExpiry leasedAt releasedAt
      invocation { id toolId state run { id } }
      availableActions { ...Available }
    }
    pageInfo { ...More }
  }`,
  [Available, More],
);
type Sandbox = FragmentOf<typeof SandboxPage>["nodes"][number];

const Release = graphql(
  `mutation SandboxLeaseRelease($id: ID!, $reason: String) {
    result: sandboxLeaseRelease(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

export function sandboxActions(sandbox: Sandbox) {
  const release = commandOn(sandbox.id, Release, {
    label: "Release",
    effect: "Records that the sandbox is gone. Tear it down first: rungraph does not.",
    done: "Sandbox released",
  });
  return {
    available: sandbox.availableActions,
    commands: sandbox.releasedAt ? [] : [release],
    subject: `the sandbox of ${sandbox.invocation?.toolId ?? "a call that is gone"}`,
    review: (
      <Facts of={{ Pool: sandbox.poolId, Workspace: sandbox.workspaceRef, Opened: <When at={sandbox.leasedAt} /> }} />
    ),
  };
}

export const sandboxColumns: Column<Sandbox>[] = [
  {
    header: "Call",
    cell: ({ invocation, invocationId, kind }) => (
      <Stacked below={words(kind)}>
        <Ref kind="call" id={invocationId}>
          {invocation?.toolId}
        </Ref>
      </Stacked>
    ),
  },
  {
    header: "State",
    cell: ({ overdue, releasedAt }) =>
      overdue ? <Status tone="warning">Left open</Status> : <State of={releasedAt ? "RELEASED" : "OPEN"} />,
  },
  { header: "Pool", cell: ({ poolId }) => <Ref kind="workerPool" id={poolId} /> },
  { header: "Run", cell: ({ invocation }) => <Ref kind="run" id={invocation?.run?.id} focus={invocation?.id} /> },
  { header: "Opened", kind: "figure", cell: ({ leasedAt }) => <Ago at={leasedAt} /> },
  { header: "Credentials end", kind: "figure", cell: ({ credentialExpiry }) => <Ago at={credentialExpiry} /> },
  { header: "Actions", kind: "actions", cell: (sandbox) => <RowActions {...sandboxActions(sandbox)} /> },
];
