package openai

import "github.com/signalbox-router/signalbox/services/router/internal/jsondoc"

// closed reports whether every object of a schema requires all its properties and
// allows no others, which is what OpenAI's strict mode demands.
func closed(schema jsondoc.Value) bool {
	if schema.Kind() != jsondoc.Object {
		return true
	}
	if isObject(schema) && (string(schema.Get("additionalProperties").Raw()) != "false" || !requiresAll(schema)) {
		return false
	}
	for keyword, v := range schema.Members() {
		switch string(keyword) {
		case "oneOf", "allOf", "not", "if":
			return false
		case "items":
			if !closed(v) {
				return false
			}
		case "anyOf", "prefixItems":
			for _, branch := range v.Items() {
				if !closed(branch) {
					return false
				}
			}
		case "properties", "$defs", "definitions":
			for _, named := range v.Members() {
				if !closed(named) {
					return false
				}
			}
		}
	}
	return true
}

func isObject(schema jsondoc.Value) bool {
	kind := schema.Get("type")
	for _, one := range kind.Items() {
		if one.Is("object") {
			return true
		}
	}
	return kind.Is("object") || schema.Get("properties").Present()
}

func requiresAll(schema jsondoc.Value) bool {
	required := make(map[string]bool)
	for _, name := range schema.Get("required").Items() {
		required[name.Str()] = true
	}
	for name := range schema.Get("properties").Members() {
		if !required[string(name)] {
			return false
		}
	}
	return true
}
