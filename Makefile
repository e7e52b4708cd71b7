BUF = GOWORK=off go tool -modfile=tools/buf/go.mod buf
LINT = $(shell GOWORK=off go tool -modfile=tools/lint/go.mod -n golangci-lint)
MODULES = $(shell go list -m -f '{{.Dir}}')
PROGRAMS = ./cmd/signalbox $(foreach s,intent scorer router tokens,./services/$(s)/cmd/signalbox-$(s))

VERSION = $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
DIST = dist
BIN = bin

.PHONY: build static dist test lint gen proto-imports tidy bench

# gRPC's debug pages use templates, which keep the linker from dropping any method: a seventh of the program.
BUILD = go build -tags grpcnotrace

build: ## The five programs, in bin/.
	$(BUILD) -o "$(BIN)/" $(PROGRAMS)

static: ## The same as they are released: static, stripped, and stamped with VERSION.
	CGO_ENABLED=0 $(BUILD) -trimpath -buildvcs=false -o "$(BIN)/" \
		-ldflags '-s -w -X github.com/signalbox-router/signalbox/internal/server.release=$(VERSION)' $(PROGRAMS)

dist: ## An archive for each of PLATFORMS, and their checksums, in dist/.
	set -e; version='$(VERSION)'; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name=signalbox_$${version}_$${os}_$$arch; \
		GOOS=$$os GOARCH=$$arch $(MAKE) --silent static VERSION="$$version" BIN="$(DIST)/$$name"; \
		cp -R LICENSE README.md CHANGELOG.md docs "$(DIST)/$$name"; \
		COPYFILE_DISABLE=1 tar -czf "$(DIST)/$$name.tar.gz" -C "$(DIST)" "$$name"; \
		rm -r "$(DIST)/$$name"; \
	done; \
	cd "$(DIST)"; $$(command -v sha256sum || echo shasum -a 256) signalbox_"$$version"_*.tar.gz >SHA256SUMS

test: ## Every module: "./..." would cover the root module only.
	go test work

lint: proto-imports
	go vet work
	$(LINT) run $(addsuffix /...,$(MODULES))
	$(BUF) lint
	$(BUF) format --diff --exit-code proto

gen: proto-imports ## Regenerate gen/ from proto/.
	$(BUF) format --write proto
	$(BUF) generate

proto-imports: ## The files that proto/ imports, in third_party/proto.
	cd tools/proto && GOWORK=off go run ./imports ../../third_party/proto

tidy:
	for m in $(MODULES); do (cd $$m && go mod tidy) || exit 1; done

bench: build ## CPU per request, beside a plain Go reverse proxy.
	go run ./tests/cmd/bench $(BENCHFLAGS)
