package rpc

import (
	"cmp"
	"context"
	"crypto/rand"
	"strconv"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/internal/access"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/chat"
	"github.com/signalbox-router/signalbox/services/router/internal/assistant/ground"
	"github.com/signalbox-router/signalbox/services/router/internal/core/llm"
	"github.com/signalbox-router/signalbox/services/router/internal/core/pipeline"
	"github.com/signalbox-router/signalbox/services/router/internal/edge/header"
)

// A Chat serves the ChatService. Listing, reading and deleting are the service's own methods.
type Chat struct {
	routerv1.UnsafeChatServiceServer
	*chat.Service
}

// Chat implements [routerv1.ChatServiceServer].
func (s *Chat) Chat(ctx context.Context, in *routerv1.ChatRequest) (*routerv1.ChatResponse, error) {
	m, err := readChat(ctx, in)
	if err != nil {
		return nil, toStatus(ctx, err)
	}
	answer, err := s.Send(ctx, m)
	if err != nil {
		return nil, toStatus(ctx, err)
	}
	return endChat(beginChat(ctx, m.ConversationID, answer), answer, answer.Text), nil
}

// ChatStream implements [routerv1.ChatServiceServer].
func (s *Chat) ChatStream(in *routerv1.ChatRequest, stream routerv1.ChatService_ChatStreamServer) error {
	ctx := stream.Context()
	m, err := readChat(ctx, in)
	if err != nil {
		return toStatus(ctx, err)
	}
	begun := false
	next := func(answer *ground.Answer) *routerv1.ChatResponse {
		if begun {
			return chatPiece(m.ConversationID, answer)
		}
		begun = true
		return beginChat(ctx, m.ConversationID, answer)
	}
	m.Stream = func(answer *ground.Answer, text string) error {
		resp := next(answer)
		resp.Text = text
		return stream.Send(resp)
	}
	answer, err := s.Send(ctx, m)
	if err != nil {
		return toStatus(ctx, err)
	}
	unsent := answer.Text
	if begun {
		unsent = answer.Result.Notice
	}
	return stream.Send(endChat(next(answer), answer, unsent))
}

func readChat(ctx context.Context, in *routerv1.ChatRequest) (chat.Message, *llm.Error) {
	call := pipeline.Call{Context: in.GetContext(), LocalOnly: in.GetLocalOnly()}
	err := header.Read(&call, incoming(ctx, header.Context), incoming(ctx, header.LocalOnly))
	return chat.Message{
		Caller: access.From(ctx), ConversationID: cmp.Or(in.GetConversationId(), "conv_"+strings.ToLower(rand.Text())),
		Text: in.GetMessage(), Model: in.GetModel(), Context: call.Context, LocalOnly: call.LocalOnly,
	}, err
}

func chatPiece(conversationID string, a *ground.Answer) *routerv1.ChatResponse {
	return &routerv1.ChatResponse{
		ConversationId: conversationID, RequestId: a.RequestID, Model: a.Result.Target.Name, Level: a.Result.Level, LocalOnly: a.LocalOnly,
	}
}

// beginChat also sets the headers.
func beginChat(ctx context.Context, conversationID string, a *ground.Answer) *routerv1.ChatResponse {
	md := metadata.Pairs(header.RequestID, a.RequestID)
	if d := a.Decision; d != nil {
		md.Set(header.Intent, d.GetIntent().String())
		md.Set(header.Complexity, strconv.Itoa(int(d.GetComplexity().GetScore())))
	}
	header.OfResult(&a.Result, func(name, value string) { md.Set(name, value) })
	_ = grpc.SetHeader(ctx, md) // it fails only when the caller has left

	resp := chatPiece(conversationID, a)
	resp.Decision, resp.Cause, resp.LoweredMaxTokens = a.Decision, a.Result.Cause, int32(a.Result.LoweredCap)
	return resp
}

func endChat(resp *routerv1.ChatResponse, a *ground.Answer, text string) *routerv1.ChatResponse {
	resp.Text, resp.Sources, resp.Cause, resp.HandoffReceipt = text, a.Sources, a.Result.Cause, a.Result.Receipt
	resp.FinishReason, resp.Usage = routerv1.FinishReason(a.Result.Reply.Finish), usage(&a.Result) // the reasons are numbered alike
	return resp
}
