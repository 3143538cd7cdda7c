import { useState } from "react";
import { useClient } from "urql";
import { command, noVersion, problemsOf } from "../api/command";
import { type FragmentOf, graphql, Refusal, type ResultOf } from "../api/graphql";
import { count, sentence, words } from "../format";
import { Entries, Field, FieldRow, type Problem, Select, TextArea } from "../ui/form";
import { Notice } from "../ui/state";

export const RuleRow = graphql(`fragment RuleRow on ToolRule { name tools when effect message version }`);
export type Rule = FragmentOf<typeof RuleRow>;

const SetRule = graphql(
  `mutation ToolRuleSet($input: ToolRuleInput!, $dryRun: Boolean, $expectedVersion: String) {
    result: toolRuleSet(input: $input, dryRun: $dryRun, expectedVersion: $expectedVersion) {
      preview { examined differences { without with explanation invocation { id toolId } } }
      userErrors { ...Refusal }
    }
  }`,
  [Refusal],
);
type Preview = NonNullable<ResultOf<typeof SetRule>["result"]>["preview"];

const DeleteRule = graphql(
  `mutation ToolRuleDelete($name: String!, $reason: String) {
    result: toolRuleDelete(name: $name, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const effects = ["REQUIRE_APPROVAL", "DENY", "ALLOW"] as const;
const mostInSight = 10;

function inputOf(form: Entries) {
  return {
    name: form.text("name"),
    tools: form.list("tools"),
    when: form.text("when"),
    effect: form.member("effect", effects),
    message: form.optional("message"),
  };
}

function RulePreview() {
  const client = useClient();
  const [shown, setShown] = useState<{ preview?: Preview; problems: readonly Problem[] }>({ problems: [] });
  async function ask(form: HTMLFormElement | null) {
    const input = inputOf(new Entries(new FormData(form ?? undefined)));
    const { data, error } = await client.mutation(SetRule, { input, dryRun: true });
    setShown({ preview: data?.result?.preview, problems: problemsOf(data?.result, error) });
  }
  const { preview, problems } = shown;
  return (
    <div aria-live="polite">
      <button type="button" onClick={({ currentTarget }) => ask(currentTarget.form)}>
        Preview against recent calls
      </button>
      {problems.map(({ message }) => (
        <Notice key={message} tone="bad" title={sentence(message)} />
      ))}
      {preview && (
        <Notice
          tone={preview.differences.length > 0 ? "warning" : "good"}
          title={`It would have changed ${preview.differences.length} of ${count(preview.examined, "recent call")}`}
        >
          {preview.differences.slice(0, mostInSight).map(({ invocation, without, with: outcome, explanation }) => (
            <p key={invocation.id}>
              <a href={`/tools/calls/${invocation.id}`} target="_blank" rel="noreferrer">
                {invocation.toolId}
              </a>
              : {words(without).toLowerCase()} becomes {words(outcome).toLowerCase()}, since {explanation}
            </p>
          ))}
        </Notice>
      )}
    </div>
  );
}

export function setRule(rule?: Rule) {
  const fields = (
    <>
      <FieldRow>
        <Field name="name" label="Name" defaultValue={rule?.name} readOnly={Boolean(rule)} required />
        <Field
          name="tools"
          label="Tools"
          hint="Ids, where * is any text."
          defaultValue={rule?.tools.join(", ") ?? "*"}
          required
        />
        <Select name="effect" label="Effect" of={effects} defaultValue={rule?.effect} />
      </FieldRow>
      <TextArea
        name="when"
        label="When"
        rows={3}
        spellCheck={false}
        hint="CEL over tool.id, tool.server, tool.name, tool.class, args, project, environment, caller and run.used."
        defaultValue={rule?.when}
        required
      />
      <Field
        name="message"
        label="Message"
        hint="The agent and the approver read it."
        defaultValue={rule?.message ?? ""}
      />
      <RulePreview />
    </>
  );
  return command(
    SetRule,
    ({ form, reason }) => ({ input: { ...inputOf(form), reason }, expectedVersion: rule?.version ?? noVersion }),
    {
      label: rule ? "Edit" : "Add rule",
      effect: "It holds from the next request on.",
      done: "Rule saved",
      emphasis: "primary",
      fields,
    },
  );
}

export function deleteRule({ name }: Rule) {
  return command(DeleteRule, ({ reason }) => ({ name, reason }), {
    label: "Delete",
    effect: "Later calls are decided without it.",
    done: "Rule deleted",
    emphasis: "danger",
  });
}
