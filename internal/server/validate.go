package server

import (
	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/proto"

	"github.com/signalbox-router/signalbox/internal/access"
)

// A validator checks the requests of one audience. The library's takes 2 ms to make, and is
// then a third of what each collection has to trace. So a server whose callers all use the
// vendors' APIs keeps none: health checks have no rules, and an admin's call gets its own.
type validator struct{ audience access.Audience }

// Validate finds only the first fault of a large message, since each takes far more memory
// than the bytes that it is about.
func (v validator) Validate(m proto.Message, _ ...protovalidate.ValidationOption) (err error) {
	rules := protovalidate.GlobalValidator
	switch v.audience {
	case access.Anyone:
		return nil
	case access.Admins:
		if rules, err = protovalidate.New(); err != nil {
			return err
		}
	}
	if err := rules.Validate(m, protovalidate.WithFailFast()); err == nil || proto.Size(m) > longestMessage {
		return err
	}
	return rules.Validate(m)
}
