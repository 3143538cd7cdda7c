import { useParams } from "@tanstack/react-router";
import { graphql } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { Actions } from "../ui/actions";
import { useAddress } from "../ui/address";
import { History, HistoryPage } from "../ui/history";
import { Absent, Page, Split } from "../ui/page";
import { Panel } from "../ui/panel";
import { RunButton } from "../ui/refs";
import { KeptFor } from "../ui/retention";
import { State } from "../ui/state";
import { LeaseDetail, LeaseFacts, leaseActions } from "./lease";
import { leases } from "./section";

const Query = graphql(
  `query Lease($id: ID!, $history: String) {
    lease(id: $id) { ...LeaseDetail history(first: 20, after: $history) { ...HistoryPage } }
  }`,
  [LeaseDetail, HistoryPage],
);

export default function LeasePage() {
  const { id } = useParams({ from: "/capacity/leases/$id" });
  const answer = useRead(Query, { id, history: useAddress().params.history });
  const lease = answer.data?.lease;
  if (!lease) {
    return (
      <Absent noun="Lease" parent={leases} part={part(answer, "lease")} asked={[answer]}>
        <KeptFor period="leaseDays" />
      </Absent>
    );
  }
  const actions = (
    <>
      <Actions {...leaseActions(lease)} />
      <RunButton run={lease.run} focus={lease.id} />
    </>
  );
  return (
    <Page
      title={lease.holderId}
      parent={leases}
      badge={<State of={lease.state} pill />}
      actions={actions}
      asked={[answer]}
    >
      <Split aside={<History part={part(answer, "lease", "history")} />}>
        <Panel title="Lease" padded>
          <LeaseFacts lease={lease} />
        </Panel>
      </Split>
    </Page>
  );
}
