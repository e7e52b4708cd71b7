// Package openapi embeds the OpenAPI document that is generated beside it.
package openapi

import _ "embed"

// Document describes the REST facade, as JSON.
//
//go:embed signalbox.swagger.json
var Document []byte
