package privacy_test

import (
	"testing"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
	"github.com/signalbox-router/signalbox/services/router/internal/core/privacy"
)

func TestRecordedFindingsUnderOtherReleases(t *testing.T) {
	type findings = []*routerv1.PrivacyFinding
	all := []string{"diagnose", "logs", "attachments", "credentials"}
	for name, tt := range map[string]struct {
		recorded           findings
		policy, key        []string
		localOnly, guessed bool
	}{
		"nothing found":              {},
		"a diagnosis, released":      {recorded: findings{{Category: "diagnose"}}, key: all},
		"a credential never is":      {recorded: findings{{Category: "diagnose"}, {Category: "credentials"}}, policy: all, localOnly: true},
		"logs that stopped the scan": {recorded: findings{{Category: "logs"}}, policy: all, guessed: true},
		"logs that did not":          {recorded: findings{{Category: "logs", Released: true}}, policy: all},
		"a release withdrawn":        {recorded: findings{{Category: "logs", Released: true}}, localOnly: true},
		"perhaps from a quote":       {recorded: findings{{Category: "logs", Released: true, MessageIndex: privacy.Outside}}, localOnly: true, guessed: true},
	} {
		if localOnly, guessed := privacy.Rejudge(tt.recorded, tt.policy, tt.key); localOnly != tt.localOnly || guessed != tt.guessed {
			t.Errorf("%s: local-only %t, guessed %t", name, localOnly, guessed)
		}
	}
}
