package terms

// endings are tried in order. Each leaves a root of at least so many letters.
var endings = []struct {
	text string
	root int
}{{"ation", 4}, {"ating", 4}, {"ated", 4}, {"ate", 4}, {"ment", 5}, {"ion", 5}, {"ing", 3}, {"ied", 3}, {"ed", 3}, {"ly", 4}}

// stem strips an English word's ending, so that rotate, rotates, rotating and
// rotation meet. The root need not be a word.
func stem(word []byte) []byte {
	n := len(word)
	if n < 4 {
		return word
	}
	if word[n-1] == 's' && word[n-2] != 's' && word[n-2] != 'u' && word[n-2] != 'i' {
		if n--; n > 4 && word[n-2] == 'i' && word[n-1] == 'e' {
			return word[:n-2]
		}
	}
	for _, ending := range endings {
		if root := n - len(ending.text); word[n-1] == ending.text[len(ending.text)-1] && root >= ending.root && string(word[root:n]) == ending.text {
			n = root
			if last := word[n-1]; n > 3 && last == word[n-2] && last != 'l' && last != 's' && last != 'f' { // stopped
				n--
			}
			break
		}
	}
	if n > 3 && (word[n-1] == 'e' || word[n-1] == 'y') {
		n--
	}
	return word[:n]
}
