import { Available, graphql, More, type ResultOf } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { sentence, words } from "../format";
import { RoleAction, RowActions } from "../ui/actions";
import { membersIn, useAddress } from "../ui/address";
import { Choices, During, Filters, Match } from "../ui/filters";
import { Page } from "../ui/page";
import { Empty, Loaded, Panel } from "../ui/panel";
import { Ref } from "../ui/refs";
import { NoRows } from "../ui/retention";
import { State } from "../ui/state";
import { byId, type Column, PagedTable } from "../ui/table";
import { Copyable, Json, Nothing, Stacked } from "../ui/text";
import { Ago } from "../ui/time";
import { section } from "./section";
import { createEndpoint, endpointCommands, replayDelivery } from "./webhook";

const Query = graphql(
  `query Webhooks($endpoints: String, $filter: WebhookDeliveryFilter, $after: String) {
    webhookEndpoints(first: 20, after: $endpoints) {
      nodes {
        id name system path agentLogins refusedRequests lastRefusedAt
        project { id }
        deliveries(first: 1) { nodes { receivedAt } }
        availableActions { ...Available }
      }
      pageInfo { ...More }
    }
    webhookDeliveries(filter: $filter, first: 25, after: $after) {
      nodes {
        id event action outcome detail timesReceived receivedAt
        endpoint { name project { id } }
        proposal { id }
        pipelineRun { id }
        availableActions { ...Available }
      }
      pageInfo { ...More }
    }
  }`,
  [Available, More],
);
type Row<List extends keyof ResultOf<typeof Query>> = NonNullable<ResultOf<typeof Query>[List]>["nodes"][number];

const PayloadQuery = graphql(`
  query WebhookPayload($id: ID!) { webhookDelivery(id: $id) { payload } }
`);

const outcomes = ["APPLIED", "WAITING", "IGNORED", "REJECTED"] as const;

const endpointColumns: Column<Row<"webhookEndpoints">>[] = [
  {
    header: "Endpoint",
    cell: ({ name, system }) => <Stacked below={name && words(system)}>{name ?? words(system)}</Stacked>,
  },
  { header: "Project", cell: ({ project }) => <Ref kind="project" id={project?.id} /> },
  { header: "Address", kind: "prose", cell: ({ path }) => <Copyable text={location.origin + path} shown={path} /> },
  {
    header: "Wrong secret",
    kind: "figure",
    cell: ({ refusedRequests, lastRefusedAt }) =>
      refusedRequests > 0 ? <Stacked below={<Ago at={lastRefusedAt} />}>{refusedRequests}</Stacked> : <Nothing />,
  },
  { header: "Last delivery", kind: "figure", cell: ({ deliveries }) => <Ago at={deliveries?.nodes[0]?.receivedAt} /> },
  {
    header: "Actions",
    kind: "actions",
    cell: ({ id, name, path, agentLogins, availableActions }) => (
      <RowActions available={availableActions} commands={endpointCommands(id, agentLogins)} subject={name ?? path} />
    ),
  },
];

const deliveryColumns: Column<Row<"webhookDeliveries">>[] = [
  {
    header: "Event",
    cell: ({ event, action, endpoint }) => (
      <Stacked below={endpoint?.name ?? endpoint?.project?.id}>
        <code>{action ? `${event}.${action}` : event}</code>
      </Stacked>
    ),
  },
  {
    header: "Outcome",
    cell: ({ outcome, timesReceived }) => (
      <Stacked
        below={
          outcome === "WAITING" ? "Until a proposal has its branch" : timesReceived > 1 && `Sent ${timesReceived} times`
        }
      >
        <State of={outcome} />
      </Stacked>
    ),
  },
  { header: "About", kind: "prose", cell: (delivery) => <About {...delivery} /> },
  { header: "Received", kind: "figure", cell: ({ receivedAt }) => <Ago at={receivedAt} /> },
  {
    header: "Actions",
    kind: "actions",
    cell: ({ id, event, availableActions }) => (
      <RowActions
        available={availableActions}
        commands={[replayDelivery(id)]}
        subject={event}
        review={<Payload id={id} />}
      />
    ),
  },
];

export default function WebhooksPage() {
  const { params, during } = useAddress();
  const filter = { outcomes: membersIn(params.outcome, outcomes), externalId: params.delivery, during };
  const answer = useRead(Query, { filter, endpoints: params.endpoints, after: params.after });
  const noEndpoints = (
    <Empty icon="change" title="No webhook endpoints">
      Add one, and GitHub or Azure DevOps can report pull requests and pipelines.
    </Empty>
  );
  const filters = (
    <Filters>
      <Choices name="outcome" label="Outcome" of={outcomes} />
      <During />
      <Match name="delivery" label="Provider's id" />
    </Filters>
  );
  return (
    <Page {...section} actions={<RoleAction needs="ADMIN" command={createEndpoint} />} asked={[answer]}>
      <Panel title="Endpoints">
        <PagedTable
          part={part(answer, "webhookEndpoints")}
          cursor="endpoints"
          columns={endpointColumns}
          keyOf={byId}
          empty={noEndpoints}
        />
      </Panel>
      <Panel title="Deliveries" tools={filters}>
        <PagedTable
          part={part(answer, "webhookDeliveries")}
          columns={deliveryColumns}
          keyOf={byId}
          empty={<NoRows noun="deliveries" period="webhookDeliveryDays" />}
        />
      </Panel>
    </Page>
  );
}

function About({ detail, proposal, pipelineRun }: Row<"webhookDeliveries">) {
  const target = pipelineRun ?? proposal;
  if (!target) return detail ? sentence(detail) : <Nothing />;
  return (
    <Ref kind={pipelineRun ? "pipelineRun" : "proposal"} id={target.id}>
      {detail ?? undefined}
    </Ref>
  );
}

function Payload({ id }: { id: string }) {
  const payload = part(useRead(PayloadQuery, { id }), "webhookDelivery", "payload");
  return (
    <Loaded part={payload} missing={<p className="muted">Only an admin sees what the provider sent.</p>}>
      {(value) => <Json value={value} />}
    </Loaded>
  );
}
