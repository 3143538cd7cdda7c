import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql";
import { useRead } from "../api/read";
import { count, day, hour } from "../format";
import { useAddress } from "./address";
import { Empty } from "./panel";

const RetentionQuery = graphql(`
  query Retention {
    retention { leaseDays placementDays invocationYears proposalYears pipelineRunYears webhookDeliveryDays }
  }
`);

/** The period that applies to one kind of row. */
export type Period = keyof NonNullable<ResultOf<typeof RetentionQuery>["retention"]>;

/** Null where no period is known: nothing purges such rows, or their service is not answering. */
export function useRetention(period: Period | undefined): { text: string; covers(at: number): boolean } | null {
  const { data } = useRead(RetentionQuery, {}, { pause: !period, follows: false, everyMs: hour });
  const length = period && data?.retention?.[period];
  if (!length) return null;
  const [unit, ms] = period.endsWith("Years") ? ["year", 365 * day] : ["day", day];
  return { text: count(length, unit), covers: (at) => at > Date.now() - length * ms };
}

export function KeptFor({ period }: { period: Period | undefined }) {
  const kept = useRetention(period);
  return kept && `They are kept for ${kept.text}.`;
}

interface Props {
  /** Plural, in lower case. */
  noun: string;
  period?: Period;
  /** How the first one comes to be. */
  children?: ReactNode;
}

/** Says why a list is empty: its rows have been purged, none match, or there have been none. */
export function NoRows({ noun, period, children }: Props) {
  const { params, during } = useAddress();
  const kept = useRetention(period);
  if (kept && during?.to && !kept.covers(Date.parse(during.to))) {
    return (
      <Empty icon="archive" title="Older than retention">
        There may have been {noun} on that day, but they are kept for {kept.text}.
      </Empty>
    );
  }
  if (Object.keys(params).length > 0) {
    return (
      <Empty icon="search" title={`No ${noun} match`}>
        Try fewer filters. <KeptFor period={period} />
      </Empty>
    );
  }
  return (
    <Empty title={`No ${noun}`}>
      {children} <KeptFor period={period} />
    </Empty>
  );
}
