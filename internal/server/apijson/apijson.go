// Package apijson is the JSON form of the API's messages.
//
// It is protobuf's own, with snake_case names and zero values written out, except
// that 64-bit integers are numbers and not strings: tools compare and add up token
// counts, which stay far below the 2^53 that any JSON reader holds exactly.
// Protobuf's parsers accept both forms.
package apijson

import (
	"regexp"
)

var quotedInteger = regexp.MustCompile(`"type": "string"(,\s+"format": "u?int64")`)

// OpenAPI amends a generated document so that it describes this form.
func OpenAPI(generated []byte) []byte {
	return quotedInteger.ReplaceAll(generated, []byte(`"type": "integer"$1`))
}
