import { graphql, More, type ResultOf } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { minute, number, whole } from "../format";
import { RoleAction, RowActions } from "../ui/actions";
import { useAddress } from "../ui/address";
import { History, HistoryPage } from "../ui/history";
import { Page } from "../ui/page";
import { Empty, Loaded, Panel } from "../ui/panel";
import { Ref } from "../ui/refs";
import { byId, type Column, PagedTable, Table } from "../ui/table";
import { Meter, Stacked } from "../ui/text";
import { Against, QuotaLimits, QuotaUse, quotaActions, saveQuota } from "./quota";
import { section } from "./section";
import { Usage, UsageReport } from "./usage";

const Quotas = graphql(
  `query Quotas($after: String, $history: String) {
    tenantQuota { id executionMinutesPerDay history(first: 10, after: $history) { ...HistoryPage } }
    quotas(first: 50, after: $after) { nodes { ...QuotaLimits usage { ...QuotaUse } } pageInfo { ...More } }
  }`,
  [QuotaLimits, QuotaUse, More, HistoryPage],
);

const Report = graphql(
  `query Usage {
    capacityReport { ...UsageReport projects { project { id } total { leases executionMinutes cpuMinutes } } }
  }`,
  [UsageReport],
);

const columns: Column<NonNullable<ResultOf<typeof Quotas>["quotas"]>["nodes"][number]>[] = [
  {
    header: "Applies to",
    cell: ({ project, source }) => (
      <Stacked below={source}>
        {project ? <Ref kind="project" id={project.id} /> : <strong>Whole tenant</strong>}
      </Stacked>
    ),
  },
  {
    header: "Runs",
    cell: ({ usage, concurrentRuns, borrowRuns }) => (
      <Stacked below={borrowRuns ? `Borrows ${usage?.runsOverQuota ?? "?"} of ${borrowRuns}` : null}>
        <Against used={usage?.runs} limit={concurrentRuns} />
      </Stacked>
    ),
  },
  { header: "Sandboxes", cell: (quota) => <Against used={quota.usage?.sandboxes} limit={quota.concurrentSandboxes} /> },
  {
    header: "Minutes used or reserved today",
    cell: (quota) => <Against used={quota.usage?.executionMinutesToday} limit={quota.executionMinutesPerDay} />,
  },
  {
    header: "An attempt",
    cell: (quota) => `${quota.cpuPerAttempt ?? "Any"} CPU · ${quota.memoryGbPerAttempt ?? "any"} GB`,
  },
  { header: "Actions", kind: "actions", cell: (quota) => <RowActions {...quotaActions(quota)} /> },
];

export default function QuotasPage() {
  const { after, history } = useAddress().params;
  const quotas = useRead(Quotas, { after, history });
  const usage = useRead(Report, {}, { follows: false, everyMs: 5 * minute });
  const report = part(usage, "capacityReport");
  const empty = <Empty title="No quotas">Only the size of each pool limits what can run.</Empty>;
  return (
    <Page {...section} actions={<RoleAction needs="ADMIN" command={saveQuota(null)} />} asked={[quotas, usage]}>
      <Panel title="Quotas" note="A lease must fit its project's and the tenant's">
        <PagedTable part={part(quotas, "quotas")} columns={columns} keyOf={byId} empty={empty} />
      </Panel>
      <Panel title="Usage" note="The last 30 days, in UTC">
        <Usage report={report} limit={quotas.data?.tenantQuota?.executionMinutesPerDay} />
      </Panel>
      <Panel title="By project" note="The same days">
        <Loaded part={report}>{(found) => <Projects report={found} />}</Loaded>
      </Panel>
      {quotas.data?.tenantQuota && (
        <History title="History of the tenant's quota" part={part(quotas, "tenantQuota", "history")} />
      )}
    </Page>
  );
}

function Projects({ report }: { report: NonNullable<ResultOf<typeof Report>["capacityReport"]> }) {
  if (report.projects.length === 0) return <Empty title="No project has used anything" />;
  const share = (minutes: string) => Number(minutes) / Number(report.total.cpuMinutes) || 0;
  return (
    <Table
      rows={report.projects.toSorted((a, b) => Number(b.total.cpuMinutes) - Number(a.total.cpuMinutes))}
      keyOf={({ project }) => project.id}
      columns={[
        { header: "Project", cell: ({ project }) => <Ref kind="project" id={project.id} /> },
        { header: "Share of CPU", cell: ({ total }) => <Meter tone="busy" share={share(total.cpuMinutes)} /> },
        { header: "Leases", kind: "figure", cell: ({ total }) => number(total.leases) },
        { header: "Minutes", kind: "figure", cell: ({ total }) => whole(total.executionMinutes) },
        { header: "CPU minutes", kind: "figure", cell: ({ total }) => whole(total.cpuMinutes) },
      ]}
    />
  );
}
