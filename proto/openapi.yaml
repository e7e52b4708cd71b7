openapiOptions:
  file:
    - file: signalbox/intent/v1/intent.proto
      option:
        info:
          title: Signalbox
          description: The REST facade of the Signalbox gRPC services. A message, time or duration that is not set is written as null.
          version: v1
          license:
            name: Apache-2.0
        securityDefinitions:
          security:
            key:
              type: TYPE_API_KEY
              in: IN_HEADER
              name: x-api-key
        security:
          - securityRequirement:
              key: {}
  method:
    - method: signalbox.router.v1.RouterService.GenerateStream
      option:
        produces: [application/x-ndjson]
    - method: signalbox.router.v1.ChatService.ChatStream
      option:
        produces: [application/x-ndjson]
    - method: signalbox.tokens.v1.UsageService.ExportUsage
      option:
        produces: [text/csv]
