package chat

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/internal/database"
)

const (
	usualPage = 50
	pageTurns = 100
	// pageBytes keeps a reply within the 4 MiB that gRPC clients take by default.
	pageBytes = 3 << 20
)

var errNoSuchConversation = status.Error(codes.NotFound, "this key has no conversation with this id; it may have expired")

// ListConversations implements [routerv1.ChatServiceServer].
func (s *Service) ListConversations(ctx context.Context, req *routerv1.ListConversationsRequest) (*routerv1.ListConversationsResponse, error) {
	at, encoded, _ := strings.Cut(cmp.Or(req.GetPageToken(), strconv.Itoa(math.MaxInt)), ".")
	before, err := strconv.ParseInt(at, 10, 64)
	after, idErr := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || idErr != nil || len(after) > 0 && !validID(string(after)) {
		return nil, status.Error(codes.InvalidArgument, "page_token is not one that a reply gave")
	}
	size := cmp.Or(int(req.GetPageSize()), usualPage)
	resp := &routerv1.ListConversationsResponse{}
	err = s.opts.DB.Read(ctx, func(tx *sql.Tx) error {
		resp.Conversations, err = s.selectConversations(ctx, tx, access.From(ctx).Name,
			`AND (updated_at, id) < ($3, $4) ORDER BY updated_at DESC, id DESC LIMIT $5`, before, string(after), size+1)
		return err
	})
	if len(resp.GetConversations()) > size {
		resp.Conversations = resp.GetConversations()[:size]
		last := resp.GetConversations()[size-1]
		resp.NextPageToken = fmt.Sprintf("%d.%s", last.GetUpdateTime().AsTime().UnixMicro(), base64.RawURLEncoding.EncodeToString([]byte(last.GetId())))
	}
	return resp, s.toStatus(ctx, err)
}

// GetConversation implements [routerv1.ChatServiceServer].
func (s *Service) GetConversation(ctx context.Context, req *routerv1.GetConversationRequest) (c *routerv1.Conversation, err error) {
	n := name{access.From(ctx).Name, req.GetId()}
	err = s.opts.DB.Read(ctx, func(tx *sql.Tx) error {
		if c, err = s.find(ctx, tx, n); err != nil {
			return err
		}
		c.Turns, err = latestTurns(ctx, tx, n, `AND number < $4`, pageTurns, pageBytes, cmp.Or(req.GetBeforeTurn(), math.MaxInt32))
		slices.Reverse(c.GetTurns())
		return err
	})
	return c, s.toStatus(ctx, err)
}

// DeleteConversation implements [routerv1.ChatServiceServer].
func (s *Service) DeleteConversation(ctx context.Context, req *routerv1.DeleteConversationRequest) (*routerv1.DeleteConversationResponse, error) {
	n := name{access.From(ctx).Name, req.GetId()}
	if !validID(n.id) {
		return nil, errNoSuchConversation
	}
	err := s.opts.DB.Write(ctx, func(tx *sql.Tx) error {
		// One whose first message is still being answered goes too.
		removed, err := database.Change(ctx, tx, `DELETE FROM conversations WHERE owner = $1 AND id = $2 AND updated_at >= $3`, n.owner, n.id, s.oldest())
		if removed == 1 || err != nil {
			return err
		}
		return errNoSuchConversation
	})
	return &routerv1.DeleteConversationResponse{}, s.toStatus(ctx, err)
}

func (s *Service) find(ctx context.Context, tx *sql.Tx, n name) (*routerv1.Conversation, error) {
	if !validID(n.id) {
		return nil, errNoSuchConversation
	}
	found, err := s.selectConversations(ctx, tx, n.owner, `AND id = $3`, n.id)
	if err != nil || len(found) == 0 {
		return nil, cmp.Or(err, errNoSuchConversation)
	}
	return found[0], nil
}

func (s *Service) toStatus(ctx context.Context, err error) error {
	if _, ok := status.FromError(err); ok {
		return err
	}
	return status.Error(codes.Unavailable, s.explain(ctx, err))
}
