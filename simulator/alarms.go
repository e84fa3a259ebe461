package simulator

import (
	"slices"
	"time"

	"hanbeon/sandbox/fakepg"
)

// judgeAlarms counts the cases that reached a person, and demands for each a cause that the
// ledger confirms and no software could remove. An alarm is no way to pass.
func (w *world) judgeAlarms(r record) {
	for _, c := range r.Cases {
		// An outage is cause enough for a case that was resolved while it lasted.
		if !c.reachedPerson() || c.Resolution != nil && (c.Kind == "overdue" || c.Kind == "stray_money") {
			continue
		}
		if w.report.Alarms[c.Kind]++; c.Kind == "missed_periods" {
			continue // its subscriber is judged
		}
		i := slices.IndexFunc(r.Attempts, func(a attemptJSON) bool { return a.PGOrderID == c.PGOrderID })
		j := slices.IndexFunc(w.authentications, func(auth *authentication) bool { return i >= 0 && auth.key == r.Attempts[i].PaymentKey })
		if j < 0 || !w.justified(c.Kind, r, r.Attempts[i], w.authentications[j]) {
			w.violate("G4", r.OrderNo, "the alarm %s has no cause that needs a person", c.Kind)
		}
	}
}

// justified reports whether the gateway's ledger shows a cause for a case of that kind.
func (w *world) justified(kind string, r record, a attemptJSON, auth *authentication) bool {
	p, _ := auth.gateway.Payment(auth.key)
	cancelsOf := func(status string, least int) bool {
		return slices.ContainsFunc(r.Refunds, func(f refundJSON) bool {
			return f.Status == status && count(p.Cancels, func(e fakepg.Entry) bool { return e.Amount == -f.Amount }) >= least
		})
	}
	switch kind {
	case "stray_money": // a deposit can go back only to an account that the buyer names
		return p.Method == fakepg.VirtualAccount && p.Balance > 0
	case "foreign_payment":
		return auth.foreign || p.CustomerKey != ""
	case "tax_free_mismatch":
		return auth.wrongTaxFree
	case "ambiguous_refund":
		return auth.gateway.Name() == "nicepay" && len(p.Cancels) >= 2
	case "late_refund":
		return slices.ContainsFunc(r.Refunds, func(f refundJSON) bool { return auth.gateway.Name() == "nicepay" && overtaken(f, p.Cancels) }) ||
			cancelsOf("FAILED", 1) || cancelsOf("COMPLETED", 1) && r.refunded("manual") > 0 ||
			p.Balance == 0 && slices.ContainsFunc(r.Refunds, func(f refundJSON) bool { return f.Status == "FAILED" && f.Amount == r.Amount })
	case "short_refund": // another cancel overtook a full refund
		return p.Balance == 0 && len(p.Cancels) > 1
	case "balance_mismatch": // money returned by hand, and then again by the console or the bank
		byHand := r.sum(a.PGOrderID, func(e entryJSON) bool { return e.Via == "manual" })
		return byHand < 0 && (p.Balance+byHand < 0 || p.Amount != r.Amount || slices.ContainsFunc(w.entries(r.OrderNo), is(fakepg.DepositReversal)))
	case "audit_difference": // NICEPAY shows an account that was emptied as it shows one that was never funded
		return auth.gateway.Name() == "nicepay" && p.Balance == 0 && len(p.Cancels) == 1 && slices.ContainsFunc(auth.gateway.Entries(p.OrderID), is(fakepg.Deposit))
	default:
		return false
	}
}

// overtaken reports whether a refund was recorded as paid by a console refund of
// the same amount, and its own cancel then arrived all the same.
func overtaken(f refundJSON, cancels []fakepg.Entry) bool {
	console := slices.IndexFunc(cancels, func(e fakepg.Entry) bool {
		return e.Ref == "" && e.Amount == -f.Amount && e.At.Sub(f.RefundedAt).Abs() < time.Second
	})
	return f.Source == "api" && console >= 0 && slices.ContainsFunc(cancels[console+1:], sentFor(f.RefundID))
}
