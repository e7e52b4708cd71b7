# See docs/operations.md. The chart runs Signalbox alone: bring PostgreSQL and Ollama.

# No image is published. Build the Dockerfile, and push it to your own registry.
image:
  repository: signalbox
  tag: "" # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: [] # such as [{name: registry}]

# A Secret that you make, so that no key passes through Helm. By default it has the name of
# the router's Service. It needs SIGNALBOX_ADMIN_KEY, SIGNALBOX_SERVICE_SECRET and
# SIGNALBOX_DATABASE. Routers get all of it as variables, so put providers' keys there too.
secretName: ""

# The text of the policy file: --set-file policy=models.json. Pods reload it as they run.
policy: "{}"

# Ollama's Service, for a policy that gives it no base_url.
ollama:
  service: ollama
  namespace: "" # the release's
  port: 11434

# How long the cluster's DNS may give an old answer. A pod of an inner service serves on for
# a little longer than this after it is deleted, until routers have found its successor.
dnsCacheSeconds: 30

# For each service:
#   replicas      counts only while autoscaling is off
#   cpu           is requested, and not limited; cpuPercent is a share of it
#   memoryMiB     is the limit; half is requested, and half is --max-memory
#   drainSeconds  is how long requests get to finish
router:
  replicas: 2
  autoscaling: {enabled: true, minReplicas: 2, maxReplicas: 6, cpuPercent: 70}
  maxUnavailable: 1
  cpu: 500m
  memoryMiB: 1024
  drainSeconds: 60
  # How long it first goes on taking requests, until load balancers have dropped it.
  drainDelaySeconds: 10
  # Each replica has its own volume, which outlives it. Neither key can change in an upgrade.
  spool: {size: 1Gi, storageClass: ""}
  service: {type: ClusterIP, annotations: {}}
  env: []
intent:
  replicas: 2
  autoscaling: {enabled: true, minReplicas: 2, maxReplicas: 6, cpuPercent: 70}
  maxUnavailable: 1
  cpu: 250m
  memoryMiB: 512
  drainSeconds: 20
  env: []
scorer:
  replicas: 2
  autoscaling: {enabled: true, minReplicas: 2, maxReplicas: 4, cpuPercent: 70}
  maxUnavailable: 1
  cpu: 250m
  memoryMiB: 512
  drainSeconds: 20
  env: []
tokens:
  replicas: 2
  autoscaling: {enabled: true, minReplicas: 2, maxReplicas: 3, cpuPercent: 70}
  maxUnavailable: 1
  cpu: 250m
  memoryMiB: 512
  drainSeconds: 20
  env: []

# For every pod, in Kubernetes' own forms.
env: []
volumes: []
volumeMounts: []
podAnnotations: {}
nodeSelector: {}
tolerations: []

# Routers may call the inner services, and all but tokens may call the Ollama above.
# Whatever else is not listed here is denied. Ports are the pods' own, not their Services'.
networkPolicy:
  enabled: true
  # Peers that may call the router. With none listed, anyone who has a key may.
  callers: []
  # Peers that may reach /metrics. On a router that port is also the API's, so if you
  # list callers, narrow this too.
  scrapers:
    - namespaceSelector: {}
  # Lists of egress rules.
  egress:
    # From every pod. It names no peer, since a node's own DNS cache is not a pod.
    dns:
      - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    # From router, scorer and tokens.
    database:
      - ports: [{port: 5432}]
    # From routers: cloud providers, webhooks, Telegram and fetched pages.
    providers:
      - ports: [{port: 443}]
    # From router, intent and scorer: any other server of local models.
    localModels: []
    # From every pod: an OTLP collector.
    telemetry: []
