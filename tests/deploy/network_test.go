package deploy_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/signalbox-router/signalbox/tests/suite"
)

// An endpoint is written "namespace/name", or as a bare name when it is outside the cluster.
// In the namespace ops, the four services' names stand for their pods.
type endpoint struct {
	namespace string
	labels    gjson.Result
}

func (r release) endpoint(written string) endpoint {
	namespace, name, isPod := strings.Cut(written, "/")
	switch {
	case !isPod:
		return endpoint{}
	case slices.Contains(services, name):
		return endpoint{namespace, r.labels(name)}
	}
	return endpoint{namespace, gjson.Parse(`{"app": "` + name + `"}`)}
}

func (e endpoint) is(peer gjson.Result) bool {
	if e.namespace == "" || peer.Get("ipBlock").Exists() {
		return false
	}
	inNamespace := e.namespace == "ops"
	if selector := peer.Get("namespaceSelector"); selector.Exists() {
		inNamespace = matches(selector.Get("matchLabels"), gjson.Parse(`{"kubernetes.io/metadata.name": "`+e.namespace+`"}`))
	}
	return inNamespace && matches(peer.Get("podSelector.matchLabels"), e.labels)
}

// anyOf is true of an empty list too, as in a NetworkPolicy.
func anyOf(list gjson.Result, fits func(gjson.Result) bool) bool {
	return len(list.Array()) == 0 || slices.ContainsFunc(list.Array(), fits)
}

// admits applies Kubernetes' rules to one end of a connection. A port is "53" or "53/UDP".
func (r release) admits(direction, peers string, self, other endpoint, port string) bool {
	isolated := false
	for _, policy := range r.kinds("NetworkPolicy") {
		spec := policy.Get("spec")
		if self.namespace != "ops" || !matches(spec.Get("podSelector.matchLabels"), self.labels) || !slices.Contains(texts(spec.Get("policyTypes")), direction) {
			continue
		}
		isolated = true
		for _, rule := range spec.Get(strings.ToLower(direction)).Array() {
			if anyOf(rule.Get(peers), other.is) && anyOf(rule.Get("ports"), func(p gjson.Result) bool {
				return port == strings.TrimSuffix(p.Get("port").Raw+"/"+strings.TrimPrefix(p.Get("protocol").Str, "TCP"), "/")
			}) {
				return true
			}
		}
	}
	return !isolated
}

func (r release) allows(from, to, port string) bool {
	source, target := r.endpoint(from), r.endpoint(to)
	return r.admits("Egress", "to", source, target, port) && r.admits("Ingress", "from", target, source, port)
}

// checkFlows takes, for each "FROM TO PORT" with one * in it, the services that may stand for the *.
func checkFlows(t *testing.T, r release, flows map[string]string) {
	t.Helper()
	for flow, want := range flows {
		allowed := slices.DeleteFunc(slices.Clone(services), func(service string) bool {
			parts := strings.Fields(strings.Replace(flow, "*", "ops/"+service, 1))
			return !r.allows(parts[0], parts[1], parts[2])
		})
		if got := strings.Join(allowed, " "); got != want {
			t.Errorf("%s is allowed for %q, want %q", flow, got, want)
		}
	}
}

const everyService = "intent scorer tokens router"

func TestNetworkPoliciesAllowWhatIsNeededAndNoMore(t *testing.T) {
	checkFlows(t, render(t), map[string]string{
		"* kube-system/coredns 53/UDP": everyService,
		"* node-cache 53":              everyService,
		"* data/postgres 5432":         "scorer tokens router",
		"* managed-postgres 5432":      "scorer tokens router",
		"* ops/ollama 11434":           "intent scorer router",
		"* elsewhere 11434":            "",
		"* cloud 443":                  "router",
		"* elsewhere 80":               "",
		"* ops/intent 8471":            "router",
		"* ops/scorer 8471":            "router",
		"* ops/tokens 8471":            "router",
		"monitoring/prometheus * 8470": everyService,
		"ops/app * 8471":               "router",
		"other/router * 8471":          "router",
		"load-balancer * 8470":         "router",
	})
}

// narrowed sets most of the chart's values to something other than their defaults.
const narrowed = `
image: {repository: registry.example/signalbox, tag: "1.0", pullSecrets: [{name: registry}]}
secretName: keys
policy: '{"aliases": {"a": "{{ auto }}"}}'
ollama: {namespace: models}
router:
  autoscaling: {enabled: false}
  maxUnavailable: 25%
  cpu: 2
  memoryMiB: 4096
  spool: {size: 5Gi, storageClass: fast}
  service: {type: LoadBalancer, annotations: {example.com/internal: "true"}}
  env: [{name: GOMEMLIMIT, value: 3GiB}]
env: [{name: OLLAMA_HOST, value: "http://gpu-1:11434"}]
volumes: [{name: ca, secret: {secretName: postgres-ca}}]
volumeMounts: [{name: ca, mountPath: /etc/postgres}]
podAnnotations: {prometheus.io/scrape: "false"}
nodeSelector: {pool: ops}
tolerations: [{key: ops, operator: Exists}]
networkPolicy:
  callers: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: apps}}}]
  scrapers: []
  egress:
    providers: []
    localModels: [{ports: [{port: 8000}]}]
    telemetry: [{ports: [{port: 4318}]}]
`

func TestNetworkPoliciesFollowTheValues(t *testing.T) {
	checkFlows(t, render(t, "--values", suite.WriteFile(t, "values.yaml", narrowed)), map[string]string{
		"apps/bot * 8470":              "router",
		"monitoring/prometheus * 8470": "",
		"load-balancer * 8471":         "",
		"* models/ollama 11434":        "intent scorer router",
		"* ops/ollama 11434":           "",
		"* gpu-1 8000":                 "intent scorer router",
		"* otel/collector 4318":        everyService,
		"* cloud 443":                  "",
	})
	checkFlows(t, render(t, "--set", "networkPolicy.enabled=false"), map[string]string{"* elsewhere 80": everyService})
}
