import { useParams } from "@tanstack/react-router";
import { commandOn } from "../api/command";
import { Available, type FragmentOf, graphql, More, Refusal } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { count, sentence, words } from "../format";
import { Actions, RowActions } from "../ui/actions";
import { useAddress } from "../ui/address";
import { History, HistoryPage } from "../ui/history";
import { Absent, Page, Split } from "../ui/page";
import { Empty, Panel } from "../ui/panel";
import { Notice, State } from "../ui/state";
import { byId, type Column, PagedTable } from "../ui/table";
import { Facts, Stacked } from "../ui/text";
import { Ago } from "../ui/time";
import { ChannelRow, ChannelState, channelActions, channels, sending } from "./channel";

const DeliveryRow = graphql(
  `fragment DeliveryRow on NotificationDelivery {
    id title resolves state createdAt attempts answer digestSize availableActions { ...Available }
  }`,
  [Available],
);

const Query = graphql(
  `query Channel($id: ID!, $after: String, $history: String) {
    notificationChannel(id: $id) {
      ...ChannelRow
      deliveries(first: 25, after: $after) { nodes { ...DeliveryRow } pageInfo { ...More } }
      history(first: 10, after: $history) { ...HistoryPage }
    }
  }`,
  [ChannelRow, DeliveryRow, More, HistoryPage],
);

const Resend = graphql(
  `mutation NotificationDeliveryResend($id: ID!, $reason: String) {
    result: notificationDeliveryResend(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const resend = { label: "Send again", effect: "It is queued again, under the same id.", done: "Delivery queued" };

const columns: Column<FragmentOf<typeof DeliveryRow>>[] = [
  {
    header: "Event",
    kind: "prose",
    cell: ({ title, resolves, answer }) => <Stacked below={answer}>{resolves ? `Resolved: ${title}` : title}</Stacked>,
  },
  {
    header: "State",
    cell: ({ state, attempts, digestSize }) => (
      <Stacked below={digestSize ? `In a digest of ${digestSize}` : attempts > 1 && count(attempts, "attempt")}>
        <State of={state} />
      </Stacked>
    ),
  },
  { header: "Happened", kind: "figure", cell: ({ createdAt }) => <Ago at={createdAt} /> },
  {
    header: "Actions",
    kind: "actions",
    cell: ({ id, title, availableActions }) => (
      <RowActions available={availableActions} commands={[commandOn(id, Resend, resend)]} subject={title} />
    ),
  },
];

export default function ChannelPage() {
  const { id } = useParams({ from: "/notifications/$id" });
  const { params } = useAddress();
  const answer = useRead(Query, { id, after: params.after, history: params.history }, sending);
  const channel = answer.data?.notificationChannel;
  if (!channel) {
    return <Absent noun="Channel" parent={channels} part={part(answer, "notificationChannel")} asked={[answer]} />;
  }
  const aside = (
    <>
      <Panel title="Settings" padded>
        <Facts
          of={{
            Kind: words(channel.kind),
            Topics: channel.topics.map(words).join(", "),
            Projects: channel.projectIds.join(", ") || "All",
            Products: channel.productIds.join(", ") || "All",
          }}
        />
      </Panel>
      <History part={part(answer, "notificationChannel", "history")} />
    </>
  );
  return (
    <Page
      title={channel.name}
      parent={channels}
      badge={<ChannelState of={channel} pill />}
      actions={<Actions {...channelActions(channel, "all")} />}
      asked={[answer]}
    >
      {channel.lastError && (
        <Notice tone="bad" title="The last attempt failed">
          {sentence(channel.lastError)}
        </Notice>
      )}
      <Split aside={aside}>
        <Panel title="Deliveries">
          <PagedTable
            part={part(answer, "notificationChannel", "deliveries")}
            columns={columns}
            keyOf={byId}
            empty={<Empty title="Nothing has been sent" />}
          />
        </Panel>
      </Split>
    </Page>
  );
}
