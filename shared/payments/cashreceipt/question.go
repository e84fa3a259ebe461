package cashreceipt

import (
	"strings"

	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// Question is the issue or the cancel that a case asks a person to find, or to make, in the gateway's console.
type Question struct {
	// Ref is the order id under which the gateway lists the slip. After a restore it may be only the start of that id.
	Ref, IssueNumber string
	Cancel           bool
	Amount           money.Won
}

// QuestionOf returns what an open case asks, or nil if the case is not about a slip.
func (b *Book) QuestionOf(c payment.Case) *Question {
	s := b.findSlip(func(s *Slip) bool { return c.Key == s.Ref || strings.HasPrefix(c.Key, s.Ref+"x") })
	if s == nil {
		return nil
	}
	q := &Question{Ref: s.Ref, IssueNumber: s.IssueNumber, Cancel: c.Key != s.Ref}
	switch {
	case s.standsInForLost():
		q.Ref, q.Amount = b.PGOrderID+slipInfix, s.Amount
	case s.Call != nil:
		q.Amount = s.Call.Amount
	case !q.Cancel:
		q.Amount = s.Amount
	case c.Kind == payment.CaseReceiptTooLarge:
		q.Amount = s.Cancels.LeftToPerson
	default:
		q.Amount = s.Cancels.Unconfirmed
	}
	return q
}
