import { commandOn } from "../api/command";
import { Available, type FragmentOf, graphql, More, Refusal } from "../api/graphql";
import { Table } from "../ui/table";
import { Nothing } from "../ui/text";
import { differences } from "./difference";

export const HeldPage = graphql(
  `fragment HeldPage on McpDefinitionConnection {
    nodes { id toolId definition previousDefinition seenBy seenAt availableActions { ...Available } }
    pageInfo { ...More }
  }`,
  [Available, More],
);
export type Held = FragmentOf<typeof HeldPage>["nodes"][number];

const Accept = graphql(
  `mutation McpDefinitionAccept($id: ID!, $reason: String) {
    result: mcpDefinitionAccept(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Dismiss = graphql(
  `mutation McpDefinitionDismiss($id: ID!, $reason: String) {
    result: mcpDefinitionDismiss(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const value = (text?: string) => (text === undefined ? <Nothing /> : <code>{text}</code>);

export function Differences({ of }: { of: Held }) {
  return (
    <Table
      rows={differences(of.previousDefinition ?? {}, of.definition)}
      keyOf={({ path }) => path}
      columns={[
        { header: "Part", cell: ({ path }) => path },
        { header: "Accepted", kind: "prose", cell: ({ was }) => value(was) },
        { header: "Now", kind: "prose", cell: ({ is }) => value(is) },
      ]}
    />
  );
}

export function heldActions(held: Held) {
  return {
    available: held.availableActions,
    subject: held.toolId,
    review: <Differences of={held} />,
    commands: [
      commandOn(held.id, Accept, {
        label: "Accept",
        effect: "Agents can then list and call the tool as it is now, and their models will read this text.",
        done: "Definition accepted",
        emphasis: "primary",
      }),
      commandOn(held.id, Dismiss, {
        label: "Dismiss",
        effect: "It leaves this list, and the tool stays unusable in this form.",
        done: "Definition dismissed",
        emphasis: "danger",
      }),
    ],
  };
}
