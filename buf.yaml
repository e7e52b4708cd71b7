version: v2
modules:
  - path: proto
  # Printed from the Go descriptors by "make gen", so that no registry is needed.
  - path: third_party/proto
lint:
  use: [STANDARD]
  ignore: [third_party/proto]
breaking:
  use: [FILE]
