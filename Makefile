BUF = GOWORK=off go tool -modfile=tools/buf/go.mod buf
LINT = $(shell GOWORK=off go tool -modfile=tools/lint/go.mod -n golangci-lint)
MODULES = $(shell go list -m -f '{{.Dir}}')

.PHONY: build test lint gen proto-imports tidy bench

build: ## The five programs, in bin/.
	go build -o bin/ ./cmd/signalbox $(foreach s,intent scorer router tokens,./services/$(s)/cmd/signalbox-$(s))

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
