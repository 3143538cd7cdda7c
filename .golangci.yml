version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - forbidigo
    - misspell
    - unconvert
  settings:
    misspell:
      ignore-rules: [cancelled, cancelling]
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Since|Until)$
          msg: a rule takes the time as an argument
    # The floors of docs/architecture.md. That no subgraph imports another's internals, the compiler holds.
    depguard:
      rules:
        below-the-app:
          files: ["**/gateway/**", "**/subgraphs/**", "**/internal/service/**", "**/store/**", "**/graph/**", "**/internal/kernel/**", "!$test"]
          deny:
            - { pkg: github.com/rungraph/rungraph/internal/app, desc: imports run down the floors }
            - { pkg: github.com/rungraph/rungraph/internal/e2e, desc: imports run down the floors }
            - { pkg: github.com/rungraph/rungraph/internal/generate, desc: imports run down the floors }
            - { pkg: github.com/rungraph/rungraph/web, desc: imports run down the floors }
        below-the-subgraphs:
          files: ["**/internal/service/**", "**/store/**", "**/graph/**", "**/internal/kernel/**", "!$test"]
          deny:
            - { pkg: github.com/rungraph/rungraph/gateway, desc: imports run down the floors }
            - { pkg: github.com/rungraph/rungraph/subgraphs, desc: imports run down the floors }
        below-the-contract:
          files: ["**/store/**", "**/graph/**", "**/internal/kernel/**", "!$test"]
          deny:
            - { pkg: github.com/rungraph/rungraph/internal/service, desc: imports run down the floors }
        vocabulary:
          files: ["**/graph/**", "**/internal/kernel/**", "!$test"]
          deny:
            - { pkg: github.com/rungraph/rungraph/store, desc: imports run down the floors }
        kernel:
          files: ["**/internal/kernel/**", "!$test"]
          deny:
            - { pkg: github.com/rungraph/rungraph/graph, desc: imports run down the floors }
        product:
          files: ["!$test", "!**/internal/testkit/**", "!**/internal/e2e/**", "!**/subgraphtest/**"]
          deny:
            - { pkg: github.com/rungraph/rungraph/internal/testkit, desc: the test kit is for tests }
        subgraphs:
          files: ["**/subgraphs/**", "!$test"]
          deny:
            - { pkg: github.com/rungraph/rungraph/subgraphs/capacity$, desc: subgraphs meet only in the gateway }
            - { pkg: github.com/rungraph/rungraph/subgraphs/compute$, desc: subgraphs meet only in the gateway }
            - { pkg: github.com/rungraph/rungraph/subgraphs/tools$, desc: subgraphs meet only in the gateway }
            - { pkg: github.com/rungraph/rungraph/subgraphs/pipelines$, desc: subgraphs meet only in the gateway }
            - { pkg: github.com/rungraph/rungraph/subgraphs/rollouts$, desc: subgraphs meet only in the gateway }
            - { pkg: github.com/rungraph/rungraph/subgraphs/runs$, desc: subgraphs meet only in the gateway }
            - { pkg: github.com/rungraph/rungraph/subgraphs/notifications$, desc: subgraphs meet only in the gateway }
            - { pkg: github.com/rungraph/rungraph/gateway, desc: a subgraph asks others through its Env }
            - { pkg: database/sql, desc: store is the one door to a database }
            - { pkg: github.com/uptrace/bun, desc: store is the one door to a database }
        gateway:
          files: ["**/gateway/**"]
          deny:
            - { pkg: github.com/rungraph/rungraph/subgraphs, desc: the gateway knows no type of ours }
            - { pkg: github.com/rungraph/rungraph/graph, desc: the gateway knows no type of ours }
            - { pkg: github.com/rungraph/rungraph/store, desc: the gateway has no database }
            - { pkg: github.com/rungraph/rungraph/internal/service, desc: the gateway has no database }
        domain:
          files: ["**/internal/domain/**"]
          deny:
            - { pkg: github.com/rungraph/rungraph/store, desc: a rule runs no SQL }
            - { pkg: github.com/rungraph/rungraph/subgraphs/internal/load, desc: a rule runs no SQL }
            - { pkg: github.com/rungraph/rungraph/subgraphs/internal/command, desc: a rule runs no SQL }
  exclusions:
    generated: strict
    paths: [node_modules]
    rules:
      - path-except: internal/domain/
        linters: [forbidigo]

formatters:
  enable: [gofmt]
  exclusions:
    paths: [node_modules]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
