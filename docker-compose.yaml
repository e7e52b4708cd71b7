# The four services, PostgreSQL and Ollama. See docs/operations.md.
#
#   for v in SIGNALBOX_ADMIN_KEY SIGNALBOX_SERVICE_SECRET POSTGRES_PASSWORD; do echo "$v=$(openssl rand -hex 32)"; done >>.env
#   docker compose up --build --wait
#   docker compose exec ollama ollama pull qwen2.5:7b-instruct
name: signalbox

x-program: &program
  build:
    context: .
    args: {VERSION: "${SIGNALBOX_VERSION:-dev}"}
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Requests get 20 s to finish, and usage is flushed after that.
  stop_grace_period: 35s
  volumes:
    # A folder, since a file that is mounted alone misses the edits that replace it.
    - &policy
      type: bind
      source: ${SIGNALBOX_POLICY_DIR:-./deploy/compose/policy}
      target: /etc/signalbox
      read_only: true

x-variables:
  common: &common
    SIGNALBOX_CONFIG: /etc/signalbox/${SIGNALBOX_POLICY_FILE:-models.yaml}
    SIGNALBOX_SERVICE_SECRET: ${SIGNALBOX_SERVICE_SECRET:?make one with openssl rand -hex 32, and put it in .env}
    # A name without a dot counts as local.
    OLLAMA_HOST: http://ollama:11434
    OTEL_EXPORTER_OTLP_ENDPOINT:
    OTEL_EXPORTER_OTLP_HEADERS:
    OTEL_EXPORTER_OTLP_PROTOCOL:
  database: &database
    SIGNALBOX_DATABASE: postgres://signalbox@postgres:5432/signalbox?sslmode=disable
    PGPASSWORD: &password ${POSTGRES_PASSWORD:-${SIGNALBOX_SERVICE_SECRET}}
  admin: &admin
    SIGNALBOX_ADMIN_KEY: ${SIGNALBOX_ADMIN_KEY:?make one with openssl rand -hex 32, and put it in .env}

services:
  router:
    <<: *program
    # Each name leads to all of that service's replicas.
    command: [signalbox-router, --intent, "intent:8471", --scorer, "scorer:8471", --tokens, "tokens:8471"]
    environment:
      <<: [*common, *database, *admin]
      GEMINI_API_KEY:
      ANTHROPIC_API_KEY:
      OPENAI_API_KEY:
    # For any other variable that the policy names.
    env_file: [{path: .env, required: false}]
    # For --scale router=N, set both ports to ranges, such as 8480-8489 and 8490-8499. They are
    # not the default, because Docker may pick another port of a range at each start.
    ports:
      - ${SIGNALBOX_BIND:-127.0.0.1}:${SIGNALBOX_HTTP_PORTS:-8470}:8470
      - ${SIGNALBOX_BIND:-127.0.0.1}:${SIGNALBOX_GRPC_PORTS:-8471}:8471
    volumes:
      - *policy
      # The usage spool. The volume has no name, so that each replica gets its own.
      - {type: volume, target: /data}
    # Services stop in the reverse order, so the spool is shipped while tokens still runs.
    depends_on:
      intent: {condition: service_healthy}
      scorer: {condition: service_healthy}
      tokens: {condition: service_healthy}
      postgres: {condition: service_healthy}
      ollama: {condition: service_started}

  intent:
    <<: *program
    command: [signalbox-intent]
    environment: *common

  scorer:
    <<: *program
    command: [signalbox-scorer]
    environment:
      <<: [*common, *database]
    depends_on:
      postgres: {condition: service_healthy}

  tokens:
    <<: *program
    command: [signalbox-tokens]
    environment:
      <<: [*common, *database, *admin]
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: signalbox
      POSTGRES_DB: signalbox
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      # Over TCP, which the server does not open while it is first being set up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, signalbox]
      interval: 5s
      start_period: 60s

  ollama:
    image: ollama/ollama:0.24.0
    restart: unless-stopped
    environment:
      OLLAMA_NO_CLOUD: "1"
    volumes: ["ollama:/root/.ollama"]

  prometheus:
    profiles: [observability]
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    volumes:
      - ./deploy/compose/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/prometheus/rules.yml:/etc/prometheus/rules.yml:ro
      - prometheus:/prometheus

  # It has no accounts: anyone on this machine may look.
  grafana:
    profiles: [observability]
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/compose/grafana-datasource.yml:/etc/grafana/provisioning/datasources/signalbox.yml:ro
      - ./deploy/compose/grafana-dashboards.yml:/etc/grafana/provisioning/dashboards/signalbox.yml:ro
      - ./deploy/grafana:/etc/grafana/dashboards:ro
    depends_on: [prometheus]

volumes:
  postgres:
  ollama:
  prometheus:
