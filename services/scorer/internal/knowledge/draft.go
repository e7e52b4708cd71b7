package knowledge

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/services/scorer/internal/chunk"
	"github.com/signalbox-router/signalbox/services/scorer/internal/store"
)

const (
	maxText     = 8 << 20
	maxPassages = 20_000
	// maxTitle is the API's bound, in characters, for a direct call that has not been validated.
	maxTitle = 500
)

// draftOf checks a request and cuts its text into passages.
func draftOf(req *scorerv1.AddDocumentRequest, caller *access.Principal) (*store.Draft, error) {
	if len(req.GetText()) > maxText {
		return nil, status.Errorf(codes.InvalidArgument, "text is over the limit of %d MiB; split the document", maxText>>20)
	}
	for _, field := range [][2]string{
		{"text", req.GetText()}, {"title", req.GetTitle()}, {"source", req.GetSource()}, {"conversation_id", req.GetConversationId()},
	} {
		if strings.ContainsRune(field[1], 0) || !utf8.ValidString(field[1]) {
			return nil, status.Errorf(codes.InvalidArgument, "%s is binary, or is not UTF-8; send readable text", field[0])
		}
	}
	d := &store.Draft{
		Text: req.GetText(), Source: req.GetSource(), ConversationID: req.GetConversationId(), Format: req.GetFormat(),
		LocalOnly: req.GetLocalOnly() || caller.LocalOnly, ModelDerived: req.GetModelDerived(),
	}
	title := fmt.Sprintf("%.*s", maxTitle, strings.TrimSpace(req.GetTitle()))
	switch {
	case d.Format == scorerv1.Format_FORMAT_TEXT:
		d.Document = chunk.Text(title, d.Text)
	case d.Format == scorerv1.Format_FORMAT_HTML, d.Format == scorerv1.Format_FORMAT_UNSPECIFIED && chunk.IsHTML(d.Text):
		d.Document, d.Format = chunk.HTML(title, d.Text), scorerv1.Format_FORMAT_HTML
	default:
		d.Document, d.Format = chunk.Markdown(title, d.Text), scorerv1.Format_FORMAT_MARKDOWN
	}
	switch n := len(d.Passages); {
	case n == 0:
		return nil, status.Error(codes.InvalidArgument, "text has nothing to read")
	case n > maxPassages:
		return nil, status.Errorf(codes.InvalidArgument, "text makes %d passages, and the limit is %d; split the document", n, maxPassages)
	}
	return d, nil
}
