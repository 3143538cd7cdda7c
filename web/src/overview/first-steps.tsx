import { Link, useNavigate } from "@tanstack/react-router";
import { type ReactNode, useEffect, useRef } from "react";
import { graphql } from "../api/graphql";
import { useRead } from "../api/read";
import { savePool as saveWorkerPool } from "../capacity/pool";
import { createEndpoint } from "../changes/webhook";
import { savePool as saveComputePool } from "../compute/pool";
import { useViewer } from "../shell/viewer";
import { importTools } from "../tools/tool";
import { RoleAction } from "../ui/actions";
import { Page } from "../ui/page";
import { Panel } from "../ui/panel";
import { pageOf } from "../ui/refs";
import { Status } from "../ui/state";
import { Copyable, Stacked } from "../ui/text";
import { useAnyRun } from "./unknown";

const Query = graphql(`
  query FirstSteps {
    workerPools(first: 1) { nodes { id } }
    computePools(first: 1) { nodes { id } }
    tools(first: 1) { nodes { toolId } }
    webhookEndpoints(first: 1) { nodes { id } }
    leases(first: 1) { nodes { id } }
    placements(first: 1) { nodes { id } }
    invocations(first: 1) { nodes { id } }
    proposals(first: 1) { nodes { id } }
    rollouts(first: 1) { nodes { id } }
  }
`);

/** Whether no service has seen any work of the tenant's, which is undefined until that is asked and known. Its first run is opened. */
export function useIsNewTenant(ask: boolean): boolean | undefined {
  const { data, error } = useRead(Query, {}, { pause: !ask });
  const navigate = useNavigate();
  const wasNew = useRef(false);
  const run = useAnyRun({}, !ask);
  const work = [data?.leases, data?.placements, data?.invocations, data?.proposals, data?.rollouts];
  const isNew = run === null && work.every((list) => list?.nodes.length === 0);
  useEffect(() => {
    if (wasNew.current && run) void navigate(pageOf({ kind: "run", id: run }));
    wasNew.current ||= isNew;
  }, [isNew, run, navigate]);
  return ask && (data || error) && run !== undefined ? isNew : undefined;
}

/** A word as a shell must be given it. */
function quoted(word: string): string {
  return /^[\w.-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function FirstSteps() {
  const answer = useRead(Query, {});
  const { workerPools, computePools, tools, webhookEndpoints } = answer.data ?? {};
  const tenant = useViewer()?.tenant ?? "TENANT";
  return (
    <Page
      title="Get started"
      summary={`Nothing has run in ${tenant} yet. Each service works alone, so begin with any of them.`}
      asked={[answer]}
    >
      <div className="column narrow">
        <Panel title="Put an agent on it" padded>
          <div className="column">
            <p>
              In a terminal, sign in. With an identity provider, <code>rungraph login</code> takes the place of the
              token.
            </p>
            <Copyable text={`export RUNGRAPH_URL=${location.origin}`} />
            <Copyable
              text={`export RUNGRAPH_TOKEN=$(rungraph token --tenant ${quoted(tenant)} --subject me --role agent)`}
            />
            <p>Then run your agent, or any command. Its run opens here as it starts.</p>
            <Copyable text="rungraph run --project demo --title 'My first run' -- echo hello" />
            <p className="muted">
              To look around first, <code>rungraph demo</code> serves made-up history.
            </p>
          </div>
        </Panel>
        <Panel title="Set up">
          <ul className="first-steps">
            <Step
              title="Give agents somewhere to run"
              detail="They lease CPU and memory from a worker pool."
              made={workerPools}
            >
              <RoleAction needs="ADMIN" command={saveWorkerPool()} plain />
            </Step>
            <Step
              title="Give models somewhere to load"
              detail="Each is placed on the GPU pool with the best wait and price."
              made={computePools}
            >
              <RoleAction needs="ADMIN" command={saveComputePool()} plain />
            </Step>
            <Step
              title="Say which tools they may call"
              detail="Calls are checked and recorded, and risky ones wait for you."
              made={tools}
            >
              <RoleAction needs="ADMIN" command={importTools} plain />
            </Step>
            <Step
              title="Follow what they change"
              detail="GitHub or Azure DevOps reports pull requests and pipelines."
              made={webhookEndpoints}
            >
              <RoleAction needs="ADMIN" command={createEndpoint} plain />
            </Step>
            <Step title="Ship a release in waves" detail="Guards stop it when it hurts." made={null}>
              <Link className="button" to="/rollouts/new">
                Plan a rollout
              </Link>
            </Step>
          </ul>
        </Panel>
      </div>
    </Page>
  );
}

interface StepProps {
  title: string;
  detail: string;
  /** What the step creates. It is done once there is one. */
  made: { nodes: readonly unknown[] } | null | undefined;
  children: ReactNode;
}

function Step({ title, detail, made, children }: StepProps) {
  return (
    <li className="between">
      <Stacked below={detail}>
        <strong>{title}</strong>
      </Stacked>
      {made?.nodes.length ? <Status tone="good">Done</Status> : children}
    </li>
  );
}
