apiVersion: v2
name: signalbox
description: An LLM router for operations teams, as four services that scale apart
version: 0.1.0
appVersion: dev
# For the preStop hook that sleeps, which needs no shell in the image.
kubeVersion: ">=1.30.0-0"
