package deploy_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/signalbox-router/signalbox/tests/suite"
)

const (
	chart = "deploy/helm/signalbox"
	// flushTime is the most that a program takes after its drain: to unwind, and to ship usage and telemetry.
	flushTime = 8 * time.Second
)

// A release is the objects that the chart makes.
type release []gjson.Result

// documents returns a YAML stream as JSON.
func documents(t *testing.T, stream string) (all []gjson.Result) {
	t.Helper()
	for decoder := yaml.NewDecoder(strings.NewReader(stream)); ; {
		var document any
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return all
		} else if err != nil {
			t.Fatal(err)
		}
		all = append(all, gjson.ParseBytes(must(json.Marshal(document))(t)))
	}
}

func template(t *testing.T, args ...string) *suite.Result {
	t.Helper()
	return tool(t, "helm", append([]string{"template", "signalbox", source(t, chart), "--namespace", "ops"}, args...)...).Run(t)
}

func render(t *testing.T, args ...string) release {
	t.Helper()
	return documents(t, template(t, args...).Want(0).Stdout)
}

func (r release) kinds(kinds ...string) release {
	return slices.DeleteFunc(slices.Clone(r), func(o gjson.Result) bool { return !slices.Contains(kinds, o.Get("kind").Str) })
}

// find returns a result that does not exist if there is no such object.
func (r release) find(name string, kinds ...string) (found gjson.Result) {
	for _, o := range r.kinds(kinds...) {
		if o.Get("metadata.name").Str == name {
			found = o
		}
	}
	return found
}

func (r release) workload(service string) gjson.Result {
	return r.find("signalbox-"+service, "Deployment", "StatefulSet")
}

func (r release) labels(service string) gjson.Result {
	return r.workload(service).Get("spec.template.metadata.labels")
}

func (r release) pod(service string) gjson.Result {
	return r.workload(service).Get("spec.template.spec")
}

func matches(selector, labels gjson.Result) bool {
	for key, want := range selector.Map() {
		if labels.Map()[key].Str != want.Str {
			return false
		}
	}
	return true
}

func (r release) selected(selector gjson.Result) []string {
	return slices.DeleteFunc(slices.Clone(services), func(service string) bool { return !matches(selector, r.labels(service)) })
}

func (r release) port(service, name string) string {
	return r.pod(service).Get(`containers.0.ports.#(name=="` + name + `").containerPort`).Raw
}

// container does a kubelet's part in making one replica.
func (r release) container(t *testing.T, service string, secrets map[string]map[string]string) *container {
	pod := r.pod(service)
	spec := pod.Get("containers.0")
	c := &container{
		service: service, argv: append(texts(spec.Get("command")), texts(spec.Get("args"))...),
		env: readImage(t).env, mounts: map[string]string{},
	}
	for _, secret := range texts(spec.Get("envFrom.#.secretRef.name")) {
		for name, value := range secrets[secret] {
			c.env = append(c.env, name+"="+value)
		}
	}
	for _, variable := range spec.Get("env").Array() {
		value := variable.Get("value").Str
		if ref := variable.Get("valueFrom.secretKeyRef"); ref.Exists() {
			if value = secrets[ref.Get("name").Str][ref.Get("key").Str]; value == "" {
				t.Fatalf("%s: no secret has %s", service, ref)
			}
		}
		c.env = append(c.env, variable.Get("name").Str+"="+value)
	}
	for _, mount := range spec.Get("volumeMounts").Array() {
		dir := t.TempDir()
		c.mounts[mount.Get("mountPath").Str] = dir
		configMap := pod.Get(`volumes.#(name=="` + mount.Get("name").Str + `").configMap.name`).Str
		for name, content := range r.find(configMap, "ConfigMap").Get("data").Map() {
			write(t, dir, name, content.Str)
		}
	}
	return c
}

func TestChartRunsTwoOfEachService(t *testing.T) {
	p := newProviders(t)
	r := render(t, "--set-file", "policy="+suite.WriteFile(t, "models.yaml", p.policy), "--set", "ollama.namespace=models")
	secrets := map[string]map[string]string{"signalbox": {
		"SIGNALBOX_ADMIN_KEY": adminKey, "SIGNALBOX_SERVICE_SECRET": serviceSecret, "ANTHROPIC_API_KEY": cloudKey,
		"SIGNALBOX_DATABASE": "postgres://app@db:5432/app?sslmode=disable", "PGPASSWORD": password,
	}}
	s := &stage{servers: map[string]string{"ollama.models.svc:11434": p.ollamaAddr(), "db:5432": startPostgres(t, "app", password, "app")}}
	s.named = func(host string) (replicas []*container) {
		service := r.find(host, "Service").Get("spec")
		if service.Get("clusterIP").Str != "None" {
			t.Fatalf("%s is not a headless Service", host)
		}
		for _, name := range r.selected(service.Get("selector")) {
			replicas = append(replicas, s.of(name)...)
		}
		return replicas
	}
	for _, service := range slices.Concat(services, services) {
		s.containers = append(s.containers, r.container(t, service, secrets))
	}
	s.start(t)
	for _, c := range s.containers {
		for _, kind := range []string{"startupProbe", "readinessProbe", "livenessProbe"} {
			probe := r.pod(c.service).Get("containers.0." + kind + ".httpGet")
			kubelet := c.client(t, r.port(c.service, probe.Get("port").Str), "")
			suite.Eventually(t, c.service+"'s "+kind, func() bool {
				return kubelet.Get(probe.Get("path").Str, "Host: 10.1.2.3:8470").Status == http.StatusOK
			})
		}
		scraped := r.workload(c.service).Get("spec.template.metadata.annotations").Map()["prometheus.io/port"].Str
		c.client(t, scraped, "").Get("/metrics", "Host: 10.1.2.3:"+scraped).Want(http.StatusOK)
	}
	front := r.find("signalbox", "Service").Get("spec")
	if got := r.selected(front.Get("selector")); !slices.Equal(got, []string{"router"}) {
		t.Errorf("callers reach %v", got)
	}
	checkJob(t, s, r.port("router", front.Get("ports.#(port==8470).targetPort").Str), p)
}
