package main

import (
	"testing"

	"github.com/signalbox-router/signalbox/internal/config"
)

func TestTheCommittedSchemaIsCurrent(t *testing.T) {
	schema, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	if string(schema) != config.Schema {
		t.Error("models.schema.json is out of date; run: go generate ./internal/config")
	}
}
