# The policy of docker-compose.yaml. Saving it is enough: all four services reload it.
# These are the built-in providers. See docs/configuration.md for what else can be set.
providers:
  ollama: {}
  gemini: {}
  claude: {}
