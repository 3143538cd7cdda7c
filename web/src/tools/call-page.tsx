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
import { Notice, State } from "../ui/state";
import { CallDetail, CallFacts, callActions } from "./call";
import { calls } from "./section";

const Query = graphql(
  `query Call($id: ID!, $history: String) {
    invocation(id: $id) { ...CallDetail history(first: 20, after: $history) { ...HistoryPage } }
  }`,
  [CallDetail, HistoryPage],
);

export default function CallPage() {
  const { id } = useParams({ from: "/tools/calls/$id" });
  const answer = useRead(Query, { id, history: useAddress().params.history });
  const call = answer.data?.invocation;
  if (!call) {
    return (
      <Absent noun="Call" parent={calls} part={part(answer, "invocation")} asked={[answer]}>
        <KeptFor period="invocationYears" />
      </Absent>
    );
  }
  const actions = (
    <>
      <Actions {...callActions(call, "all")} />
      <RunButton run={call.run} focus={call.id} />
    </>
  );
  return (
    <Page title={call.toolId} parent={calls} badge={<State of={call.state} pill />} actions={actions} asked={[answer]}>
      {call.state === "INDETERMINATE" && (
        <Notice tone="warning" title="This write may or may not have happened">
          It timed out or lost its answer, and is never retried by itself. Check the other system, then reconcile it.
        </Notice>
      )}
      <Split aside={<History part={part(answer, "invocation", "history")} />}>
        <Panel title="Call" padded>
          <CallFacts call={call} />
        </Panel>
      </Split>
    </Page>
  );
}
