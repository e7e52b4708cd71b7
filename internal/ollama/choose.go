package ollama

import (
	"cmp"
	"slices"
)

// Local lists the installed models that keep prompts on the machine: those that embed, or the others.
func (inv *Inventory) Local(embedding bool) []Model {
	return slices.DeleteFunc(slices.Clone(inv.Models), func(m Model) bool {
		_, err := inv.LocalName(m.Name)
		return err != nil || m.Embedding != embedding
	})
}

// StandIn names the local chat model that is most like the built-in default: one that
// takes tools, and of those the nearest in size. It is empty when there is none.
func (inv *Inventory) StandIn() string {
	const usualSize = 5 << 30
	candidates := inv.Local(false)
	if len(candidates) == 0 {
		return ""
	}
	unlikeness := func(m Model) int64 {
		distance := max(m.Size-usualSize, usualSize-m.Size)
		if !m.Tools {
			distance += 1 << 50
		}
		return distance
	}
	return slices.MinFunc(candidates, func(a, b Model) int {
		return cmp.Or(cmp.Compare(unlikeness(a), unlikeness(b)), cmp.Compare(a.Name, b.Name))
	}).Name
}
