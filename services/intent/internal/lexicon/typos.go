package lexicon

import (
	"iter"
	"strings"
)

// minTypo is the length of the shortest typo that is mended.
const minTypo = 5

const keyboard = " qwertyuiop asdfghjkl zxcvbnm "

// typos yields a word with one slip of the fingers: a letter dropped, doubled,
// swapped with the next, or replaced by the key beside it. The first letter stays,
// and a short word gets fewer slips, because those make other real words.
func typos(word string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 1; i < len(word); i++ {
			before, letter, after := word[:i], word[i:i+1], word[i+1:]
			slips := []string{before + letter + letter + after}
			if after != "" {
				slips = append(slips, before+after[:1]+letter+after[1:])
			}
			if key := strings.Index(keyboard, letter); len(word) > minTypo && key > 0 {
				slips = append(slips, before+after, before+keyboard[key-1:key]+after, before+keyboard[key+1:key+2]+after)
			}
			for _, slip := range slips {
				if !yield(slip) {
					return
				}
			}
		}
	}
}
