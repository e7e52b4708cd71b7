openapiOptions:
  file:
    - file: signalbox/intent/v1/intent.proto
      option:
        info:
          title: Signalbox
          description: The REST facade of the Signalbox gRPC services.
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
