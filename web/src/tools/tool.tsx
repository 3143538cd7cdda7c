import { command } from "../api/command";
import { type FragmentOf, graphql, More, Refusal, type Schema } from "../api/graphql";
import { count, words } from "../format";
import { Field, FieldRow, FilePicker, Select, TextArea } from "../ui/form";
import { ToolRef } from "../ui/refs";
import { Notice, Status, Tag } from "../ui/state";
import type { Column } from "../ui/table";
import { Nothing, Stacked } from "../ui/text";
import { Effect } from "./call";

export const ToolRow = graphql(`
  fragment ToolRow on Tool { toolId version title kind sideEffectClass riskClass sandboxKind needsApproval active healthy }
`);
type Tool = FragmentOf<typeof ToolRow>;

export const ToolPage = graphql(`fragment ToolPage on ToolConnection { nodes { ...ToolRow } pageInfo { ...More } }`, [
  ToolRow,
  More,
]);

const Activate = graphql(
  `mutation ToolActivate($toolId: String!, $version: String!, $reason: String) {
    result: toolActivate(toolId: $toolId, version: $version, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Deactivate = graphql(
  `mutation ToolDeactivate($toolId: String!, $version: String!, $reason: String) {
    result: toolDeactivate(toolId: $toolId, version: $version, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const ReportHealth = graphql(
  `mutation ToolHealthReport($toolId: String!, $version: String!, $healthy: Boolean!, $reason: String) {
    result: toolHealthReport(toolId: $toolId, version: $version, healthy: $healthy, reason: $reason) {
      userErrors { ...Refusal }
    }
  }`,
  [Refusal],
);

const Import = graphql(
  `mutation ToolImportMcp($input: ToolImportMcpInput!) {
    result: toolImportMcp(input: $input) { addedCount tools { toolId } nextCursor skipped { name reason } userErrors { ...Refusal } }
  }`,
  [Refusal],
);

export function toolCommands({ toolId, version, healthy }: Tool) {
  return [
    command(Activate, ({ reason }) => ({ toolId, version, reason }), {
      label: "Activate",
      effect: "Agents can call this version again.",
      done: "Version activated",
      emphasis: "primary",
    }),
    command(Deactivate, ({ reason }) => ({ toolId, version, reason }), {
      label: "Deactivate",
      effect: "No call to this version is admitted or started. Calls that are running go on.",
      done: "Version deactivated",
      emphasis: "danger",
    }),
    command(ReportHealth, ({ reason }) => ({ toolId, version, reason, healthy: !healthy }), {
      label: healthy ? "Mark unhealthy" : "Mark healthy",
      effect: "An unhealthy version cannot be called until a report says that it works.",
      done: "Health recorded",
    }),
  ];
}

export const risks = ["LOW", "MEDIUM", "HIGH", "CRITICAL"] as const;

export const importTools = command(
  Import,
  ({ form, ...submission }) => ({
    input: {
      ...submission,
      mcpServerId: form.text("mcpServerId"),
      version: form.text("version"),
      releaseId: form.text("releaseId"),
      toolsList: form.text("toolsList"),
      skipInvalid: true,
      policy: {
        riskClass: risks.find((risk) => risk === form.text("riskClass")),
        timeoutSeconds: form.optionalNumber("timeoutSeconds"),
        authorization: form.text("projectIds") ? { projectIds: form.list("projectIds") } : null,
      },
    },
  }),
  {
    label: "Import MCP tools",
    effect: "Each tool's class follows from its annotations. Destructive ones will wait for approval.",
    done: ({ addedCount, tools }) =>
      addedCount ? `${count(addedCount, "tool")} imported, of ${tools?.length} in the list` : "",
    emphasis: "primary",
    fields: (
      <>
        <FieldRow>
          <Field name="mcpServerId" label="Server id" placeholder="github" required />
          <Field name="version" label="Version" placeholder="1.0.0" required />
          <Field name="releaseId" label="Release" placeholder="github-mcp@1.0.0" required />
        </FieldRow>
        <TextArea name="toolsList" label="The server's answer to tools/list" className="mono" rows={8} required />
        <FilePicker into="toolsList" label="Or a file that holds it" />
        <FieldRow>
          <Select name="riskClass" label="Risk" of={risks} blank="By each tool's effect" />
          <Field name="timeoutSeconds" label="Timeout, seconds" type="number" min={1} placeholder="300" />
          <Field name="projectIds" label="Only these projects" placeholder="Any" />
        </FieldRow>
      </>
    ),
  },
  ({ addedCount, tools, nextCursor, skipped }) =>
    (!addedCount || nextCursor !== null || !!skipped?.length) && (
      <>
        {!addedCount && (
          <Notice tone="warning" title="Nothing was imported">
            {tools?.length
              ? "The catalogue has every tool of the list already."
              : "The list has no tool that can be used."}
          </Notice>
        )}
        {skipped?.map(({ name, reason }, index) => (
          <p key={index}>
            Left out <code>{name || "a tool with no name"}</code>: {reason}.
          </p>
        ))}
        {nextCursor !== null && (
          <p>
            The server has more tools. Ask it for the page at <code>{nextCursor || '""'}</code>, and import that too.
          </p>
        )}
      </>
    ),
);

export function ToolStatus({ tool, pill }: { tool: Tool; pill?: boolean }) {
  const usable = tool.healthy ? (["good", "Active"] as const) : (["bad", "Unhealthy"] as const);
  const [tone, label] = tool.active ? usable : (["quiet", "Inactive"] as const);
  return (
    <Status tone={tone} pill={pill}>
      {label}
    </Status>
  );
}

export function Risk({ of }: { of: Schema<"RiskClass"> }) {
  return <Tag tone={of === "HIGH" || of === "CRITICAL" ? "bad" : undefined}>{words(of)}</Tag>;
}

export const toolKey = ({ toolId, version }: Tool): string => JSON.stringify([toolId, version]);

export const toolColumns: Column<Tool>[] = [
  {
    header: "Tool",
    cell: (tool) => (
      <Stacked below={tool.title}>
        <ToolRef toolId={tool.toolId} version={tool.version} />
      </Stacked>
    ),
  },
  { header: "State", cell: (tool) => <ToolStatus tool={tool} /> },
  { header: "Kind", cell: (tool) => words(tool.kind) },
  { header: "Effect", cell: (tool) => <Effect of={tool.sideEffectClass} /> },
  { header: "Risk", cell: (tool) => <Risk of={tool.riskClass} /> },
  { header: "Sandbox", cell: (tool) => (tool.sandboxKind === "NONE" ? <Nothing /> : words(tool.sandboxKind)) },
  { header: "Approval", cell: (tool) => (tool.needsApproval ? "Every call" : <Nothing />) },
];
