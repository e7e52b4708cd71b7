"""Asks Signalbox through its own API, with a client generated from proto/.

    pip install grpcio grpcio-tools
    examples/python/generate.sh /tmp/signalbox-client
    PYTHONPATH=/tmp/signalbox-client python examples/python/ask_grpc.py "List the pods in the shop namespace"
"""

import os
import sys

import grpc
from signalbox.router.v1 import router_pb2, router_pb2_grpc

with grpc.insecure_channel(os.environ.get("SIGNALBOX_ADDR", "127.0.0.1:8471")) as channel:
    reply = router_pb2_grpc.RouterServiceStub(channel).Generate(
        router_pb2.GenerateRequest(prompt=" ".join(sys.argv[1:])),
        metadata=[("authorization", "Bearer " + os.environ.get("SIGNALBOX_KEY", "unused"))],
    )
if reply.level >= router_pb2.LEVEL_CANNED:
    sys.exit(reply.text)  # Signalbox's own notice: no model answered
print(reply.text)
print("answered by", reply.model)
