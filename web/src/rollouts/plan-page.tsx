import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, type SubmitEvent, useState } from "react";
import { useClient } from "urql";
import { newIdempotencyKey, problemsOf } from "../api/command";
import { graphql, Refusal } from "../api/graphql";
import { useMissingRole } from "../ui/actions";
import {
  Entries,
  explain,
  Field,
  FieldRow,
  isAbout,
  type Problem,
  Problems,
  ProblemsContext,
  Select,
  TextArea,
} from "../ui/form";
import { Icon } from "../ui/icon";
import { Page } from "../ui/page";
import { Panel } from "../ui/panel";
import { pageOf } from "../ui/refs";
import { Notice } from "../ui/state";
import { firstShares, useDraft } from "./draft";
import { breachActions, fieldsAt, planOf } from "./plan";
import { board } from "./rollout";

const Plan = graphql(
  `mutation RolloutPlan($input: RolloutPlanInput!) {
    result: rolloutPlan(input: $input) { rollout { id } userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const figure = { type: "number", step: "any" };

export default function PlanPage() {
  const client = useClient();
  const navigate = useNavigate();
  const missingRole = useMissingRole("OPERATOR");
  const { draft, form, change, waves, guards, discard } = useDraft();
  const { byShare, idempotencyKey } = draft;
  const [problems, setProblems] = useState<readonly Problem[]>([]);
  const entries = () => new Entries(new FormData(form.current ?? undefined));

  async function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const element = event.currentTarget;
    const { data, error } = await client.mutation(Plan, { input: { ...planOf(entries(), draft), idempotencyKey } });
    const planned = data?.result?.rollout;
    if (planned) {
      discard();
      return navigate(pageOf({ kind: "rollout", id: planned.id }));
    }
    const found = problemsOf(data?.result, error);
    if (found.some((problem) => isAbout(problem, "idempotencyKey"))) change({ idempotencyKey: newIdempotencyKey() });
    setProblems(found.map((problem) => explain(problem, element, (path) => fieldsAt(path, draft))));
  }

  return (
    <Page
      title="Plan a rollout"
      parent={board}
      summary="A plan never changes, and someone else must approve it before it starts."
      asked={[{ document: Plan, variables: { input: planOf(entries(), draft) } }]}
    >
      {missingRole && <Notice tone="warning" title={missingRole} />}
      <ProblemsContext value={problems}>
        <form
          className="column narrow"
          onSubmit={submit}
          ref={form}
          onChange={() => change({ byShare: entries().text("byShare") === "true" })}
        >
          <Panel title="What ships" padded>
            <FieldRow>
              <Field name="productId" label="Product" required />
              <Field
                name="target"
                label="Release"
                hint="A product release's GUID, or an agent or tool release."
                required
              />
              <Field
                name="previous"
                label="Roll back to"
                hint="Optional. By default, what the last completed rollout shipped."
              />
            </FieldRow>
            <FieldRow>
              <Field name="sourceRunId" label="Source run" hint="Optional. The run whose change this is." />
              <Field name="commits" label="Commits" hint="Optional. The whole hashes of those that it carries." />
            </FieldRow>
          </Panel>
          <Panel title="Waves" tools={<Add onClick={waves.add}>Add a wave</Add>} padded>
            <fieldset className="wrap" aria-label="How the waves are given">
              {[true, false].map((option) => (
                <label key={String(option)} className="option">
                  <input type="radio" name="byShare" value={String(option)} defaultChecked={byShare === option} />
                  {option ? "Shares of one list" : "A list for each wave"}
                </label>
              ))}
            </fieldset>
            {byShare && (
              <TextArea
                name="instanceIds"
                label="Instances"
                className="mono"
                rows={3}
                hint="In the order in which they get the release, with commas or spaces between."
                required
              />
            )}
            {waves.keys.map((key, at) => (
              <Row key={key} name={`Wave ${at}`} onRemove={waves.keys.length > 1 ? () => waves.remove(key) : undefined}>
                {byShare ? (
                  <Field
                    key="share"
                    name={`percent-${key}`}
                    label="Percent reached"
                    type="number"
                    min={1}
                    max={100}
                    defaultValue={firstShares[key]}
                    required
                  />
                ) : (
                  <Field key="list" name={`instances-${key}`} label="Instances" className="mono" required />
                )}
                <Field name={`bake-${key}`} label="Bake, minutes" min={0} defaultValue={10} required {...figure} />
              </Row>
            ))}
          </Panel>
          <Panel title="Guards" tools={<Add onClick={guards.add}>Add a guard</Add>} padded>
            {guards.keys.length === 0 && (
              <p className="muted">With no guard, each wave passes on its bake time alone.</p>
            )}
            {guards.keys.map((key, at) => (
              <Row key={key} name={`Guard ${at + 1}`} onRemove={() => guards.remove(key)}>
                <Field name={`guard-${key}`} label="Name" required />
                <Field name={`min-${key}`} label="At least" {...figure} />
                <Field name={`max-${key}`} label="At most" {...figure} />
                <Select name={`onBreach-${key}`} label="On a breach" of={breachActions} />
                <div className="whole-row">
                  <Field
                    name={`query-${key}`}
                    label="PromQL"
                    className="mono"
                    hint="Leave it blank if the deployer reports the value."
                  />
                </div>
              </Row>
            ))}
          </Panel>
          <div className="panel padded">
            <FieldRow>
              <Field
                name="progressDeadlineSeconds"
                label="Halt without progress after, minutes"
                placeholder="30"
                min={0}
                {...figure}
              />
              <Field name="reason" label="Reason" hint="Optional. Kept in the history, with your name." />
            </FieldRow>
          </div>
          <Problems title="This was not planned" />
          <div>
            <button type="submit" className="primary" disabled={missingRole !== undefined}>
              Submit for approval
            </button>
          </div>
        </form>
      </ProblemsContext>
    </Page>
  );
}

function Add({ onClick, children }: { onClick(): void; children: ReactNode }) {
  return (
    <button type="button" onClick={onClick}>
      <Icon name="plus" />
      {children}
    </button>
  );
}

function Row({ name, onRemove, children }: { name: string; onRemove?(): void; children: ReactNode }) {
  return (
    <fieldset className="plan-row" aria-label={name}>
      <strong>{name}</strong>
      <FieldRow>{children}</FieldRow>
      <button type="button" className="quiet" aria-label={`Remove ${name}`} disabled={!onRemove} onClick={onRemove}>
        <Icon name="close" />
      </button>
    </fieldset>
  );
}
