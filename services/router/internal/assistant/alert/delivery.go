package alert

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
)

// The statuses of an instance.
const (
	firing   = "firing"
	resolved = "resolved"
)

// What is kept of one instance.
const (
	mostLabels        = 64
	mostAnnotations   = 16
	longestLabel      = 256
	longestAnnotation = 2048
)

const (
	mostDelivered = 50_000
	// mostCompleted is how many alerts get a copy of the common labels, which would multiply a
	// small body's memory. Alertmanager and Grafana repeat them in each alert anyway.
	mostCompleted = 2 * mostInstances
)

type instance = routerv1.AlertInstance

// A delivery is one webhook body, checked and cut to size.
type delivery struct {
	group string
	// instances are distinct, and in the order of [rank].
	instances []*instance
	// firing counts those that the sender left out too.
	firing    int
	localOnly bool
}

// read fails with a status.
func read(key string, req *routerv1.ReceiveAlertsRequest) (*delivery, error) {
	if n := len(req.GetAlerts()); n == 0 || n > mostDelivered {
		return nil, status.Errorf(codes.InvalidArgument, "alerts: must have 1 to %d items; max_alerts limits them at the sender", mostDelivered)
	}
	whole, err := statusOf("status", req.GetStatus(), firing)
	if err != nil {
		return nil, err
	}
	d := &delivery{localOnly: req.GetLocalOnly()}
	commonLabels, commonAnnotations := pairs(req.GetCommonLabels(), nil, mostLabels, longestLabel), pairs(req.GetCommonAnnotations(), nil, mostAnnotations, longestAnnotation)
	seen := make(map[string]bool)
	for i, given := range req.GetAlerts() {
		if i == mostCompleted {
			commonLabels, commonAnnotations = nil, nil
		}
		in := &instance{
			Labels:       pairs(given.GetLabels(), commonLabels, mostLabels, longestLabel),
			Annotations:  pairs(given.GetAnnotations(), commonAnnotations, mostAnnotations, longestAnnotation),
			StartsAt:     given.GetStartsAt(),
			Fingerprint:  given.GetFingerprint(),
			GeneratorUrl: link(given.GetGeneratorUrl()),
			ValueString:  clip(given.GetValueString(), longestAnnotation),
		}
		if in.Status, err = statusOf(fmt.Sprintf("alerts[%d].status", i), given.GetStatus(), whole); err != nil {
			return nil, err
		}
		if len(in.GetLabels()) == 0 && len(in.GetAnnotations()) == 0 {
			return nil, status.Errorf(codes.InvalidArgument, "alerts[%d]: has no labels; send the sender's own webhook body, not a custom template", i)
		}
		if in.GetStartsAt() != nil && !in.GetStartsAt().IsValid() {
			return nil, status.Errorf(codes.InvalidArgument, "alerts[%d].starts_at: is not a time", i)
		}
		if in.GetFingerprint() == "" || len(in.GetFingerprint()) > longestLabel {
			in.Fingerprint = digest(append(flatten(given.GetLabels()), in.GetFingerprint())...)[:16]
		}
		if !seen[in.GetFingerprint()] {
			seen[in.GetFingerprint()], d.instances = true, append(d.instances, in)
		}
	}
	d.group = groupOf(key, req, seen)
	if d.firing = len(onlyFiring(d.instances)); whole == firing {
		d.firing += int(min(max(req.GetTruncatedAlerts(), 0), 1<<30))
	}
	rank(d.instances)
	return d, nil
}

func statusOf(field, given, otherwise string) (string, error) {
	word := cmp.Or(strings.ToLower(strings.TrimSpace(given)), otherwise)
	if word != firing && word != resolved {
		return "", status.Errorf(codes.InvalidArgument, "%s: is %.20q; send firing or resolved", field, given)
	}
	return word, nil
}

// groupOf includes the key, so that no caller can add to another's alert, or resolve it.
func groupOf(key string, req *routerv1.ReceiveAlertsRequest, fingerprints map[string]bool) string {
	identity := []string{req.GetGroupKey()}
	if req.GetGroupKey() == "" {
		if identity = flatten(req.GetGroupLabels()); len(identity) == 0 {
			identity = slices.Sorted(maps.Keys(fingerprints))
		}
	}
	return digest(append(identity, key, req.GetReceiver())...)
}

func flatten(m map[string]string) (words []string) {
	for _, name := range slices.Sorted(maps.Keys(m)) {
		words = append(words, name, m[name])
	}
	return words
}

func digest(words ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", words))
	return hex.EncodeToString(sum[:])
}

// pairs keeps the most telling of an instance's own pairs and the common ones, without Grafana's internal ones.
func pairs(own, common map[string]string, most, longest int) map[string]string {
	if len(own) == 0 {
		return common
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(own)), maps.Keys(common))
	slices.SortFunc(names, byTelling)
	kept := make(map[string]string)
	for _, name := range names {
		value := cmp.Or(clip(own[name], longest), common[name])
		if len(kept) < most && value != "" && len(name) <= longestLabel && !strings.HasPrefix(name, "__") {
			kept[name] = value
		}
	}
	return kept
}

// link keeps only what a page can safely link to.
func link(url string) string {
	if len(url) > longestAnnotation || !strings.HasPrefix(url, "http://") && !strings.HasPrefix(url, "https://") {
		return ""
	}
	return url
}

// clip cuts between words, since half of a secret may get past the privacy scan that the whole would not.
func clip(text string, longest int) string {
	if text = strings.TrimSpace(text); len(text) <= longest {
		return text
	}
	for !utf8.RuneStart(text[longest]) {
		longest--
	}
	return strings.TrimRightFunc(text[:longest], func(r rune) bool { return r > ' ' && r <= '~' }) + "…"
}
