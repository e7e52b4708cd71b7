package rest_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/signalbox-router/signalbox/internal/server"
)

func TestReplies(t *testing.T) {
	url := start(t)
	for _, tt := range []struct {
		route, body string
		headers     []string
		status      int
		want        string
	}{
		{"POST /v1/route", `{"text": "a&b=%"}`, []string{"Content-Type", "application/x-www-form-urlencoded"}, 200, `"model":"a&b=%"`},
		{"POST /v1/route", `{}`, nil, 200, `"local_only":false`},
		{"POST /v1/generate:countTokens", `{"model": "m"}`, nil, 200, `"model":"m"`},
		{"GET /v1/usage?group_by=day&group_by=key", "", nil, 200, `"top_models":["day","key"]`},
		{"GET /v1/usage", "", nil, 200, `"requests":3,`},
		{"POST /v1/route/", `{"text": "a"}`, nil, 200, `"model":"a"`},
		{"GET /v1/usage/?group_by=day", "", nil, 200, `"top_models":["day"]`},
		{"GET /v1/usage/attempts?intent=code_review", "", nil, 200, `"intent":"CODE_REVIEW"`},
		{"GET /v1/usage/attempts?intent=", "", nil, 200, `"intent":"INTENT_UNSPECIFIED"`},
		{"GET /openapi.json", "", nil, 200, `"/v1/route"`},

		{"GET /v1/usage", "", []string{"X-Api-Key", ""}, 401, "an API key is needed"},
		{"GET /nowhere", "", []string{"X-Api-Key", ""}, 401, "an API key is needed"},
		{"GET /v1/usage/egress", "", nil, 403, "admin"},

		{"GET /nowhere", "", nil, 404, "/openapi.json"},
		{"POST /chat/completions", "{}", nil, 404, "must end in /v1"},
		{"POST /v1/v1/messages", "{}", nil, 404, "must not end in /v1"},
		{"GET /v1/usage%2F", "", nil, 404, "no route"},
		{"GET /v1/usage/attempts?intent=diagnos", "", nil, 400, `did you mean \"diagnose\"`},
		{"GET /v1/%ff", "", nil, 400, "UTF-8"},
		{"GET /v1/route", "", nil, 405, "GET /v1/route"},
		{"POST /v1/usage", "{}", []string{"X-HTTP-Method-Override", "GET"}, 405, "POST /v1/usage"},
		{"POST /v1/route", "", nil, 400, "empty"},
		{"POST /v1/route", `{"text": 1}`, nil, 400, "text: "},
		{"POST /v1/route?local_only=true", `{}`, nil, 400, "JSON body"},
		{"POST /v1/generate", `{"temperature": 3}`, nil, 400, "temperature"},
		{"POST /v1/generate:stream", `{"temperature": 3}`, nil, 400, "temperature"},
		{"POST /v1/route", strings.Repeat(" ", server.MaxRequestBytes+1), nil, 413, "32 MiB"},
		{"GET /v1/usage?modle=x", "", nil, 400, `\"model\"`},
		{"GET /v1/usage?page_size=many", "", nil, 400, "page_size"},
		{"GET /v1/usage?model=%ff", "", nil, 400, "UTF-8"},
		{"GET /v1/usage?model=%zz", "", nil, 400, "escape"},
		{"GET /v1/usage?model.name=x", "", nil, 400, "model"},
		{"GET /v1/usage", "", []string{"Grpc-Timeout", "soon"}, 400, "timeout"},
	} {
		got := send(t, url, tt.route, tt.body, tt.headers...)
		if got.status != tt.status || !strings.Contains(got.body, tt.want) || !json.Valid([]byte(got.body)) {
			t.Errorf("%s %.40s: %d %.300s, want %d with %s", tt.route, tt.body, got.status, got.body, tt.status, tt.want)
		}
	}
}

func TestOnlyListedHeadersReachAService(t *testing.T) {
	url := start(t)
	for _, tt := range []struct{ header, value, metadata, want string }{
		{"X-Signalbox-Local-Only", "true", "x-signalbox-local-only", "true"},
		{"X-Signalbox-Context", "[\"支付😀\",\t1]", "x-signalbox-context", "[\"支付😀\",\t1]"},
		{"Authorization", "Bearer " + callerKey, "authorization", "Bearer " + callerKey},
		{"Cookie", "a=b", "cookie", ""},
		{"X-Signalbox-Service-Secret", "guess", "x-signalbox-service-secret", ""},
		{"Grpc-Metadata-X-Signalbox-Service-Secret", "guess", "x-signalbox-service-secret", ""},
		{"X-Forwarded-For", "192.0.2.1", "x-forwarded-for", ""},
	} {
		got := send(t, url, "POST /v1/generate", fmt.Sprintf(`{"prompt": %q}`, tt.metadata), tt.header, tt.value)
		if !strings.HasPrefix(got.body, fmt.Sprintf(`{"text":%q,`, tt.want)) {
			t.Errorf("%s: got %.100s, want the text %q", tt.header, got.body, tt.want)
		}
	}
}

func TestStatusAndHeadersComeBack(t *testing.T) {
	url := start(t)
	for code, want := range map[codes.Code]int{
		codes.OK: 200, codes.NotFound: 404, codes.FailedPrecondition: 422, codes.ResourceExhausted: 429, codes.Unavailable: 503,
	} {
		got := send(t, url, "POST /v1/generate", fmt.Sprintf(`{"max_tokens": %d}`, code))
		if got.status != want || got.header.Get("X-Request-Id") != "r1" || got.header.Get("Retry-After") != "7" ||
			strings.Contains(fmt.Sprint(got.header), "private") {
			t.Errorf("%v: %d %v, want %d", code, got.status, got.header, want)
		}
	}
}

func TestStreams(t *testing.T) {
	url := start(t)
	const result, failure = `{"result":{"text":`, `{"error":{"code":14,`
	for _, tt := range []struct {
		name, prompt string
		end          codes.Code
		status       int
		lines        []string
	}{
		{"whole", "one two", codes.OK, 200, []string{result + `"one"`, result + `"two"`}},
		{"empty", "", codes.OK, 200, nil},
		{"fails before any content", "", codes.Unavailable, 503, []string{`{"code":14,`}},
		{"fails after content", "one", codes.Unavailable, 200, []string{result + `"one"`, failure}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			got := send(t, url, "POST /v1/generate:stream", fmt.Sprintf(`{"prompt": %q, "max_tokens": %d}`, tt.prompt, tt.end))
			lines := strings.Split(got.body, "\n")
			if got.status != tt.status || len(lines) != len(tt.lines)+1 || got.header.Get("X-Request-Id") != "r1" {
				t.Fatalf("got %+v", got)
			}
			for i, want := range tt.lines {
				if !strings.HasPrefix(lines[i], want) {
					t.Errorf("line %d is %s, want %s", i, lines[i], want)
				}
			}
		})
	}
}

func TestAStreamsMethodEndsWhenItsCallerLeaves(t *testing.T) {
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, start(t)+"/v1/generate:stream", strings.NewReader(`{"model": "endless"}`))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("X-Api-Key", callerKey)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	leave()
	if err := <-cutOff; status.Code(err) != codes.Canceled {
		t.Errorf("the method's last send gave %v", err)
	}
}
