import { graphql } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { RoleAction } from "../ui/actions";
import { membersIn, useAddress } from "../ui/address";
import { Choices, Filters, Match } from "../ui/filters";
import { Page } from "../ui/page";
import { NoRows } from "../ui/retention";
import { PagedTable } from "../ui/table";
import { effectClasses } from "./call";
import { section } from "./section";
import { importTools, risks, ToolPage, toolColumns, toolKey } from "./tool";

const Query = graphql(
  `query Catalogue($filter: ToolFilter, $after: String) { tools(filter: $filter, first: 50, after: $after) { ...ToolPage } }`,
  [ToolPage],
);

const kinds = ["BUILTIN", "HTTP", "MCP", "CLI"] as const;

export default function CataloguePage() {
  const { prefix, kind, effect, risk, after } = useAddress().params;
  const filter = {
    toolIdPrefix: prefix,
    kinds: membersIn(kind, kinds),
    sideEffectClasses: membersIn(effect, effectClasses),
    riskClasses: membersIn(risk, risks),
  };
  const answer = useRead(Query, { filter, after });
  const empty = (
    <NoRows noun="tools">
      Import an MCP server's list, or add one with <code>toolRegister</code>.
    </NoRows>
  );
  return (
    <Page {...section} actions={<RoleAction needs="ADMIN" command={importTools} />} asked={[answer]}>
      <Filters>
        <Match name="prefix" label="Id begins with" />
        <Choices name="kind" label="Kind" of={kinds} />
        <Choices name="effect" label="Effect" of={effectClasses} />
        <Choices name="risk" label="Risk" of={risks} />
      </Filters>
      <div className="panel">
        <PagedTable part={part(answer, "tools")} columns={toolColumns} keyOf={toolKey} empty={empty} />
      </div>
    </Page>
  );
}
