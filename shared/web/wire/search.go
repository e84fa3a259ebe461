package wire

import "hanbeon/shared/payments/orders"

// Found is the response to GET /search.
type Found struct {
	Text     string         `json:"text"`
	Searched []orders.Field `json:"searched"`
	Matches  []Match        `json:"matches"`
	// More lists the fields that match more orders than Matches includes.
	More []orders.Field `json:"more"`
	// OnlyAmountMatches is true if the matches share a card message's amount, but not its time.
	OnlyAmountMatches bool `json:"onlyAmountMatches,omitempty"`
	// Subscriptions have the text as their reference, and CustomerIDs are the customers that it names.
	Subscriptions []Subscription `json:"subscriptions,omitempty"`
	CustomerIDs   []string       `json:"customerIds,omitempty"`
}

// Match is an order with the field that it was found by.
type Match struct {
	Field orders.Field `json:"field"`
	Exact bool         `json:"exact"`
	Order Order        `json:"order"`
}
