import { command, commandOn } from "../api/command";
import { graphql, Refusal, type Schema } from "../api/graphql";
import { sentence, words } from "../format";
import { Field, FieldRow, Select } from "../ui/form";
import { Notice, toneOf } from "../ui/state";
import { Copyable, Facts } from "../ui/text";

const Create = graphql(
  `mutation WebhookEndpointCreate($input: WebhookEndpointInput!) {
    result: webhookEndpointCreate(input: $input) { endpoint { path system } secret userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Rotate = graphql(
  `mutation WebhookEndpointRotate($id: ID!, $graceSeconds: Int, $reason: String) {
    result: webhookEndpointRotate(id: $id, graceSeconds: $graceSeconds, reason: $reason) {
      endpoint { path system } secret userErrors { ...Refusal }
    }
  }`,
  [Refusal],
);

const SetAgents = graphql(
  `mutation WebhookEndpointAgentLoginsSet($id: ID!, $agentLogins: [String!]!, $reason: String) {
    result: webhookEndpointAgentLoginsSet(id: $id, agentLogins: $agentLogins, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Delete = graphql(
  `mutation WebhookEndpointDelete($id: ID!, $reason: String) {
    result: webhookEndpointDelete(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Replay = graphql(
  `mutation WebhookDeliveryReplay($id: ID!, $reason: String) {
    result: webhookDeliveryReplay(id: $id, reason: $reason) { delivery { outcome detail } userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const systems = ["GITHUB", "AZURE_DEVOPS"] as const;

interface Issued {
  endpoint: { path: string; system: Schema<"DevOpsSystem"> } | null;
  secret: string | null;
}

function receipt({ endpoint, secret }: Issued) {
  if (!secret)
    return <Notice tone="warning" title="Its secret was lost with an earlier answer. Rotate it to get a new one." />;
  return (
    <>
      <Notice tone="warning" title="Copy the secret now">
        It is not shown again.{" "}
        {endpoint?.system === "AZURE_DEVOPS" && "Give it as the password of basic authentication."}
      </Notice>
      <Facts
        of={{
          Address: endpoint && <Copyable text={location.origin + endpoint.path} />,
          Secret: <Copyable text={secret} />,
        }}
      />
    </>
  );
}

const agentsField = (logins: readonly string[]) => (
  <Field
    name="agentLogins"
    label="Hosted agents' logins"
    hint="Their pull requests make their own proposals and runs."
    defaultValue={logins.join(", ")}
  />
);

export const createEndpoint = command(
  Create,
  ({ form, ...submission }) => ({
    input: {
      ...submission,
      projectId: form.text("projectId"),
      system: form.member("system", systems),
      name: form.optional("name"),
      agentLogins: form.list("agentLogins"),
    },
  }),
  {
    label: "Add webhook endpoint",
    effect: "You get an address and a secret to give to the provider.",
    done: "Endpoint added",
    emphasis: "primary",
    fields: (
      <>
        <FieldRow>
          <Field name="projectId" label="Project" required />
          <Select name="system" label="Provider" of={systems} />
          <Field name="name" label="Name" placeholder="Optional" />
        </FieldRow>
        {agentsField([])}
      </>
    ),
  },
  receipt,
);

export function endpointCommands(id: string, agentLogins: readonly string[]) {
  return [
    command(SetAgents, ({ form, reason }) => ({ id, reason, agentLogins: form.list("agentLogins") }), {
      label: "Set agents",
      effect: "It holds for the events that arrive from now on.",
      done: "Agents set",
      fields: agentsField(agentLogins),
    }),
    command(
      Rotate,
      ({ form, reason }) => ({ id, reason, graceSeconds: form.number("graceSeconds") * 3600 }),
      {
        label: "Rotate secret",
        effect: "The old secret works for a while, so that the provider can switch and lose nothing.",
        done: "Secret rotated",
        fields: (
          <Field
            name="graceSeconds"
            label="Hours for which the old one works"
            type="number"
            min={0}
            defaultValue={24}
            required
          />
        ),
      },
      receipt,
    ),
    commandOn(id, Delete, {
      label: "Delete",
      effect: "Its address stops accepting events. What it delivered stays.",
      done: "Endpoint deleted",
      emphasis: "danger",
    }),
  ];
}

export function replayDelivery(id: string) {
  return command(
    Replay,
    ({ reason }) => ({ id, reason }),
    {
      label: "Replay",
      effect: "The stored delivery is read again. What was applied before changes nothing.",
      done: ({ delivery }) => (delivery?.outcome === "APPLIED" ? "Delivery applied" : ""),
    },
    ({ delivery }) =>
      delivery &&
      delivery.outcome !== "APPLIED" && (
        <Notice tone={toneOf(delivery.outcome)} title={`It is still ${words(delivery.outcome).toLowerCase()}`}>
          {sentence(delivery.detail ?? "")}
        </Notice>
      ),
  );
}
