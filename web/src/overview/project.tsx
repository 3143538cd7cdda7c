import { Link, useParams } from "@tanstack/react-router";
import { graphql, type ResultOf } from "../api/graphql";
import { mapPart, part } from "../api/part";
import { useRead } from "../api/read";
import { LeasePage, leaseColumns, QueuePage } from "../capacity/lease";
import { Queue } from "../capacity/queue";
import { Against, QuotaLimits, QuotaUse, quotaActions, saveQuota } from "../capacity/quota";
import { Usage, UsageReport } from "../capacity/usage";
import { ProposalPage, proposalColumns } from "../changes/proposal";
import { minute } from "../format";
import { CallPage, callColumns } from "../tools/call";
import { RoleAction, RowActions } from "../ui/actions";
import { useAddress } from "../ui/address";
import { History, HistoryPage } from "../ui/history";
import { Page } from "../ui/page";
import { Empty, Loaded, Panel } from "../ui/panel";
import { NoRows } from "../ui/retention";
import { byId, PagedTable, without } from "../ui/table";
import { Facts } from "../ui/text";
import { hasRows } from "./lookup";
import { Unknown } from "./unknown";

const Query = graphql(
  `query Project($id: ID!, $queue: String, $held: String, $calls: String, $proposals: String, $history: String) {
    leaseQueue(filter: { projectId: $id }, first: 10, after: $queue) { ...QueuePage }
    project(id: $id) {
      quota { ...QuotaLimits history(first: 5, after: $history) { ...HistoryPage } }
      known: leases(first: 1) { nodes { id } }
      pipelineRuns(first: 1) { nodes { id } }
      quotaUsage { ...QuotaUse }
      leases(filter: { states: [GRANTED] }, first: 10, after: $held) { ...LeasePage }
      invocations(first: 10, after: $calls) { ...CallPage }
      proposals(first: 10, after: $proposals) { ...ProposalPage }
    }
  }`,
  [QueuePage, QuotaLimits, QuotaUse, LeasePage, CallPage, ProposalPage, HistoryPage],
);

const Report = graphql(`query ProjectUsage($id: ID!) { project(id: $id) { capacityReport { ...UsageReport } } }`, [
  UsageReport,
]);

const noHistory = { nodes: [], pageInfo: { hasNextPage: false, endCursor: null } };

export default function ProjectPage() {
  const { id } = useParams({ from: "/projects/$id" });
  const { queue, held, calls, proposals, history } = useAddress().params;
  const answer = useRead(Query, { id, queue, held, calls, proposals, history });
  const report = useRead(Report, { id }, { follows: false, everyMs: 5 * minute });
  const quota = answer.data?.project?.quota ?? null;
  const usage = part(answer, "project", "quotaUsage");

  const setQuota = <RoleAction needs="ADMIN" command={saveQuota(null, id)} plain />;
  const quotaTools = (
    <>
      <Link to="/capacity/quotas">The tenant's applies too</Link>
      {quota ? <RowActions {...quotaActions(quota)} /> : usage.value && setQuota}
    </>
  );
  const runs = (
    <Link className="button" to="/runs" search={{ project: id }}>
      View runs
    </Link>
  );
  return (
    <Page title={id} summary="Project" actions={runs} asked={[answer, report]}>
      {answer.data && !answer.error && !quota && !hasRows(answer.data.project) && (
        <Unknown noun="project" runs={{ projectId: id }} />
      )}
      <Panel title="Quota" tools={quotaTools} padded>
        <Loaded part={usage}>{(used) => <Limits quota={quota} used={used} />}</Loaded>
      </Panel>
      {quota && (
        <History
          title="History of its quota"
          part={mapPart(part(answer, "project", "quota"), ({ history }) => history ?? noHistory)}
        />
      )}
      <Queue part={part(answer, "leaseQueue")} />
      <Panel title="Leases held">
        <PagedTable
          part={part(answer, "project", "leases")}
          cursor="held"
          columns={without(leaseColumns, "Project", "State")}
          keyOf={byId}
          empty={<Empty title="Nothing of it runs now" />}
        />
      </Panel>
      <Panel title="Usage" note="The last 30 days, in UTC">
        <Usage report={part(report, "project", "capacityReport")} limit={quota?.executionMinutesPerDay} />
      </Panel>
      <Panel title="Proposals">
        <PagedTable
          part={part(answer, "project", "proposals")}
          cursor="proposals"
          columns={proposalColumns}
          keyOf={byId}
          empty={<NoRows noun="proposals" period="proposalYears" />}
        />
      </Panel>
      <Panel title="Tool calls">
        <PagedTable
          part={part(answer, "project", "invocations")}
          cursor="calls"
          columns={without(callColumns, "Project")}
          keyOf={byId}
          empty={<NoRows noun="calls" period="invocationYears" />}
        />
      </Panel>
    </Page>
  );
}

type Project = NonNullable<ResultOf<typeof Query>["project"]>;

function Limits({ quota, used }: { quota: Project["quota"]; used: NonNullable<Project["quotaUsage"]> }) {
  return (
    <Facts
      across
      of={{
        Runs: <Against used={used.runs} limit={quota?.concurrentRuns} />,
        Sandboxes: <Against used={used.sandboxes} limit={quota?.concurrentSandboxes} />,
        "Minutes used or reserved today": (
          <Against used={used.executionMinutesToday} limit={quota?.executionMinutesPerDay} />
        ),
        "CPU an attempt": quota?.cpuPerAttempt,
        "GB an attempt": quota?.memoryGbPerAttempt,
      }}
    />
  );
}
