// Command schemagen writes the JSON Schema of a policy file, from the types that read one.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"reflect"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/signalbox-router/signalbox/internal/config"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: schemagen FILE")
	}
	schema, err := generate()
	if err == nil {
		err = os.WriteFile(os.Args[1], schema, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func generate() ([]byte, error) {
	var undescribed []error
	r := jsonschema.Reflector{
		FieldNameTag: "yaml", Anonymous: true, ExpandedStruct: true, RequiredFromJSONSchemaTags: true, Mapper: spelled,
		LookupComment: func(t reflect.Type, field string) string {
			text := descriptions[t.Name()][field]
			if text == "" && field != "" {
				undescribed = append(undescribed, fmt.Errorf("%s.%s has no description; add one in schemagen/descriptions.go", t.Name(), field))
			}
			return text
		},
	}
	schema := r.Reflect(new(config.Config))
	schema.Title = "Signalbox policy"
	schema.Properties.Set("$schema", &jsonschema.Schema{Type: "string", Description: "Where an editor finds this schema."})
	offerKeys(schema)

	var out bytes.Buffer
	e := json.NewEncoder(&out)
	e.SetIndent("", "  ")
	err := e.Encode(schema)
	return out.Bytes(), errors.Join(append(undescribed, err)...)
}

// spelled describes the types that a file does not write as Go holds them.
func spelled(t reflect.Type) *jsonschema.Schema {
	whole := &jsonschema.Schema{Type: "integer", Minimum: "0"}
	switch t {
	case reflect.TypeFor[int]():
		return whole
	case reflect.TypeFor[config.Duration]():
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{
			{Type: "number", ExclusiveMinimum: "0"}, {Type: "string", Pattern: `^([0-9.]+(ns|us|ms|s|m|h))+$|^[0-9.]+d?$`, Examples: []any{"90s", "5m", "30d"}},
		}}
	case reflect.TypeFor[config.Quota]():
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{whole, {Const: "unlimited"}}}
	case reflect.TypeFor[config.Timezone]():
		return &jsonschema.Schema{Type: "string", Examples: []any{"UTC", "Asia/Taipei"}}
	case reflect.TypeFor[config.Kind]():
		return &jsonschema.Schema{Type: "string", Enum: values([]config.Kind{config.KindOllama, config.KindGemini, config.KindAnthropic, config.KindOpenAI})}
	}
	return nil
}

// offerKeys adds what the types leave as plain strings, for an editor to complete.
func offerKeys(schema *jsonschema.Schema) {
	offer := func(parent *jsonschema.Schema, key string, names ...string) {
		m := parent.Properties.Value(key)
		m.Properties = jsonschema.NewProperties()
		for _, name := range names {
			m.Properties.Set(name, m.AdditionalProperties)
		}
	}
	scores, intents := []string{"1", "2", "3", "4", "5"}, config.IntentNames()
	offer(schema, "providers", "ollama", "gemini", "claude", "openai")
	offer(schema, "complexity_routing", scores...)
	offer(schema, "intent_overrides", intents...)
	offer(schema, "fallbacks", slices.Concat(scores, intents)...)
	offer(schema.Definitions["Intent"], "keywords", intents...)
	schema.Properties.Value("complexity_routing").AdditionalProperties = jsonschema.FalseSchema
	schema.Definitions["Example"].Properties.Value("intent").Examples = values(intents)
	schema.Definitions["Privacy"].Properties.Value("allow_cloud").Items.Enum = values(config.Releasable)
}

func values[T ~string](names []T) (all []any) {
	for _, name := range names {
		all = append(all, name)
	}
	return all
}
