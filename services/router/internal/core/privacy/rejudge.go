package privacy

import routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"

// Rejudge says whether a request with these recorded findings is local-only under other
// lists of releases. guessed means that the request itself might have shown otherwise.
func Rejudge(recorded []*routerv1.PrivacyFinding, policyAllows, keyAllows []string) (localOnly, guessed bool) {
	k := check{policyAllows: policyAllows, keyAllows: keyAllows}
	var unread, surely bool
	for _, f := range recorded {
		category := Category(f.GetCategory())
		released, scanned := k.note(Finding{Category: category}), category == Logs || category == Attachments
		// The scan stops at the first thing that is not released.
		unread = unread || scanned && !f.GetReleased()
		// What was released outside the messages may have been in a quote, which keeps no request local.
		surely = surely || !released && (!scanned || !f.GetReleased() || f.GetMessageIndex() != Outside)
	}
	if k.blocked() {
		return true, !surely
	}
	return false, unread
}
