// Package intent is the service that works out what a request asks for.
package intent

import (
	"context"
	"log/slog"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	intentv1 "github.com/signalbox-router/signalbox/gen/signalbox/intent/v1"
	"github.com/signalbox-router/signalbox/internal/config"
)

// A Service classifies requests. It is safe for concurrent use.
type Service struct {
	intentv1.UnimplementedIntentServiceServer
}

// New returns a service that is ready at once.
func New(_ *config.Config, _ *slog.Logger) (*Service, error) { return &Service{}, nil }

// Register adds the service to a gRPC server.
func (s *Service) Register(r grpc.ServiceRegistrar) { intentv1.RegisterIntentServiceServer(r, s) }

// Close stops the service's background work.
func (s *Service) Close() error { return nil }

var keywords = []struct {
	intent intentv1.Intent
	words  string
}{
	{intentv1.Intent_DIAGNOSE, "why logs log diagnose debug 為什麼 为什么 日誌 日志"},
	{intentv1.Intent_CODE_REVIEW, "review 審查 审查"},
	{intentv1.Intent_ROLLBACK, "rollback revert undo 回滾 回滚"},
	{intentv1.Intent_RESTART, "restart reboot 重啟 重启"},
	{intentv1.Intent_SCALE, "scale 擴容 扩容"},
	{intentv1.Intent_DEPLOY, "deploy install migration 部署"},
	{intentv1.Intent_ALERT_TRIAGE, "alert 告警"},
	{intentv1.Intent_QUERY, "list show status 列出"},
	{intentv1.Intent_CONFIG, "set configmap 設定 配置"},
}

func classify(text string) intentv1.Intent {
	text = " " + strings.ToLower(text[:min(len(text), 4096)]) + " "
	for _, k := range keywords {
		for word := range strings.FieldsSeq(k.words) {
			if word[0] < 0x80 {
				word = " " + word + " "
			}
			if strings.Contains(text, word) {
				return k.intent
			}
		}
	}
	return intentv1.Intent_UNKNOWN
}

// Classify implements [intentv1.IntentServiceServer].
func (s *Service) Classify(_ context.Context, req *intentv1.ClassifyRequest) (*intentv1.ClassifyResponse, error) {
	if req.GetText() == "" {
		return nil, status.Error(codes.InvalidArgument, "text is empty; send the user's turn")
	}
	resp := &intentv1.ClassifyResponse{Intent: classify(req.GetText()), Confidence: 0.5, Stage: intentv1.Stage_STAGE_BUILT_IN}
	resp.MayDiagnose = resp.Intent == intentv1.Intent_DIAGNOSE
	for _, turn := range req.GetEarlierTurns() {
		resp.MayDiagnose = resp.MayDiagnose || classify(turn) == intentv1.Intent_DIAGNOSE
	}
	return resp, nil
}
