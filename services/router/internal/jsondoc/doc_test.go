package jsondoc_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/signalbox-router/signalbox/services/router/internal/jsondoc"
)

func parse(t *testing.T, text string) *jsondoc.Doc {
	t.Helper()
	doc := new(jsondoc.Doc)
	if err := doc.ParseRequest([]byte(text)); err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestARequestsFaultIsNamed(t *testing.T) {
	for body, want := range map[string]string{
		``:                                    "the body is empty",
		`[]`:                                  "must be a JSON object",
		`{"a": 1} x`:                          "more follows its end",
		`{"a": [{"b": tru}]}`:                 "a[0].b: is not valid JSON",
		`{"a": "x` + "\n" + `"}`:              "a: is not valid JSON",
		`{"a": "\x"}`:                         "a: is not valid JSON",
		`{"m": [{"k": 1, "\u006b": 2}]}`:      "m[0].k: is repeated",
		`{"model": 1, "Model": 2}`:            "Model: is repeated",
		`{"a":` + strings.Repeat("[", 10_000): "nested more than 128 levels",
	} {
		if err := new(jsondoc.Doc).ParseRequest([]byte(body)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %s", body, err, want)
		}
	}
}

func TestReadingRemembersTheFirstWrongType(t *testing.T) {
	doc := parse(t, "\uFEFF"+`{"n": 256.0, "s": "a\u00e9\n", "none": null, "list": [{"x": true}]}`)
	root := doc.Root()
	if root.Get("n").Int() != 256 || root.Get("s").Str() != "aé\n" || root.Get("none").Int() != 0 || root.Get("gone").Get("deeper").Str() != "" || doc.Err() != nil {
		t.Fatalf("a value was misread (%v)", doc.Err())
	}
	root.Get("list").First().Get("x").Str()
	root.Get("s").Int()
	if err := doc.Err(); err == nil || !strings.HasPrefix(err.Error(), "list[0].x: ") {
		t.Errorf("the fault is %v", err)
	}
}

func TestAPatchChangesOnlyWhatItNames(t *testing.T) {
	root := parse(t, `{"z": 12345678901234567890, "model": "a", "drop": 1, "list": [1, {"k": [ 2 ]}], "o": {}}`).Root()
	var p jsondoc.Patch
	p.Set(root, "model", []byte(`"b"`))
	p.Set(root.Get("o"), "new", []byte(`true`))
	p.Remove(root.Get("drop"))
	p.Remove(root.Get("list").First())
	p.Append(root.Get("list"), []byte(`3`))
	var e jx.Encoder
	p.Encode(&e, root)
	if got, want := e.String(), `{"z":12345678901234567890,"model":"b","list":[{"k": [ 2 ]},3],"o":{"new":true}}`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// rebuild reads a value as encoding/json does.
func rebuild(v jsondoc.Value) any {
	switch v.Kind() {
	case jsondoc.Bool:
		return v.Bool()
	case jsondoc.Number:
		return json.Number(v.Raw())
	case jsondoc.String:
		return v.Str()
	case jsondoc.Array:
		items := []any{}
		for _, item := range v.Items() {
			items = append(items, rebuild(item))
		}
		return items
	case jsondoc.Object:
		members := map[string]any{}
		for name, member := range v.Members() {
			members[string(name)] = rebuild(member)
		}
		return members
	}
	return nil
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a":[1,-2.5e3,"x\n\u4e2d\ud83d\udcdf",null,true],"b":{"":{}}}`, `[]`, `"\ud83d"`, `{"a":1,"a":2}`, `{"a" 1}`, "[1,]", ` 01`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		var doc jsondoc.Doc
		err := doc.Parse(src)
		if valid := json.Valid(src); valid != (err == nil) && (!valid || !strings.Contains(err.Error(), "nested")) {
			t.Fatalf("encoding/json says %t, and Parse %v", valid, err)
		}
		if err != nil || !utf8.Valid(src) {
			return
		}
		var want any
		d := json.NewDecoder(bytes.NewReader(src))
		d.UseNumber()
		if _ = d.Decode(&want); !reflect.DeepEqual(rebuild(doc.Root()), want) {
			t.Fatalf("read as %#v, want %#v", rebuild(doc.Root()), want)
		}
	})
}
