package sensitive

import (
	"sync"

	"github.com/signalbox-router/signalbox/services/router/internal/core/sensitive/pattern"
)

var (
	logNouns = words(`log logs logfile logfiles journal journalctl journald syslog dmesg trace traces traceql stacktrace stacktraces
		backtrace spans loki logql splunk graylog kibana jaeger tempo zipkin stern kubetail papertrail logcat eventlog`)
	// These make a tool one that changes logging, or reads a history that is no log.
	notReading = words(`git commit commits change audit_policy set update create delete write put send append add configure enable disable
		rotate level levels retention config policy in out`)
	describeVerbs = words(`describe inspect`)
	podNouns      = words(`pod pods kubectl k8s kube kubernetes oc resource resources`)
)

const (
	// flags skips options and their values, as in "kubectl -n prod logs".
	flags     = `(?:[ ",]+-[\w-]+(?:(?:=|[ ",]+)[\w./:@$~{}-]+)?)*[ ",]+`
	podTarget = `(?:pods?|po|all)\b`
	logFile   = `[^\s"|;&]*(?:/var/log|/logs/|\.log|_log|\.out|\.err)`
)

var logCommands = sync.OnceValue(func() *pattern.Set {
	return pattern.NewSet(
		`\b(?:kubectl|oc|k|k3s|microk8s|minikube|docker|docker-compose|podman|nerdctl|crictl|argo|argocd|flux|tkn|nomad|pm2|heroku|fly|flyctl|vercel|cf|aws|sam|serverless|kn|talosctl|velero)`+
			`(?:[ ",]+(?:compose|container|service|app|alloc|pod|taskrun|pipelinerun|backup|restore))?`+flags+`logs?\b`,
		`\b(?:kubectl|oc|k)`+flags+`describe`+flags+podTarget,
		`\b(?:journalctl|dmesg|kubetail|logcli|logcat|logread|ausearch|wevtutil|coredumpctl|jstack|Get-WinEvent|Get-EventLog)\b`,
		`\b(?:stern [\w.-]|gcloud (?:\w+ ){0,3}(?:logging (?:read|tail)|logs (?:read|tail))|az (?:\w+ ){1,2}logs? |az monitor log-analytics query|systemctl status |cluster-info dump|--log-failed)`,
		`\b(?:tail|head|cat|less|more|grep|egrep|zgrep|zcat|rg|awk|sed|tac|lnav|Get-Content) (?:[^\n|;&]* )?"?`+logFile+`(?:\b|/)`,
		`"(?:path|file|file_?[pP]ath|file_?[nN]ame|target_file|uri|url)": ?"`+logFile+`(?:\b|/)`,
		`"(?:command|cmd|verb|action|operation|subcommand|subresource|args)": ?\[? ?"(?:(?:get_|read_|tail_)?logs\b|describe(?:_|`+flags+`)`+podTarget+`)`,
		`/pods/[\w.-]+/log\b`,
		`/loki/api/v1/(?:query|tail)`,
	)
})

// ReadsLogs reports whether a tool call reads logs or traces or describes a pod, going by the
// tool's name and by the commands and paths in its arguments, which are JSON text.
func ReadsLogs(toolName, argumentsJSON []byte) bool {
	if nameReadsLogs(toolName) {
		return true
	}
	text := argumentsJSON
	if find(text, 0, escape) < len(text) {
		text, _ = unescape(make([]byte, 0, len(text)), text)
	}
	for range logCommands().Matches(text) {
		return true
	}
	return false
}

func nameReadsLogs(name []byte) bool {
	var logs, other, describes, pods bool
	for i := 0; i < len(name); {
		if !is(name[i], alnum) {
			i++
			continue
		}
		end := skip(name, i+1, lower|digit)
		if end == i+1 {
			if end = skip(name, i, upper|digit); is(byteAt(name, end), lower) {
				end = max(i+1, end-1)
			}
		}
		word := name[i:end]
		logs = logs || logNouns.has(word)
		other = other || notReading.has(word)
		describes = describes || describeVerbs.has(word)
		pods = pods || podNouns.has(word)
		i = end
	}
	return logs && !other || describes && pods
}
