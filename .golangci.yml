version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        core-is-the-bottom-layer:
          files: ["**/services/router/internal/core/**", "!$test"]
          deny:
            - pkg: github.com/signalbox-router/signalbox/services/router/internal/edge
              desc: imports point down, from edge to assistant to core
            - pkg: github.com/signalbox-router/signalbox/services/router/internal/assistant
              desc: imports point down, from edge to assistant to core
        assistant-is-below-edge:
          files: ["**/services/router/internal/assistant/**"]
          deny:
            - pkg: github.com/signalbox-router/signalbox/services/router/internal/edge
              desc: imports point down, from edge to assistant to core
  exclusions:
    presets: [std-error-handling, comments]
    rules:
      # gRPC sets the order of a method handler's parameters.
      - linters: [revive]
        text: context-as-argument
        source: grpc\.UnaryServerInterceptor
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/signalbox-router/signalbox]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
