# What the subgraphs share. `make generate` adds each one's schema, bindings and output paths.

federation:
  version: 2

omit_complexity: true
omit_getters: true
omit_root_models: true
omit_gqlgen_version_in_file_notice: true
skip_mod_tidy: true
skip_validation: true

directives:
  needs:
    skip_runtime: true # enforced for every mutation at once, in subgraphs/internal/engine

autobind:
  - github.com/rungraph/rungraph/subgraphs/internal/entity
  - github.com/rungraph/rungraph/subgraphs/internal/rule

models:
  ID:
    model:
      - github.com/99designs/gqlgen/graphql.ID
      - github.com/rungraph/rungraph/subgraphs/internal/scalar.GUID
  Int:
    model: github.com/99designs/gqlgen/graphql.Int
  DateTime:
    model: github.com/rungraph/rungraph/subgraphs/internal/scalar.DateTime
  Decimal:
    model: github.com/rungraph/rungraph/subgraphs/internal/scalar.Decimal
  BigInt:
    model: github.com/rungraph/rungraph/subgraphs/internal/scalar.BigInt
  JSON:
    model: github.com/rungraph/rungraph/graph.JSON
  PageInfo:
    model: github.com/rungraph/rungraph/graph.PageInfo
  Role:
    model: github.com/rungraph/rungraph/graph.Role
  Viewer:
    model: github.com/rungraph/rungraph/graph.Caller
  Action:
    model: github.com/rungraph/rungraph/subgraphs/internal/command.Action
  HistoryEntry:
    model: github.com/rungraph/rungraph/subgraphs/internal/command.HistoryEntry
  Concern:
    model: github.com/rungraph/rungraph/subgraphs/internal/concern.Concern
  ConcernKind:
    model: github.com/rungraph/rungraph/subgraphs/internal/concern.Kind
  ConcernItem:
    model: github.com/rungraph/rungraph/subgraphs/internal/concern.Item
  Retention:
    model: github.com/rungraph/rungraph/subgraphs/internal/retention.Periods
  FeedEntry:
    model: github.com/rungraph/rungraph/subgraphs/internal/feed.Entry
  FeedPage:
    model: github.com/rungraph/rungraph/subgraphs/internal/feed.Page
  FeedHead:
    model: github.com/rungraph/rungraph/subgraphs/internal/feed.Head
