import {
  createBrowserHistory,
  createRootRoute,
  createRoute,
  createRouter,
  type ErrorComponentProps,
  Link,
  lazyRouteComponent as lazy,
  type RouteComponent,
  type RouterHistory,
} from "@tanstack/react-router";
import { AttentionPage } from "./overview/attention";
import { Shell } from "./shell/shell";
import { type Params, parseParams, stringifyParams } from "./ui/address";
import { Page } from "./ui/page";
import { Empty, Loading } from "./ui/panel";

const root = createRootRoute({ component: Shell, validateSearch: (params: Params): Params => params });

function page<const Path extends string>(path: Path, component: RouteComponent) {
  return createRoute({ getParentRoute: () => root, path, component });
}

// biome-ignore format: a route a line
const routeTree = root.addChildren([
  page("/", AttentionPage),
  page("/search", lazy(() => import("./overview/search"))),
  page("/projects/$id", lazy(() => import("./overview/project"))),
  page("/releases/$id", lazy(() => import("./overview/release"))),
  page("/runs", lazy(() => import("./run/runs-page"))),
  page("/scorecards", lazy(() => import("./run/scorecards-page"))),
  page("/runs/$id", lazy(() => import("./run/run-page"))),
  page("/rollouts", lazy(() => import("./rollouts/board-page"))),
  page("/rollouts/new", lazy(() => import("./rollouts/plan-page"))),
  page("/rollouts/$id", lazy(() => import("./rollouts/rollout-page"))),
  page("/capacity", lazy(() => import("./capacity/pools-page"))),
  page("/capacity/quotas", lazy(() => import("./capacity/quotas-page"))),
  page("/capacity/leases", lazy(() => import("./capacity/leases-page"))),
  page("/capacity/leases/$id", lazy(() => import("./capacity/lease-page"))),
  page("/capacity/pools/$id", lazy(() => import("./capacity/pool-page"))),
  page("/compute", lazy(() => import("./compute/pools-page"))),
  page("/compute/what-if", lazy(() => import("./compute/what-if-page"))),
  page("/compute/placements", lazy(() => import("./compute/placements-page"))),
  page("/compute/placements/$id", lazy(() => import("./compute/placement-page"))),
  page("/compute/pools/$id", lazy(() => import("./compute/pool-page"))),
  page("/tools", lazy(() => import("./tools/catalogue-page"))),
  page("/notifications", lazy(() => import("./notifications/channels-page"))),
  page("/notifications/$id", lazy(() => import("./notifications/channel-page"))),
  page("/tools/rules", lazy(() => import("./tools/rules-page"))),
  page("/tools/held", lazy(() => import("./tools/held-page"))),
  page("/tools/sandboxes", lazy(() => import("./tools/sandboxes-page"))),
  page("/tools/calls", lazy(() => import("./tools/calls-page"))),
  page("/tools/calls/$id", lazy(() => import("./tools/call-page"))),
  page("/tools/versions/$id/$version", lazy(() => import("./tools/tool-page"))),
  page("/changes", lazy(() => import("./changes/proposals-page"))),
  page("/changes/webhooks", lazy(() => import("./changes/webhooks-page"))),
  page("/changes/pipelines", lazy(() => import("./changes/pipelines-page"))),
  page("/changes/pipelines/$id", lazy(() => import("./changes/pipeline-page"))),
  page("/changes/proposals/$id", lazy(() => import("./changes/proposal-page"))),
]);

// Each session has a router, but they share this: it patches window.history, and two would undo each other's patch.
let history: RouterHistory | undefined;

export function createDashboardRouter() {
  history ??= createBrowserHistory();
  return createRouter({
    routeTree,
    history,
    parseSearch: parseParams,
    stringifySearch: stringifyParams,
    defaultPreload: "intent",
    // Another object is another page: nothing of the last one may linger while it loads.
    defaultRemountDeps: ({ params }) => params,
    defaultPendingComponent: Loading,
    defaultNotFoundComponent: NoSuchPage,
    defaultErrorComponent: Broken,
  });
}

declare module "@tanstack/react-router" {
  interface Register {
    router: ReturnType<typeof createDashboardRouter>;
  }
}

function NoSuchPage() {
  return (
    <Page title="No such page" asked={[]}>
      <div className="panel">
        <Empty icon="search" title="Nothing has this address">
          Search for an id above, or see <Link to="/">what needs attention</Link>.
        </Empty>
      </div>
    </Page>
  );
}

function Broken({ error }: ErrorComponentProps) {
  return (
    <Page title="This page could not be shown" asked={[]}>
      <div className="panel">
        <Empty icon="warning" title={String(error)}>
          The server may have been upgraded. <a href={location.href}>Load the page again</a>.
        </Empty>
      </div>
    </Page>
  );
}
