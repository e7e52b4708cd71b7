package config

import _ "embed" // for the schema

//go:generate go run ./schemagen models.schema.json

// Schema is the JSON Schema of a policy file, for editors.
//
//go:embed models.schema.json
var Schema string
