import { commandOn } from "../api/command";
import { Available, type FragmentOf, graphql, More, Refusal } from "../api/graphql";
import { number, sentence, words } from "../format";
import { RowActions } from "../ui/actions";
import { Ref } from "../ui/refs";
import { State } from "../ui/state";
import type { Column } from "../ui/table";
import { Copyable, Facts, Nothing, Stacked } from "../ui/text";
import { Ago, Elapsed, When } from "../ui/time";

export const LeaseRow = graphql(`
  fragment LeaseRow on CapacityLease {
    id state holderKind holderId poolId cpu memoryGb grantedAt releasedAt priority borrowed
    project { id }
    run { id }
  }
`);
export type Lease = FragmentOf<typeof LeaseRow>;

export const LeasePage = graphql(
  `fragment LeasePage on CapacityLeaseConnection { nodes { ...LeaseRow } pageInfo { ...More } }`,
  [LeaseRow, More],
);

export const LeaseDetail = graphql(
  `fragment LeaseDetail on CapacityLease {
    ...LeaseRow
    requestedAt requestedBy expiresAt endReason fencingToken queuePosition
    attempt { id }
    preemptible preemptAt preemptedBy { id holderId } preempts { id holderId }
    wait { deadline preemption blockers { message } }
    availableActions { ...Available }
  }`,
  [LeaseRow, Available],
);

export const QueuePage = graphql(
  `fragment QueuePage on LeaseWaitConnection {
    nodes { position since preemption blockers { scope message } lease { ...LeaseRow availableActions { ...Available } } }
    pageInfo { ...More }
  }`,
  [LeaseRow, Available, More],
);
type Wait = FragmentOf<typeof QueuePage>["nodes"][number];

export const leaseStates = ["PENDING", "GRANTED", "RELEASED", "EXPIRED", "DENIED", "REVOKED", "CANCELLED"] as const;

const Cancel = graphql(
  `mutation LeaseCancel($id: ID!, $reason: String) {
    result: leaseCancel(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Revoke = graphql(
  `mutation LeaseRevoke($id: ID!, $reason: String) {
    result: leaseRevoke(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

export function leaseActions(lease: Lease & Pick<FragmentOf<typeof LeaseDetail>, "availableActions">) {
  const withdraw = commandOn(lease.id, Cancel, {
    label: "Withdraw",
    effect: "The request leaves the queue. Its holder must ask again.",
    done: "Request withdrawn",
    emphasis: "danger",
  });
  const revoke = commandOn(lease.id, Revoke, {
    label: "Revoke",
    effect: "The holder loses the lease at once, and whoever waits can take its room.",
    done: "Lease revoked",
    emphasis: "danger",
  });
  return {
    available: lease.availableActions,
    commands: [lease.state === "PENDING" ? withdraw : revoke],
    subject: `the lease of ${lease.holderId}`,
    review: <Facts of={{ Project: lease.project?.id, Pool: lease.poolId, Size: size(lease) }} />,
  };
}

export function size({ cpu, memoryGb }: { cpu: string; memoryGb: string }): string {
  return `${number(cpu)} CPU · ${number(memoryGb)} GB`;
}

function Holder({ lease, below }: { lease: Lease; below: string }) {
  const notes = [below, lease.priority && `priority ${lease.priority}`, lease.borrowed && "borrowed"];
  return (
    <Stacked below={notes.filter(Boolean).join(" · ")}>
      <Ref kind="lease" id={lease.id}>
        {lease.holderId}
      </Ref>
    </Stacked>
  );
}

export const leaseColumns: Column<Lease>[] = [
  { header: "Holder", cell: (lease) => <Holder lease={lease} below={`${words(lease.holderKind)} · ${size(lease)}`} /> },
  { header: "State", cell: (lease) => <State of={lease.state} /> },
  { header: "Project", cell: (lease) => <Ref kind="project" id={lease.project?.id} /> },
  { header: "Run", cell: (lease) => <Ref kind="run" id={lease.run?.id} focus={lease.id} /> },
  { header: "Pool", cell: (lease) => <Ref kind="workerPool" id={lease.poolId} /> },
  { header: "Granted", kind: "figure", cell: (lease) => <Ago at={lease.grantedAt} /> },
  { header: "Held for", kind: "figure", cell: (lease) => <Elapsed from={lease.grantedAt} to={lease.releasedAt} /> },
];

export const queueKey = ({ lease, since }: Wait): string => lease?.id ?? since;

export const queueColumns: Column<Wait>[] = [
  {
    header: "Holder",
    cell: ({ lease, position }) =>
      lease && (
        <Holder
          lease={lease}
          below={`${position ? `No. ${position}` : "Waits"} for ${lease.poolId} · ${size(lease)}`}
        />
      ),
  },
  { header: "Held back by", kind: "prose", cell: (wait) => <Blockers of={wait} /> },
  { header: "Project", cell: ({ lease }) => <Ref kind="project" id={lease?.project?.id} /> },
  { header: "Waited", kind: "figure", cell: ({ since }) => <Elapsed from={since} /> },
  { header: "Actions", kind: "actions", cell: ({ lease }) => lease && <RowActions {...leaseActions(lease)} /> },
];

function Blockers({ of }: { of: { blockers: readonly { message: string }[] | null; preemption: string | null } }) {
  const messages = [...(of.blockers ?? []).map(({ message }) => message), ...(of.preemption ? [of.preemption] : [])];
  return messages.length > 0 ? messages.map((message) => <p key={message}>{sentence(message)}</p>) : <Nothing />;
}

function Other({ id, holderId }: { id: string; holderId: string }) {
  return (
    <p>
      <Ref kind="lease" id={id}>
        {holderId}
      </Ref>
    </p>
  );
}

export function LeaseFacts({ lease }: { lease: FragmentOf<typeof LeaseDetail> }) {
  return (
    <Facts
      of={{
        "Held back by": lease.wait && <Blockers of={lease.wait} />,
        "Place in queue": lease.queuePosition,
        "Gives up": lease.wait && <When at={lease.wait.deadline} />,
        "Takes the place of": lease.preempts?.length
          ? lease.preempts.map((other) => <Other key={other.id} {...other} />)
          : null,
        "Gives way to": lease.preemptedBy && <Other {...lease.preemptedBy} />,
        "Gives way at": lease.state === "GRANTED" && lease.preemptAt && <When at={lease.preemptAt} />,
        "Ended because": lease.endReason && sentence(lease.endReason),
        Holder: `${lease.holderId} (${words(lease.holderKind).toLowerCase()})`,
        Pool: <Ref kind="workerPool" id={lease.poolId} />,
        Size: size(lease),
        Priority: lease.priority !== null && `${lease.priority}${lease.preemptible ? ", preemptible" : ""}`,
        Borrowed: lease.borrowed && "Its project is over its quota by this run",
        Project: <Ref kind="project" id={lease.project?.id} />,
        "Requested by": lease.requestedBy,
        Requested: lease.requestedAt && <When at={lease.requestedAt} />,
        Granted: lease.grantedAt && <When at={lease.grantedAt} />,
        Expires: lease.state === "GRANTED" && <When at={lease.expiresAt} />,
        Ended: lease.releasedAt && <When at={lease.releasedAt} />,
        "Fencing token": lease.fencingToken && <code>{lease.fencingToken}</code>,
        Id: <Copyable text={lease.id} />,
      }}
    />
  );
}
