import { graphql } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { membersIn, useAddress } from "../ui/address";
import { Choices, During, Filters, Match } from "../ui/filters";
import { Page } from "../ui/page";
import { NoRows } from "../ui/retention";
import { byId, PagedTable } from "../ui/table";
import { CallPage, callColumns, effectClasses } from "./call";
import { section } from "./section";

const Query = graphql(
  `query Calls($filter: InvocationFilter, $after: String) {
    invocations(filter: $filter, first: 50, after: $after) { ...CallPage }
  }`,
  [CallPage],
);

const states = [
  "AWAITING_APPROVAL",
  "AUTHORIZED",
  "RUNNING",
  "SUCCEEDED",
  "FAILED",
  "DENIED",
  "CANCELLED",
  "INDETERMINATE",
] as const;

export default function CallsPage() {
  const { params, during } = useAddress();
  const filter = {
    states: membersIn(params.state, states),
    effectiveClasses: membersIn(params.effect, effectClasses),
    toolId: params.tool,
    toolVersion: params.tool && params.version,
    projectId: params.project,
    runId: params.run,
    idempotencyKey: params.key,
    during,
  };
  const answer = useRead(Query, { filter, after: params.after });
  const empty = (
    <NoRows noun="calls" period="invocationYears">
      An agent asks with <code>invocationRequest</code> before it runs a tool.
    </NoRows>
  );
  return (
    <Page {...section} asked={[answer]}>
      <Filters>
        <Choices name="state" label="State" of={states} />
        <Choices name="effect" label="Effect" of={effectClasses} />
        <During />
        <Match name="tool" label="Tool id" />
        {params.tool && <Match name="version" label="Version" />}
        <Match name="project" label="Project" />
        <Match name="run" label="Run id" />
        <Match name="key" label="Idempotency key" />
      </Filters>
      <div className="panel">
        <PagedTable part={part(answer, "invocations")} columns={callColumns} keyOf={byId} empty={empty} />
      </div>
    </Page>
  );
}
