package e2e_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/tests/fake"
	"github.com/signalbox-router/signalbox/tests/suite"
)

// Markers, each of which is found only if it has leaked.
const (
	leakProviderKey = "marker-provider-3f9a"
	leakPrompt      = "zebrafinch"
	leakAnswer      = "kookaburra"
)

// leakPlaces stops the system, and returns everything that it told or kept.
func leakPlaces(t *testing.T, sys *suite.System, collector *otlpCollector) map[string]string {
	t.Helper()
	places := make(map[string]string)
	for _, path := range []string{"/v1/usage/attempts?page_size=1000", "/v1/usage/egress", "/v1/keys", "/v1/budgets", "/v1/models"} {
		places[path] = sys.Get(path).Want(http.StatusOK).Body
	}
	for _, p := range sys.Processes() {
		places["the metrics of "+p.Name] = p.Get("/metrics").Want(http.StatusOK).Body
	}
	// Spools and write-ahead logs are emptied at shutdown.
	leakReadData(t, sys, places)
	sys.Stop()
	leakReadData(t, sys, places)
	places["the logs"], places["telemetry"] = sys.Logs(), collector.everything()
	return places
}

func leakReadData(t *testing.T, sys *suite.System, places map[string]string) {
	t.Helper()
	for _, p := range sys.Processes() {
		dir := os.DirFS(p.DataDir)
		err := fs.WalkDir(dir, ".", func(path string, _ fs.DirEntry, err error) error {
			data, _ := fs.ReadFile(dir, path) // a folder, or a file that is gone, holds nothing
			places["the file "+path+" of "+p.Name] += string(data)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func leakCheck(t *testing.T, places map[string]string, markers ...string) {
	t.Helper()
	for place, content := range places {
		for _, marker := range markers {
			if at := strings.Index(content, marker); at >= 0 {
				t.Errorf("%q is in %s: %.500q", marker, place, content[max(0, at-300):])
			}
		}
	}
}

// leakEcho fails as careless servers do, quoting the request and its key.
func leakEcho(httpStatus int) func(fake.Request) fake.Reply {
	return func(r fake.Request) fake.Reply {
		message := suite.Quote(fmt.Sprintf("cannot serve %s for the key %s", r.LastUserText(), leakProviderKey))
		body := fmt.Sprintf(`{"type":"error","error":{"code":%d,"type":"invalid_request_error","status":"INVALID_ARGUMENT","message":%s}}`, httpStatus, message)
		return fake.Reply{Raw: &fake.Raw{Status: httpStatus, ContentType: "application/json", Body: body}}
	}
}

// leakProviders returns a provider of each kind, named after it, and their policy.
func leakProviders(t *testing.T) (providers []*fake.Provider, policy string) {
	policy = "degradation: {max_attempts: 1}\nproviders:\n"
	for _, kind := range fake.Kinds {
		p := fake.New(t, kind, fake.Options{Key: leakProviderKey})
		policy += fmt.Sprintf("  %s: {base_url: %q, model: %q, api_key_env: PROVIDER_KEY, circuit_breaker: {failure_threshold: 1000}}\n", kind, p.URL, p.Models()[0].Name)
		providers = append(providers, p)
	}
	return providers, policy
}

func TestKeysAndTextLeakNowhere(t *testing.T) {
	t.Parallel()
	const serviceSecret, wrongKey = "marker-service-secret-77c1", "marker-mistyped-key"
	suite.Both(t, func(t *testing.T, topology suite.Topology) {
		providers, policy := leakProviders(t)
		collector := otlpStart(t, "grpc", "")
		sys := suite.Start(t, topology, policy, accessAdminEnv, "PROVIDER_KEY="+leakProviderKey, "SIGNALBOX_SERVICE_SECRET="+serviceSecret,
			"SIGNALBOX_LOG_LEVEL=debug", "OTEL_EXPORTER_OTLP_PROTOCOL=grpc", "OTEL_EXPORTER_OTLP_ENDPOINT="+collector.url)
		caller := sys.As(sys.NewKey(`{"name": "ci"}`))
		replies := make(map[string]string)
		ask := func(c *suite.Client, model string, doors ...accessDoor) {
			for _, door := range doors {
				for _, stream := range []bool{false, true} {
					reply := c.Post(door.path, door.request(model, "List the pods of "+leakPrompt, stream))
					replies["a reply from "+door.path+" for "+model] += fmt.Sprint(reply.Header, reply.Body)
				}
			}
		}
		ask(sys.As(wrongKey), "auto", accessDoors...)
		ask(caller, "no-such-model", accessDoors...)
		calls := 0
		for _, p := range providers {
			p.Always(fake.Text("Ask the ", leakAnswer, " team."))
			ask(caller, string(p.Kind), accessDoors...)
			p.Always(fake.Reply{Text: []string{leakAnswer, " team"}, Fault: fake.Garbage, After: 1})
			ask(caller, string(p.Kind), accessNative, accessOpenAI)
			// A refused key comes last, since it takes the provider out of use.
			for _, httpStatus := range []int{400, 200, 500, 401} {
				p.Respond(leakEcho(httpStatus))
				ask(caller, string(p.Kind), accessDoors...)
			}
			if len(p.Calls()) < 8*len(accessDoors) || len(p.Rejections()) > 0 {
				t.Errorf("%s got %d calls, and rejected %v", p.Kind, len(p.Calls()), p.Rejections())
			}
			for _, call := range append(p.Calls(), p.Lookups()...) {
				leakCheck(t, map[string]string{"a URL": call.URI}, leakProviderKey)
			}
			if calls += len(p.Calls()); p.Received(caller.Key) {
				t.Errorf("%s was sent the caller's key", p.Kind)
			}
		}
		sys.AwaitUsage(calls)

		keys := []string{leakProviderKey, caller.Key, accessAdminKey, serviceSecret, wrongKey}
		leakCheck(t, replies, keys...)
		leakCheck(t, leakPlaces(t, sys, collector), append(keys, leakPrompt, leakAnswer)...)
		if len(collector.spans()) < calls {
			t.Errorf("only %d spans arrived for %d calls", len(collector.spans()), calls)
		}
	})
}

func TestCapturedTextIsNeverOfALocalOnlyRequest(t *testing.T) {
	t.Parallel()
	collector := otlpStart(t, "http/protobuf", "/v1/traces")
	sys := accessStart(t, suite.OneProcess, "telemetry: {capture_content: true}", accessAdminEnv, "OTEL_EXPORTER_OTLP_ENDPOINT="+collector.url)
	accessOpenAI.ask(sys.Client, "auto", accessQuery).Want(http.StatusOK)

	sys.ollama.Always(fake.Text(leakAnswer))
	local := sys.As(sys.NewKey(`{"name": "local", "local_only": true}`))
	released := sys.As(sys.NewKey(`{"name": "released", "allow_cloud": ["diagnose"]}`))
	for _, door := range accessDoors {
		door.ask(sys.Client, "auto", "Why does "+leakPrompt+" keep crashing?").Want(http.StatusOK)
		door.ask(released, "ollama", "Why does "+leakPrompt+" keep crashing?").Want(http.StatusOK)
		door.ask(sys.Client, "auto", "List the pods of "+leakPrompt, "X-Signalbox-Local-Only: true").Want(http.StatusOK)
		door.ask(local, "auto", "List the pods of "+leakPrompt).Want(http.StatusOK)
	}
	places := leakPlaces(t, sys.System, collector)
	leakCheck(t, places, leakPrompt, leakAnswer)
	for _, want := range []string{accessQuery, fake.DefaultText} {
		if !strings.Contains(places["telemetry"], want) {
			t.Errorf("%q was not captured", want)
		}
	}
}
