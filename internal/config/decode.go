package config

import (
	"encoding"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxNodes bounds the work that YAML aliases can multiply.
const maxNodes = 1_000_000

// A decoder fills a Config from a YAML tree. The library's own strict mode gives
// neither the path of a fault nor the key that was meant.
type decoder struct {
	*faults
	nodes    int
	warnings *[]string
}

func (d *decoder) decode(node *yaml.Node, into reflect.Value, path string) {
	if d.nodes++; d.nodes > maxNodes {
		return
	}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Tag == "!!null" {
		if holdsNumber(into.Type()) { // a blank budget is no budget
			*d.warnings = append(*d.warnings, d.describe(path, "has no value, so it counts as not set"))
		}
		return
	}
	if into.Kind() == reflect.Pointer {
		if into.IsNil() {
			into.Set(reflect.New(into.Type().Elem()))
		}
		into = into.Elem()
	}
	_, isText := into.Addr().Interface().(encoding.TextUnmarshaler)
	switch kind := into.Kind(); {
	case isText || kind != reflect.Struct && kind != reflect.Map && kind != reflect.Slice:
		d.scalar(node, into, path)
	case kind == reflect.Slice:
		d.list(node, into, path)
	case node.Kind != yaml.MappingNode:
		d.add(path, "must be an object of keys and values")
	case kind == reflect.Map:
		d.mapping(node, into, path)
	default:
		d.object(node, into, path)
	}
}

func holdsNumber(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Kind() == reflect.Int || t.Kind() == reflect.Float64 || t == reflect.TypeFor[Quota]()
}

func (d *decoder) list(node *yaml.Node, into reflect.Value, path string) {
	if node.Kind != yaml.SequenceNode {
		d.add(path, "must be a list, such as [a, b]")
		return
	}
	into.Set(reflect.MakeSlice(into.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		at := fmt.Sprintf("%s[%d]", path, i)
		d.lines[strings.ToLower(at)] = item.Line
		d.decode(item, into.Index(i), at)
	}
}

func (d *decoder) mapping(node *yaml.Node, into reflect.Value, path string) {
	into.Set(reflect.MakeMap(into.Type()))
	d.members(node, path, func(key, at string, value *yaml.Node) {
		item := reflect.New(into.Type().Elem()).Elem()
		d.decode(value, item, at)
		into.SetMapIndex(reflect.ValueOf(key), item)
	})
}

func (d *decoder) object(node *yaml.Node, into reflect.Value, path string) {
	fields := make(map[string]reflect.Value)
	for _, f := range reflect.VisibleFields(into.Type()) {
		if name := f.Tag.Get("yaml"); name != "" && name != "-" && !f.Anonymous {
			fields[strings.ToLower(name)] = into.FieldByIndex(f.Index)
		}
	}
	d.members(node, path, func(key, at string, value *yaml.Node) {
		if field, ok := fields[strings.ToLower(key)]; ok {
			d.decode(value, field, at)
		} else if key != "$schema" {
			d.add(at, "unknown key; %s", Suggest(key, slices.Sorted(maps.Keys(fields))))
		}
	})
}

// members visits a mapping's entries, those merged in with "<<" first.
func (d *decoder) members(node *yaml.Node, path string, visit func(key, at string, value *yaml.Node)) {
	if d.nodes += len(node.Content); d.nodes > maxNodes {
		return
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Tag != "!!merge" {
			continue
		}
		if merged := pair[1].Alias; merged == nil || merged.Kind != yaml.MappingNode || merged.Line >= node.Line {
			d.add(path, `"<<" takes one alias of an earlier object`)
		} else {
			d.members(merged, path, visit)
		}
	}
	seen := make(map[string]int)
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Tag == "!!merge" {
			continue
		}
		key := strings.TrimSpace(pair[0].Value)
		at := strings.TrimPrefix(path+"."+key, ".")
		d.lines[strings.ToLower(at)] = pair[0].Line
		if first, repeated := seen[strings.ToLower(key)]; repeated {
			d.add(at, "is already set on line %d; remove one of the two", first)
			continue
		}
		seen[strings.ToLower(key)] = pair[0].Line
		visit(key, at, pair[1])
	}
}

func (d *decoder) scalar(node *yaml.Node, into reflect.Value, path string) {
	if node.Kind != yaml.ScalarNode {
		d.add(path, "must be a single value, not a list or an object")
	} else if node.Style == 0 && (strings.HasPrefix(node.Value, "// ") || strings.HasPrefix(node.Value, "/* ")) {
		d.add(path, "starts with a comment, in a file that is not otherwise JSON; start comments with #")
	} else if err := setScalar(into, node.Value); err != nil {
		d.add(path, "%q is not valid; %v", node.Value, err)
	}
}

func setScalar(into reflect.Value, text string) error {
	trimmed := strings.TrimSpace(text)
	if u, ok := into.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return u.UnmarshalText([]byte(trimmed))
	}
	switch into.Kind() {
	case reflect.Bool:
		b, err := strconv.ParseBool(trimmed)
		if err != nil {
			return errors.New("write true or false")
		}
		into.SetBool(b)
	case reflect.Int:
		n, ok := parseWhole(trimmed)
		if !ok {
			return errors.New("write a whole number, zero or more, with no separators")
		}
		into.SetInt(n)
	case reflect.Float64:
		f, err := strconv.ParseFloat(trimmed, 64)
		if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
			return errors.New("write a number, such as 1.5")
		}
		into.SetFloat(f)
	default:
		into.SetString(text)
	}
	return nil
}
