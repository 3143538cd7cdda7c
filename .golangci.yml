version: "2"

run:
  timeout: 10m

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
    # No subgraph can import another's internals, which the compiler holds. These rules hold the rest.
    depguard:
      rules:
        subgraphs:
          files: ["**/subgraphs/**", "!$test"]
          deny:
            - { pkg: github.com/rungraph/rungraph/subgraphs/capacity$, desc: subgraphs meet only in the gateway }
            - { pkg: github.com/rungraph/rungraph/subgraphs/compute$, desc: subgraphs meet only in the gateway }
            - { pkg: github.com/rungraph/rungraph/subgraphs/tools$, desc: subgraphs meet only in the gateway }
            - { pkg: github.com/rungraph/rungraph/subgraphs/pipelines$, desc: subgraphs meet only in the gateway }
            - { pkg: github.com/rungraph/rungraph/subgraphs/rollouts$, desc: subgraphs meet only in the gateway }
            - { pkg: github.com/rungraph/rungraph/internal/services$, desc: subgraphs meet only in the gateway }
            - { pkg: database/sql, desc: store is the one door to a database }
            - { pkg: github.com/uptrace/bun, desc: store is the one door to a database }
        gateway:
          files: ["**/gateway/**"]
          deny:
            - { pkg: github.com/rungraph/rungraph/subgraphs, desc: the gateway knows no type of ours }
            - { pkg: github.com/rungraph/rungraph/graph, desc: the gateway knows no type of ours }
            - { pkg: github.com/rungraph/rungraph/store, desc: the gateway has no database }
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
