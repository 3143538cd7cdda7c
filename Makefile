# `make test` needs only Go. The other targets say what more they need.

export CGO_ENABLED ?= 0

.PHONY: build test test-postgres test-web test-race soak bench lint generate schema web

build:
	go build -o rungraph .

# On SQLite. Tests that need Node, Prometheus, nginx or a database server skip without them.
test:
	go test ./...

# The packages in which the database matters, on the server at RUNGRAPH_TEST_POSTGRES. ON_POSTGRES=./... takes everything.
ON_POSTGRES ?= ./store/... ./subgraphs/... ./internal/service/... ./internal/app/cli/... ./internal/e2e \
	$(addprefix ./internal/e2e/,crashes databases notifications runs tenants)
test-postgres:
	@test -n "$$RUNGRAPH_TEST_POSTGRES" || { echo "set RUNGRAPH_TEST_POSTGRES to a postgres:// URL" >&2; exit 1; }
	go test $(ON_POSTGRES)

# Needs Node 20 and Chromium.
test-web: build web/node_modules internal/e2e/node/node_modules
	cd web && npm test && RUNGRAPH_BINARY=$(CURDIR)/rungraph npm run e2e

# Where goroutines share the most. RACED=./... takes everything. Needs a C compiler.
RACED ?= ./store ./internal/service/... ./internal/kernel/cache ./subgraphs/internal/feed ./subgraphs/internal/watch \
	./gateway/internal/transport ./gateway/internal/upstream
test-race:
	CGO_ENABLED=1 go test -race $(RACED)

# The long form of every seeded test.
soak:
	RUNGRAPH_SOAK=1 go test -p 1 -timeout 0 ./...

# Side by side with Hive Gateway; see docs/performance.md. Needs Linux and Node 22.
BENCH ?= Gateway|Product|Growth|Commands|Distant|Size|Neighbour|Memory
bench: build rungraph-first internal/e2e/node/node_modules
	RUNGRAPH_BINARY=$(CURDIR)/rungraph RUNGRAPH_FIRST_RELEASE=$(CURDIR)/rungraph-first go test ./internal/e2e/bench -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 0

# The first release, which the benchmarks compare with. Needs the repository's history.
rungraph-first:
	tree=$$(mktemp -d) && git archive 046e0c4 | tar -x -C $$tree && go build -C $$tree -o $(CURDIR)/$@ . && rm -r $$tree

# Needs golangci-lint v2, which includes go vet, and Node 20. The packages that differ by system are also vetted for the others.
lint: web/node_modules
	for system in darwin windows; do GOOS=$$system go vet ./internal/kernel/child ./internal/app/listen ./internal/app/terminal || exit 1; done
	golangci-lint run
	cd web && npm run check

generate:
	go run ./internal/generate
	$(MAKE) schema

schema:
	go run ./internal/generate/schemas
	go tool genqlient internal/app/api/genqlient.yaml

# Needs Node 20.
web: web/node_modules
	cd web && npm run build

%/node_modules: %/package-lock.json
	cd $* && npm ci --no-audit --no-fund --loglevel=error
	touch $@
