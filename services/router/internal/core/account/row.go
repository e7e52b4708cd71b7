package account

import (
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	tokensv1 "github.com/signalbox-router/signalbox/gen/signalbox/tokens/v1"
	"github.com/signalbox-router/signalbox/internal/config"
)

// A row larger than usualRow is cut to these bounds, which keep it under spool.MaxRow.
const (
	usualRow = 1024
	maxText  = 256
	maxItems = 32
)

// describe fills in what the model and the policy say about a row.
func (b *Book) describe(row *tokensv1.Attempt, m *config.Model, now time.Time) {
	if row.Time == nil {
		row.Time = timestamppb.New(now)
	}
	row.PolicyHash = b.cfg.Hash
	if m == nil {
		row.Operation = tokensv1.Operation_OPERATION_NOTIFICATION
		return
	}
	if row.Operation == tokensv1.Operation_OPERATION_UNSPECIFIED {
		row.Operation = tokensv1.Operation_OPERATION_CHAT
	}
	row.Provider, row.Model, row.Host, row.Local = m.Provider.Name, m.ID, m.Provider.URL.Host, m.Local
}

var buffers = sync.Pool{New: func() any { return new([usualRow]byte) }}

// encode lends a row's bytes to use. Some of its text is a caller's or a provider's,
// and neither may keep the row out of the ledger by making that long or invalid.
func (b *Book) encode(row *tokensv1.Attempt, use func([]byte)) {
	buf := buffers.Get().(*[usualRow]byte)
	defer buffers.Put(buf)
	data, err := proto.MarshalOptions{}.MarshalAppend(buf[:0], row)
	if err != nil || len(data) > usualRow {
		data, err = proto.Marshal(bounded(row))
	}
	if err != nil {
		b.log.Error("a row of usage could not be encoded", "error", err)
	}
	use(data)
}

func bounded(row *tokensv1.Attempt) *tokensv1.Attempt {
	row = proto.CloneOf(row)
	if row.Facts != nil {
		row.Facts.PrivacyFindings = distinctFirst(row.Facts.PrivacyFindings)
	}
	clip(row.ProtoReflect())
	return row
}

// distinctFirst orders findings so that cutting the list loses no kind of them.
func distinctFirst(findings []*routerv1.PrivacyFinding) []*routerv1.PrivacyFinding {
	if len(findings) <= maxItems {
		return findings
	}
	var first, rest []*routerv1.PrivacyFinding
	for _, f := range findings {
		alike := func(g *routerv1.PrivacyFinding) bool {
			return g.GetCategory() == f.GetCategory() && g.GetReleased() == f.GetReleased()
		}
		if slices.ContainsFunc(first, alike) {
			rest = append(rest, f)
		} else {
			first = append(first, f)
		}
	}
	return append(first, rest...)
}

func clip(m protoreflect.Message) {
	m.Range(func(field protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		if !field.IsList() {
			m.Set(field, clipped(field, v))
			return true
		}
		list := v.List()
		list.Truncate(min(list.Len(), maxItems))
		for i := range list.Len() {
			list.Set(i, clipped(field, list.Get(i)))
		}
		return true
	})
}

func clipped(field protoreflect.FieldDescriptor, v protoreflect.Value) protoreflect.Value {
	switch field.Kind() {
	case protoreflect.MessageKind:
		clip(v.Message())
	case protoreflect.StringKind:
		text := v.String()
		return protoreflect.ValueOfString(strings.ToValidUTF8(text[:min(len(text), maxText)], "?"))
	}
	return v
}
