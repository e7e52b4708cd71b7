package alert

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	scorerv1 "github.com/signalbox-router/signalbox/gen/signalbox/scorer/v1"
	"github.com/signalbox-router/signalbox/internal/server/apijson"
)

func TestATriageIsReadUnderItsHeadings(t *testing.T) {
	for text, want := range map[string]string{
		"Summary: Slow.\nLikely cause: The pool.\nNext steps:\n- One.\n- Two.":                       `Slow.|The pool.|["One." "Two."]`,
		"## Summary\r\nSlow.\r\n## Likely Cause\r\nThe pool.\r\n## Next Steps\r\n1. One.\r\n2) Two.": `Slow.|The pool.|["One." "Two."]`,
		"1. **Summary**: Slow.\n2. **Next step:** Run:\n  kubectl get pods\n  - all of them":         `Slow.||["Run:\n  kubectl get pods\n  - all of them"]`,
		"摘要：很慢。\n可能原因：連線池。\n後續步驟：\n1、先擴容。\n2、再觀察。":                                                   `很慢。|連線池。|["先擴容。" "再觀察。"]`,
		"Summary tables are locked.\nNext steps are unclear.":                                        "Summary tables are locked.\nNext steps are unclear.||[]",
	} {
		triage := &routerv1.Triage{Text: text}
		setParts(triage)
		if got := fmt.Sprintf("%s|%s|%q", triage.GetSummary(), triage.GetLikelyCause(), triage.GetNextSteps()); got != want {
			t.Errorf("%q was read as %s, want %s", text, got, want)
		}
	}
}

func TestLabelsGiveContext(t *testing.T) {
	yes, no := new(true), new(false)
	for _, tt := range []struct {
		labels []string
		want   *scorerv1.Context
	}{
		{[]string{"alertname=Watchdog"}, &scorerv1.Context{}},
		{
			[]string{"job=kube-state-metrics service=prom-kube-state-metrics container=api namespace=a", "deployment=web container=nginx namespace=b"},
			&scorerv1.Context{AffectedServices: []string{"api", "web"}, CrossNamespace: yes},
		},
		{
			[]string{"alertname=KubePersistentVolumeFillingUp job=kubelet cluster=eu", "cluster=eu", "job=node-exporter"},
			&scorerv1.Context{CrossCluster: no, StatefulResource: yes},
		},
		{
			[]string{"alertname=MysqlReplicationLag job=orders namespace=monitoring exported_namespace=a", "namespace=a job=orders"},
			&scorerv1.Context{AffectedServices: []string{"orders"}, CrossNamespace: no, StatefulResource: yes, DatabaseOperation: yes},
		},
	} {
		var instances []*instance
		for _, line := range tt.labels {
			in := &instance{Labels: make(map[string]string)}
			for pair := range strings.FieldsSeq(line) {
				name, value, _ := strings.Cut(pair, "=")
				in.Labels[name] = value
			}
			instances = append(instances, in)
		}
		if got := contextOf("", instances); !proto.Equal(got, tt.want) {
			t.Errorf("%q gave %v, want %v", tt.labels, got, tt.want)
		}
	}
}

func TestClipLeavesNoHalfOfAWord(t *testing.T) {
	for text, want := range map[string]string{"key is abcdefghij": "key is …", "密鑰是abcdefghij": "密鑰是…", "磁碟已經滿了": "磁碟已經…", " short ": "short"} {
		if got := clip(text, 13); got != want {
			t.Errorf("clip(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzAnyBodyMakesABoundedAlertThatItsRepeatLeavesAlone(f *testing.F) {
	f.Add(`{"status": "resolved", "truncatedAlerts": 2, "alerts": [{"labels": {"alertname": "A"}, "status": "firing", "startsAt": "2027-01-02T03:04:05Z"}]}`)
	f.Add(`{"truncatedAlerts": 2147483647, "commonLabels": {"a": "b"}, "alerts": [{"status": "resolved"}, {"status": "resolved", "fingerprint": "1"}]}`)
	f.Add(`{"alerts": [{"annotations": {"summary": "` + strings.Repeat("長 ", 9000) + `"}}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		req := &routerv1.ReceiveAlertsRequest{}
		if apijson.UnmarshalForeign([]byte(body), req) != nil {
			return
		}
		d, err := read("key", req)
		if err != nil {
			return
		}
		now := time.Now()
		r := &record{Alert: &routerv1.Alert{State: routerv1.AlertState_ALERT_STATE_FIRING, UpdateTime: timestamppb.New(now)}}
		r.absorb(d, now)
		if relation := r.relate(d, now); relation == succeeds || relation == continues && r.absorb(d, now) {
			t.Error("a repeat is news")
		}
		if text := r.describe(); !utf8.ValidString(text) || len(text) > describedBytes+50 || proto.Size(r.Alert) > 2*mostBytes {
			t.Errorf("an alert of %d bytes is described as %q", proto.Size(r.Alert), text)
		}
		ended := &record{Alert: proto.CloneOf(r.Alert)}
		ended.end(now)
		ended.relate(d, now)
		setParts(&routerv1.Triage{Text: body})
	})
}
