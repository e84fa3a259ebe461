package fakepg

import (
	"slices"
	"strings"
	"time"
)

// Kind is what a ledger entry records.
type Kind string

// The kinds of entry. Issue and Close move no money.
const (
	Charge          Kind = "charge"
	Cancel          Kind = "cancel"
	Issue           Kind = "issue"
	Close           Kind = "close"
	Deposit         Kind = "deposit"
	DepositReversal Kind = "deposit_reversal"
)

// Entry is one line of the ledger. Its amount is negative for money going back.
type Entry struct {
	ID      string `json:"id"`
	Kind    Kind   `json:"kind"`
	OrderID string `json:"orderId"`
	Key     string `json:"paymentKey"`
	Amount  int64  `json:"amount"`
	TaxFree int64  `json:"taxFreeAmount,omitempty"`
	Reason  string `json:"reason,omitempty"`
	Ref     string `json:"ref,omitempty"`
	// Bank is the code of the bank that a refund was sent to, if any.
	Bank string    `json:"refundBank,omitempty"`
	At   time.Time `json:"at"`
	// Merchant is empty for the main account. CustomerKey is set on a saved card's money.
	Merchant    string `json:"merchant,omitempty"`
	CustomerKey string `json:"customerKey,omitempty"`
}

// Entries is a part of the ledger, oldest first.
type Entries []Entry

// Entries returns the lines whose order id starts with prefix: an orderNo, a
// pgOrderId, or "" for all.
func (b *Book) Entries(prefix string) Entries {
	b.catchUp()
	b.mu.Lock()
	defer b.mu.Unlock()
	found := Entries{}
	for _, entry := range b.entries {
		if Under(entry.OrderID, prefix) {
			found = append(found, entry)
		}
	}
	return found
}

// Under reports whether orderID is prefix, or one of that order's attempts.
func Under(orderID, prefix string) bool {
	rest, ok := strings.CutPrefix(orderID, prefix)
	return ok && (prefix == "" || rest == "" || rest[0] == '_')
}

// LabelLastCancel sets the reason of a payment's latest cancel. It is for a gateway that keeps no reason, so that a
// test can note in the ledger which refund the cancel was sent for.
func (b *Book) LabelLastCancel(key, reason string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	p := b.payments[key]
	p.Cancels = slices.Clone(p.Cancels) // copies of the payment share the old slice
	last := &p.Cancels[len(p.Cancels)-1]
	last.Reason = reason
	b.entries[slices.IndexFunc(b.entries, func(e Entry) bool { return e.ID == last.ID })].Reason = reason
}

// Net is the money that the merchant holds after these entries.
func (entries Entries) Net() int64 {
	var net int64
	for _, entry := range entries {
		net += entry.Amount
	}
	return net
}
