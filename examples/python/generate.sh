#!/usr/bin/env bash
# Generates a Python client from proto/ into a folder. Needs Go and grpcio-tools.
set -euo pipefail
mkdir -p "${1:?usage: generate.sh FOLDER}"
out=$(cd "$1" && pwd)
cd "$(dirname "$0")/../.."

# The files that proto/ imports are printed from their Go descriptors.
imports=$(mktemp -d)
trap 'rm -rf "$imports"' EXIT
GOWORK=off go -C tools/proto run ./imports "$imports"

find proto "$imports" -name '*.proto' -print0 |
	xargs -0 "${PYTHON:-python3}" -m grpc_tools.protoc -I proto -I "$imports" --python_out="$out" --pyi_out="$out" --grpc_python_out="$out"
