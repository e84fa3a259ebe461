package audit

import (
	"fmt"
	"time"

	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// Status is an audit's verdict on a day.
type Status string

// The verdicts.
const (
	Clean     Status = "clean"
	Different Status = "differences"
	// Incomplete means that some or all of a gateway's list could not be read, so the day cannot be called
	// clean. The differences in the part that was read are still reported.
	Incomplete Status = "incomplete"
)

// Result is the comparison of one KST day.
type Result struct {
	Day    string `store:"day" json:"day"`
	Status Status `store:"status" json:"status"`
	// StartedAt is when the run began. If that is before the day's end, only part of the day was compared.
	StartedAt time.Time `store:"startedAt" json:"startedAt"`
	Gateways  []Summary `store:"gateways" json:"gateways"`

	// Answers is the id of the request that this result answers: the latest request when the run began.
	Answers string `store:"answers,omitempty" json:"-"`
	// Run is the run's id, and Pages is how many pages of differences are stored under that id.
	Run   string `store:"run" json:"-"`
	Pages int    `store:"pages" json:"-"`
}

// Summary is one gateway's part of a result.
type Summary struct {
	Gateway payment.GatewayName `store:"gateway" json:"gateway"`
	// Error says why a part of the gateway's list could not be read. AtGateway then totals only the rest.
	Error string `store:"error,omitempty" json:"error,omitempty"`
	// ByLookUp is true if the gateway has no list. Only the payments whose orders changed on the day were looked up.
	ByLookUp bool `store:"byLookUp,omitempty" json:"byLookUp,omitempty"`

	Here        Totals `store:"here" json:"here"`
	AtGateway   Totals `store:"atGateway" json:"atGateway"`
	Matched     int    `store:"matched" json:"matched"`
	Differences int    `store:"differences" json:"differences"`
	// NoMoneyRows counts the rows that moved no money, and ForeignRows counts the rows of other systems.
	// Neither kind is included in the totals.
	NoMoneyRows int `store:"noMoneyRows" json:"noMoneyRows"`
	ForeignRows int `store:"foreignRows" json:"foreignRows"`
}

// Totals sums a day's movements. Both amounts are positive.
type Totals struct {
	Movements int       `store:"movements" json:"movements"`
	Charged   money.Won `store:"charged" json:"charged"`
	Returned  money.Won `store:"returned" json:"returned"`
}

func (t *Totals) add(amount money.Won) {
	t.Movements++
	t.Charged += max(amount, 0)
	t.Returned += max(-amount, 0)
}

// Kind says how the two sides differ.
type Kind string

// The kinds of difference.
const (
	OnlyAtGateway Kind = "only_at_gateway"
	OnlyHere      Kind = "only_here"
	AmountDiffers Kind = "amount_differs"
)

// Difference is a movement on which our ledger and the gateway disagree. An amount is negative for money that
// went back, and zero on the side that does not have the movement.
type Difference struct {
	Kind       Kind                `store:"kind" json:"kind"`
	Gateway    payment.GatewayName `store:"gateway" json:"gateway"`
	At         time.Time           `store:"at" json:"at"`
	PGOrderID  string              `store:"attempt" json:"pgOrderId"`
	PaymentKey string              `store:"key" json:"paymentKey"`
	Reference  string              `store:"reference,omitempty" json:"reference,omitempty"`
	OrderName  string              `store:"name,omitempty" json:"orderName,omitempty"`
	Here       money.Won           `store:"here" json:"amountHere"`
	AtGateway  money.Won           `store:"atGateway" json:"amountAtGateway"`
}

func (d Difference) String() string {
	return fmt.Sprintf("at %s KST the gateway lists %d won; our record says %d", d.At.Format(time.DateTime), d.AtGateway, d.Here)
}
