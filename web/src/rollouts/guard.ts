import { type FragmentOf, graphql } from "../api/graphql";
import { GuardRule } from "./plan-review";

export const GuardDetail = graphql(
  `fragment GuardDetail on RolloutGuard { ...GuardRule verdict readings(last: 120) { at value verdict detail } }`,
  [GuardRule],
);
export type Guard = FragmentOf<typeof GuardDetail>;
