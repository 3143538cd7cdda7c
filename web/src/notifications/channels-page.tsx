import { graphql } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { words } from "../format";
import { RoleAction, RowActions } from "../ui/actions";
import { Page } from "../ui/page";
import { Empty, Loaded, Panel } from "../ui/panel";
import { Ref } from "../ui/refs";
import { byId, type Column, Table } from "../ui/table";
import { Stacked } from "../ui/text";
import { type Channel, ChannelRow, ChannelState, channelActions, createChannel, sending } from "./channel";

const Query = graphql(`query Channels { notificationChannels { ...ChannelRow } }`, [ChannelRow]);

const columns: Column<Channel>[] = [
  {
    header: "Channel",
    cell: ({ id, name, kind }) => (
      <Stacked below={words(kind)}>
        <Ref kind="channel" id={id}>
          {name}
        </Ref>
      </Stacked>
    ),
  },
  { header: "State", cell: (channel) => <ChannelState of={channel} /> },
  { header: "Topics", kind: "prose", cell: ({ topics }) => topics.map(words).join(", ") },
  { header: "Actions", kind: "actions", cell: (channel) => <RowActions {...channelActions(channel, "next")} /> },
];

export default function ChannelsPage() {
  const answer = useRead(Query, {}, sending);
  const none = (
    <Empty icon="send" title="No channels">
      Add one, and Slack, Teams, PagerDuty or a program of yours hears of approvals and halts.
    </Empty>
  );
  return (
    <Page
      title="Notifications"
      summary="Where people hear of what needs them."
      actions={<RoleAction needs="ADMIN" command={createChannel} />}
      asked={[answer]}
    >
      <Panel title="Channels">
        <Loaded part={part(answer, "notificationChannels")}>
          {(rows) => <Table rows={rows} columns={columns} keyOf={byId} empty={none} />}
        </Loaded>
      </Panel>
    </Page>
  );
}
