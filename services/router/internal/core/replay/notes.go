package replay

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/signalbox-router/signalbox/internal/config"
)

// noteList collects sentences, each once.
type noteList []string

func (n *noteList) add(applies bool, format string, args ...any) {
	if note := fmt.Sprintf(format, args...); applies && !slices.Contains(*n, note) {
		*n = append(*n, note)
	}
}

// notes says what the figures rest on, wherever that is more than the ledger holds.
func (c *comparison) notes(assumed []string, cut bool) []string {
	var n noteList
	c.notePrivacy(&n)
	from, to := c.current.cfg, c.candidate.cfg
	n.add(!sameLessons(from, to), "The candidate changes how intents are read. The ledger holds no text, so each request keeps its recorded intent; "+
		"measure that change with signalbox eval.")
	c.noteProviders(&n)
	for _, name := range assumed {
		n.add(true, "%s is taken to be set, because a candidate may not look at the server's environment.", name)
	}
	for _, s := range []*side{c.current, c.candidate} {
		var names []string
		for m := range s.unpriced {
			names = append(names, m.Provider.Name+"/"+m.ID)
		}
		slices.Sort(names)
		n.add(len(names) > 0, "The cost leaves out %s, for want of a price.", strings.Join(names, ", "))
	}
	n.add(cut && len(c.shapes) > 0, "Budgets start full at the first request: what was spent before it is not counted.")
	return append(n, c.written.Warnings...)
}

func (c *comparison) notePrivacy(n *noteList) {
	var guessed, inherited int64
	for g := range c.groups {
		if g.from.localOnly != g.to.localOnly && (g.from.guessed || g.to.guessed) {
			guessed += g.requests
		}
		if g.inherited {
			inherited += g.requests
		}
	}
	from, to := c.current.cfg.Privacy, c.candidate.cfg.Privacy
	n.add(guessed > 0, "The effect of allow_cloud is not certain for %d of the requests, so fewer may move. The scan stopped at the first "+
		"thing that kept a request local, and a credential after it would still do so; and a quoted playbook is left out, not kept local.", guessed)
	n.add(inherited > 0 && !sameItems(from.AllowCloud, to.AllowCloud), "%d of the requests were local-only because of an earlier turn or alert. "+
		"They stay so here, though the candidate's allow_cloud may have released that too.", inherited)
	n.add(!sameItems(from.Patterns, to.Patterns) || !sameItems(from.Exempt, to.Exempt),
		"The candidate changes privacy.patterns or privacy.exempt. The ledger holds no text, so each request keeps its recorded findings.")
}

func (c *comparison) noteProviders(n *noteList) {
	for _, t := range c.written.OrderedProviders() {
		n.add(t.MissingKey, "%s is skipped, because %s is not set on the server.", t.Name, t.APIKeyEnv)
		n.add(t.Kind == config.KindOllama && c.preview.Inventory(t) == nil,
			"Nothing is known of the models at %s, so they are taken to be installed and to be as the candidate describes them.", t.Name)
	}
	for _, t := range c.preview.Policy.Routed() {
		if inventory := c.preview.Inventory(t.Model.Provider); inventory != nil {
			_, installed := inventory.Model(t.Model.ID)
			n.add(!installed, "%s is not installed, and nothing stands in under a policy file; run: ollama pull %[1]s", t.Model.ID)
		}
	}
}

func sameItems(a, b []string) bool {
	return slices.Equal(slices.Compact(slices.Sorted(slices.Values(a))), slices.Compact(slices.Sorted(slices.Values(b))))
}

func sameLessons(a, b *config.Config) bool {
	model := func(cfg *config.Config) string {
		if m := cfg.Role(config.RoleIntent); m != nil {
			return m.ID
		}
		return ""
	}
	return model(a) == model(b) && slices.Equal(a.Intent.Examples, b.Intent.Examples) && reflect.DeepEqual(a.Intent.Keywords, b.Intent.Keywords)
}
