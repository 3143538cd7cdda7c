import { command, commandOn, type Submission } from "../api/command";
import { Available, type FragmentOf, graphql, Refusal } from "../api/graphql";
import { words } from "../format";
import { Check, Field, FieldRow, Select } from "../ui/form";
import type { Place } from "../ui/page";
import { Notice, State } from "../ui/state";
import { Copyable } from "../ui/text";

export const channels: Place = { label: "Notifications", to: "/notifications" };

/** How deliveries fare is not in the feed. */
export const sending = { everyMs: 10_000 };

export const ChannelRow = graphql(
  `fragment ChannelRow on NotificationChannel {
    id version name kind topics projectIds productIds paused failing failingSince lastError
    availableActions { ...Available }
  }`,
  [Available],
);
export type Channel = FragmentOf<typeof ChannelRow>;

const Create = graphql(
  `mutation NotificationChannelCreate($input: NotificationChannelInput!) {
    result: notificationChannelCreate(input: $input) { secret userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Update = graphql(
  `mutation NotificationChannelUpdate($id: ID!, $input: NotificationChannelInput!, $expectedVersion: String) {
    result: notificationChannelUpdate(id: $id, input: $input, expectedVersion: $expectedVersion) { secret userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Test = graphql(
  `mutation NotificationChannelTest($id: ID!, $reason: String) {
    result: notificationChannelTest(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Pause = graphql(
  `mutation NotificationChannelPause($id: ID!, $reason: String) {
    result: notificationChannelPause(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Resume = graphql(
  `mutation NotificationChannelResume($id: ID!, $reason: String) {
    result: notificationChannelResume(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Delete = graphql(
  `mutation NotificationChannelDelete($id: ID!, $reason: String) {
    result: notificationChannelDelete(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const kinds = ["SLACK", "TEAMS", "PAGERDUTY", "WEBHOOK"] as const;
const topics = [
  "CALL_AWAITING_APPROVAL",
  "CALL_INDETERMINATE",
  "TOOL_CHANGED",
  "ROLLOUT_AWAITING_APPROVAL",
  "ROLLOUT_HALTED",
  "ROLLOUT_FINISHED",
  "LEASE_WAITING",
  "MERGE_FLAGGED",
  "RUN_STOPPED",
] as const;

function fieldsOf(channel?: Channel) {
  const kept = channel && "Leave it blank to keep it.";
  return (
    <>
      <FieldRow>
        <Field name="name" label="Name" defaultValue={channel?.name} required />
        {!channel && <Select name="kind" label="Kind" of={kinds} />}
      </FieldRow>
      <Field name="url" label="URL" hint={kept ?? "It is never shown again. PagerDuty needs none."} />
      {(!channel || channel.kind === "PAGERDUTY") && (
        <Field name="routingKey" label="Integration key" hint={kept ?? "Only for PagerDuty."} />
      )}
      {topics.map((topic) => (
        <Check key={topic} name={topic} on={channel?.topics.includes(topic)}>
          {words(topic)}
        </Check>
      ))}
      <FieldRow>
        <Field name="projectIds" label="Only these projects" defaultValue={channel?.projectIds.join(", ")} />
        <Field name="productIds" label="Only these products" defaultValue={channel?.productIds.join(", ")} />
      </FieldRow>
    </>
  );
}

function inputOf({ form, ...submission }: Submission, channel?: Channel) {
  return {
    ...submission,
    name: form.text("name"),
    kind: channel?.kind ?? form.member("kind", kinds),
    url: form.optional("url"),
    routingKey: form.optional("routingKey"),
    topics: topics.filter((topic) => form.text(topic)),
    projectIds: form.list("projectIds"),
    productIds: form.list("productIds"),
  };
}

function receipt({ secret }: { secret: string | null }) {
  if (!secret) return undefined;
  return (
    <Notice tone="warning" title="Copy the signing secret now. It is not shown again.">
      <Copyable text={secret} />
    </Notice>
  );
}

export const createChannel = command(
  Create,
  (submission) => ({ input: inputOf(submission) }),
  {
    label: "Add channel",
    effect: "It hears of what happens from now on.",
    done: "Channel added",
    emphasis: "primary",
    fields: fieldsOf(),
  },
  receipt,
);

export function channelActions(channel: Channel, which: "all" | "next") {
  const { id } = channel;
  const next = [
    commandOn(id, Test, {
      label: "Test",
      effect: "A test message is sent. PagerDuty raises an alert, and resolves it.",
      done: "Test queued",
    }),
    command(
      Update,
      (submission) => ({ id, input: inputOf(submission, channel), expectedVersion: channel.version }),
      {
        label: "Edit",
        effect: "Pending deliveries go to the new URL too.",
        done: "Channel saved",
        fields: fieldsOf(channel),
      },
      receipt,
    ),
  ];
  const rest = [
    commandOn(id, Pause, {
      label: "Pause",
      effect: "Nothing that happens during the pause is ever sent.",
      done: "Channel paused",
    }),
    commandOn(id, Resume, {
      label: "Resume",
      effect: "It hears of what happens from now on.",
      done: "Channel resumed",
      emphasis: "primary",
    }),
    commandOn(id, Delete, {
      label: "Delete",
      effect: "Its deliveries go with it.",
      done: "Channel deleted",
      emphasis: "danger",
    }),
  ];
  return {
    available: channel.availableActions,
    subject: channel.name,
    commands: which === "all" ? [...next, ...rest] : next,
  };
}

export function ChannelState({ of, pill }: { of: Channel; pill?: boolean }) {
  return <State of={of.paused ? "PAUSED" : of.failing ? "FAILING" : "ACTIVE"} pill={pill} />;
}
