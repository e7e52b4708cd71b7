version: v2
inputs:
  - directory: proto
plugins:
  - local: [go, tool, -modfile=tools/proto/go.mod, protoc-gen-go]
    out: gen
    opt: paths=source_relative
  - local: [go, tool, -modfile=tools/proto/go.mod, protoc-gen-go-grpc]
    out: gen
    opt: paths=source_relative
  - local: [go, tool, -modfile=tools/proto/go.mod, protoc-gen-grpc-gateway]
    out: gen
    opt: paths=source_relative
  - local: [go, tool, -modfile=tools/proto/go.mod, protoc-gen-openapiv2]
    out: gen/openapi
    strategy: all
    opt:
      - allow_merge=true
      - merge_file_name=signalbox
      - json_names_for_fields=false
      - openapi_configuration=proto/openapi.yaml
