import { graphql, More } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { sentence } from "../format";
import { RoleAction } from "../ui/actions";
import { useAddress } from "../ui/address";
import { Page } from "../ui/page";
import { Empty, Loaded, Panel } from "../ui/panel";
import { Ref } from "../ui/refs";
import { State } from "../ui/state";
import { type Column, PagedTable, Table } from "../ui/table";
import { Stacked } from "../ui/text";
import { Ago } from "../ui/time";
import { deleteRule, type Rule, RuleRow, setRule } from "./rule";
import { section } from "./section";

const Query = graphql(
  `query Rules($after: String) {
    toolRules { ...RuleRow }
    refusedRequests(first: 20, after: $after) {
      nodes { at requestedBy toolId message run { id } }
      pageInfo { ...More }
    }
  }`,
  [RuleRow, More],
);

const columns: Column<Rule>[] = [
  { header: "Rule", cell: ({ name, tools }) => <Stacked below={tools.join(", ")}>{name}</Stacked> },
  { header: "Effect", cell: ({ effect }) => <State of={effect} /> },
  {
    header: "When",
    kind: "prose",
    cell: ({ when, message }) => (
      <Stacked below={message}>
        <code>{when}</code>
      </Stacked>
    ),
  },
  {
    header: "Actions",
    kind: "actions",
    cell: (rule) => (
      <div className="row-actions">
        <RoleAction needs="ADMIN" plain command={setRule(rule)} subject={`the rule ${rule.name}`} />
        <RoleAction needs="ADMIN" plain command={deleteRule(rule)} subject={`the rule ${rule.name}`} />
      </div>
    ),
  },
];

export default function RulesPage() {
  const answer = useRead(Query, { after: useAddress().params.after });
  const none = <Empty title="No rules">Destructive and risky calls wait for a person, and the others run.</Empty>;
  return (
    <Page {...section} actions={<RoleAction needs="ADMIN" command={setRule()} />} asked={[answer]}>
      <Panel title="Rules" note="Deny beats Require approval, which beats Allow">
        <Loaded part={part(answer, "toolRules")}>
          {(rules) => <Table rows={rules} columns={columns} keyOf={({ name }) => name} empty={none} />}
        </Loaded>
      </Panel>
      <Panel title="Refused requests" note="Those that left no call">
        <PagedTable
          part={part(answer, "refusedRequests")}
          keyOf={({ at, message }) => at + message}
          empty={<Empty title="No request was refused" />}
          columns={[
            { header: "Tool", cell: ({ toolId, requestedBy }) => <Stacked below={requestedBy}>{toolId}</Stacked> },
            { header: "Why", kind: "prose", cell: ({ message }) => sentence(message) },
            { header: "Run", cell: ({ run }) => <Ref kind="run" id={run?.id} /> },
            { header: "When", kind: "figure", cell: ({ at }) => <Ago at={at} /> },
          ]}
        />
      </Panel>
    </Page>
  );
}
