"""Streams an answer from Signalbox through Anthropic's SDK.

    pip install anthropic
    python examples/python/ask_anthropic.py "List the pods in the shop namespace"
"""

import os
import sys

import anthropic

client = anthropic.Anthropic(
    base_url=os.environ.get("SIGNALBOX_URL", "http://127.0.0.1:8470"),
    api_key=os.environ.get("SIGNALBOX_KEY", "unused"),
)
question = {"role": "user", "content": " ".join(sys.argv[1:])}
with client.messages.stream(model="auto", max_tokens=4096, messages=[question]) as stream:
    for text in stream.text_stream:
        print(text, end="", flush=True)
    print("\nanswered by", stream.response.headers["x-signalbox-model"])
