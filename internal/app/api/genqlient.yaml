schema: ../../../graph/schema.graphql
operations: ["*.graphql"]
generated: operations.go
package: api
bindings:
  BigInt: { type: string }
  DateTime: { type: time.Time }
  Decimal: { type: string }
  JSON: { type: encoding/json.RawMessage }
  NotificationChannelInput: { type: github.com/rungraph/rungraph/internal/app/api.AddressedChannel }
  PageInfo: { type: github.com/rungraph/rungraph/internal/app/api.PageInfo, expect_exact_fields: "{ hasNextPage endCursor }" }
  ProposalCommitInput: { type: github.com/rungraph/rungraph/internal/app/api.Commit }
  QuotaInput: { type: github.com/rungraph/rungraph/internal/app/api.Quota }
  RolloutPlanInput: { type: github.com/rungraph/rungraph/internal/app/api.Plan }
  ToolRuleInput: { type: github.com/rungraph/rungraph/internal/app/api.Rule }
  WorkerPoolInput: { type: github.com/rungraph/rungraph/internal/app/api.SizedPool }
