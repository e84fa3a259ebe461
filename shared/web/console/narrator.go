package console

import (
	"slices"

	"hanbeon/shared/base/money"
)

// narrator collects the sentences of a paragraph, such as the summary of an order's money.
type narrator struct {
	language
	sentences []string
}

// say adds a sentence, unless the paragraph has it already.
func (n *narrator) say(ko, en string, args ...any) {
	if sentence := n.t(ko, en, args...); !slices.Contains(n.sentences, sentence) {
		n.sentences = append(n.sentences, sentence)
	}
}

// sayOf adds a sentence about an amount, unless the amount is zero.
func (n *narrator) sayOf(amount money.Won, ko, en string) {
	if amount > 0 {
		n.say(ko, en, n.won(amount))
	}
}
