package pagekit

import (
	"slices"
	"strings"

	"hanbeon/shared/base/money"
)

// Fact is one labelled line of a page. The server formats the value, because old browsers format dates and numbers
// inconsistently.
type Fact struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

// Facts takes labels and values in turn, and returns the facts that have a value.
func Facts(labelsAndValues ...string) []Fact {
	facts := []Fact{}
	for pair := range slices.Chunk(labelsAndValues, 2) {
		if pair[1] != "" {
			facts = append(facts, Fact{Label: pair[0], Value: pair[1]})
		}
	}
	return facts
}

// Won formats an amount, as in "9,900원".
func Won(amount money.Won) string { return amount.Grouped() + "원" }

// Lines joins the texts that are not empty, each on a line of its own.
func Lines(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}
