package sensitive_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive"
	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive/sensitivetest"
)

const benchSize = 64 << 10

// shuffled strings pieces together at random, so that the branch predictor cannot learn the text.
func shuffled(pieces ...string) []byte {
	r, g := rand.New(rand.NewPCG(1, 1)), sensitivetest.New(1)
	var text []byte
	for len(text) < benchSize {
		text = append(text, g.Expand(pieces[r.IntN(len(pieces))])...)
	}
	return text
}

func benchScan(b *testing.B, name string, text []byte) {
	s := newScanner(b, sensitive.Options{})
	b.Run(name, func(b *testing.B) {
		s.Scan(text, sensitive.All) // builds the automata that this text needs
		b.SetBytes(int64(len(text)))
		b.ReportAllocs()
		for b.Loop() {
			if f, found := s.Scan(text, sensitive.All); found {
				b.Fatalf("the scan stopped early, at %s: %q", f.Rule, text[f.Offset:f.End])
			}
		}
	})
}

func BenchmarkClean(b *testing.B) {
	for _, language := range []string{"en", "zh"} {
		benchScan(b, language, shuffled(sensitivetest.Answers(language)...))
	}
}

// Each is made only of near misses of one family of rules, and has to be read to its end.
var hostile = map[string][]string{
	"key talk":    {"Rotate the api key and the auth token, then store the password in the secret. "},
	"passwords":   {"password ", "passwd ", "pass ", "pwd "},
	"tokens":      {"token ", "secret ", "key ", "bearer "},
	"assignments": {"password=$A ", "token: null\n", "api_key=${KEY} ", "secret=none ", "key=abcd "},
	"chinese":     {"密碼", "金鑰", "帳號", "令牌", "電話", "，"},
	"prose words": {"password ab1 db01 web-2 ", "token v1.2.3 sha256 ", "login node7 k8s-1 "},
	"prefixes":    {"sk-", "ghp_ ", "AKIA ", "eyJa ", "xoxb- "},
	"digits":      {"7", "77", "777", "7777 ", "0 "},
	"numbers":     {"1000 ", "2048 ", "30443 ", "4096, "},
	"clocks":      {"at 10:11:12 ", "at 2026-04-02 03:11:09 "},
	"levels":      {"a INFO ", "a ERROR ", "a WARN ", "error ", "Error "},
	"fields":      {`"level":"x",`, `"time":1,`, `"status":200,`, `data: {`, `kind: x `},
	"at signs":    {"a@b.c ", "root@a.io ", "@", "ops@shop.io "},
	"urls":        {"://a:", "://", "http://a:80/ "},
	"flags":       {" -p", " -u", " -a", " --key"},
	"escapes":     {`\n`, `\\`, `%20`, `\u0041 `, `&lt;`, "，"},
	"layers":      {`%2525`, `%255C`, `%25`, " "},
	"base64":      {"aGVsbG8gd29ybGQgYWdhaW4 ", "c2F5IGFHVnNiRzhnZDI5eWJHUWdZV2RoYVc0 "},
	"digests":     {"{{sha256}} ", "{{uuid}} ", "{{call_id}} "},
	"names":       {"LoadInt32x4 ", "Base64Len7 ", "A ", "ChaCha20Poly1305Cipher "},
	"failures":    {"failed ", "error ", "not found ", "cannot ", "timeout\n", "says ", "lost "},
	"details":     {"refused 10.0.0.1 ", "lost a-b/c ", "stuck v1.2 ", "closed\n"},
	"years":       {"backup2024 ", "tag sale2025 ", "a1999 "},
	"hex ids":     {"trace {{hex_token}} ", "md5 {{hex_token}} "},
	"short cues":  {"pwd ", "pw x ", "key ", "pin 1 "},
	"short lines": {"pid=1\n", "err=x\n", "error a:b\n", "ERROR x\n"},
	"one word":    {"password", "token", "secret"},
	"spaces":      {"password          ", "data:\n          "},
}

func BenchmarkHostile(b *testing.B) {
	for name, pieces := range hostile {
		benchScan(b, strings.ReplaceAll(name, " ", "_"), shuffled(pieces...))
	}
}
