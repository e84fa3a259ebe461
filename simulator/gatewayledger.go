package simulator

import (
	"slices"
	"strings"
	"time"

	"hanbeon/sandbox/fakepg"
)

// This file has the questions that the oracles ask about a payment's lines in a gateway's ledger.

func ofKind(kind fakepg.Kind) func(fakepg.Entry) bool {
	return func(e fakepg.Entry) bool { return e.Kind == kind }
}

// sentFor matches the cancels that hanbeon sent for a refund.
func sentFor(refundID string) func(fakepg.Entry) bool {
	// A cancel that closed an empty account paid nothing.
	return func(e fakepg.Entry) bool { return e.Amount != 0 && strings.HasPrefix(e.Reason, refundID) }
}

// fromConsole reports whether a cancel is a console refund. hanbeon sends each of its own cancels with a ref.
func fromConsole(e fakepg.Entry) bool { return e.Kind == fakepg.Cancel && e.Ref == "" }

func cancelOf(amount int64) func(fakepg.Entry) bool {
	return func(e fakepg.Entry) bool { return e.Kind == fakepg.Cancel && e.Amount == -amount }
}

// paidAt reports whether a cancel has the amount and the time that are recorded for a refund. Gateways give
// times in whole seconds.
func (f refundJSON) paidAt(e fakepg.Entry) bool {
	return cancelOf(f.Amount)(e) && e.At.Sub(f.RefundedAt).Abs() < time.Second
}

func paidBefore(p fakepg.Payment, f refundJSON, at time.Time) bool {
	return slices.ContainsFunc(p.Cancels, func(e fakepg.Entry) bool { return sentFor(f.RefundID)(e) && e.At.Before(at) })
}

// ledgerOf returns the lines of the gateway's ledger that belong to one payment.
func ledgerOf(g *fakepg.Gateway, p fakepg.Payment) fakepg.Entries {
	return slices.DeleteFunc(g.Entries(p.OrderID), func(e fakepg.Entry) bool { return e.Key != p.Key })
}

// balanceAt returns what the gateway held of an approved payment at that time.
func balanceAt(p fakepg.Payment, t time.Time) int64 {
	balance := p.Balance
	for _, cancel := range p.Cancels {
		if cancel.At.After(t) {
			balance -= cancel.Amount // a cancel's amount is negative
		}
	}
	return balance
}

// returnedUnasked reports whether hanbeon cancelled the payment, and not for a refund. Only a cancel from the
// gateway's console has no ref.
func returnedUnasked(p fakepg.Payment) bool {
	return slices.ContainsFunc(p.Cancels, func(e fakepg.Entry) bool {
		return e.Amount < 0 && e.Ref != "" && !refundIDPattern.MatchString(e.Reason)
	})
}

// sameInstant is how far apart two events can be, and still look simultaneous in times that are whole seconds.
const sameInstant = 2 * time.Second

// depositedWithin reports whether a virtual account got a deposit that soon after its issue, which is its ledger's first line.
func depositedWithin(ledger fakepg.Entries, limit time.Duration) bool {
	return slices.ContainsFunc(ledger, func(e fakepg.Entry) bool { return e.Kind == fakepg.Deposit && e.At.Sub(ledger[0].At) <= limit })
}
