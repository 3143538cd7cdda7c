import { lazy, Suspense } from "react";
import { type FragmentOf, graphql } from "../api/graphql";
import type { Part } from "../api/part";
import { number, whole } from "../format";
import { Empty, Loaded, Loading } from "../ui/panel";
import { Facts } from "../ui/text";

const UsageChart = lazy(() => import("./usage-chart"));

export const UsageReport = graphql(`
  fragment UsageReport on CapacityReport {
    total { leases executionMinutes cpuMinutes }
    days { day usage { executionMinutes } }
  }
`);

interface Props {
  report: Part<FragmentOf<typeof UsageReport>>;
  /** The quota's minutes for a day. */
  limit: number | null | undefined;
}

export function Usage({ report, limit }: Props) {
  return (
    <Loaded part={report}>
      {({ total, days }) => {
        if (total.leases === 0 && Number(total.executionMinutes) === 0)
          return <Empty title="Nothing ran on these days" />;
        const points = days.map(({ day, usage }) => ({ day, minutes: Number(usage.executionMinutes) }));
        return (
          <div className="padded column">
            <Facts
              across
              of={{
                Leases: number(total.leases),
                Minutes: whole(total.executionMinutes),
                "CPU minutes": whole(total.cpuMinutes),
                "Busiest day": `${whole(Math.max(...points.map(({ minutes }) => minutes)))} min`,
                "Daily quota": typeof limit === "number" ? `${whole(limit)} min` : "No limit",
              }}
            />
            <div className="chart">
              <Suspense fallback={<Loading />}>
                <UsageChart points={points} limit={limit ?? undefined} />
              </Suspense>
            </div>
          </div>
        );
      }}
    </Loaded>
  );
}
