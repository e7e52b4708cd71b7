// Package listing is what the services that list stored records, the newest first, have in common.
package listing

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math"
	"regexp"
	"strconv"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"
)

const (
	usualSize   = 50
	largestSize = 200
)

// ValidID reports whether an id could be one that we made. PostgreSQL fails on some others.
var ValidID = regexp.MustCompile(`^\w*$`).MatchString

// A Page is the records with (created_at, id) < (Before, ID). Select Size+1 of them.
type Page struct {
	// Before is in Unix microseconds.
	Before int64
	ID     string
	Size   int
}

// A Request asks for a page.
type Request interface {
	GetPageSize() int32
	GetPageToken() string
}

// Read fails with a status.
func Read(req Request) (Page, error) {
	at, id, _ := strings.Cut(cmp.Or(req.GetPageToken(), strconv.Itoa(math.MaxInt)), ".")
	before, err := strconv.ParseInt(at, 10, 64)
	if err != nil || !ValidID(id) {
		return Page{}, status.Error(codes.InvalidArgument, "page_token is not one that a reply gave")
	}
	return Page{before, id, min(cmp.Or(int(req.GetPageSize()), usualSize), largestSize)}, nil
}

// Cut returns the page's records, and the token of the next page if there is one.
func Cut[R interface{ GetCreateTime() *timestamppb.Timestamp }](p Page, records []R, id func(R) string) ([]R, string) {
	if len(records) <= p.Size {
		return records, ""
	}
	last := records[p.Size-1]
	return records[:p.Size], fmt.Sprintf("%d.%s", last.GetCreateTime().AsTime().UnixMicro(), id(last))
}

// Status passes a status on, and logs any other error as the database's, whose words are not for callers.
func Status(ctx context.Context, err error) error {
	if _, ok := status.FromError(err); ok {
		return err
	}
	if ctx.Err() != nil {
		return status.FromContextError(ctx.Err()).Err()
	}
	slog.Error("the router's database failed", "error", err)
	return status.Error(codes.Unavailable, "the router's database cannot be used; its log says why")
}
