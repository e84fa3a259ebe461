package simulator

import (
	"slices"
	"time"

	"hanbeon/sandbox/fakepg"
)

// judgeAlarms counts the cases that reached a person, and requires a cause for each. The gateway's ledger or
// the injected faults must confirm the cause. Without this check, hanbeon could pass by opening a case for
// everything that it fails to settle.
func (w *world) judgeAlarms(r orderJSON) {
	for _, c := range r.Cases {
		if c.reachedPerson() {
			w.report.Alarms[c.Kind]++
		} else if c.Kind != "overdue" && c.Kind != "stray_money" && !isCashCase(c) {
			continue // the other kinds can open briefly when a look-up races with a movement of money
		}
		// judgeUnpaid checks missed periods, against the subscription's calendar.
		if c.Kind != "missed_periods" && !w.hasCause(c, r) {
			w.violate("G4", r.OrderNo, "the alarm %s has no cause that needs a person", c.Kind)
		}
	}
}

// hasCause reports whether the gateway's ledger or the injected faults explain a case.
func (w *world) hasCause(c caseJSON, r orderJSON) bool {
	if c.Kind == "undelivered_event" {
		return w.outages["shop"].length() > 3*day
	}
	a := r.attempt(c.PGOrderID)
	if a == nil {
		return false
	}
	if isCashCase(c) {
		return w.cash != nil && w.cash.cashCaseHasCause(c, r, *a)
	}
	if c.Kind == "overdue" {
		// The faults have stopped by the time that a world is judged, so the case must be closed, unless only a
		// person can close it.
		return !c.isOpen() && w.faultsKeptUnanswered(*a, c.OpenedAt) || w.overdueForPerson(c, r, *a)
	}
	auth := w.authenticationOf(a.PaymentKey)
	return auth != nil && w.paymentExplains(c, r, *a, auth)
}

// paymentExplains is the part of hasCause for the cases about a payment's money.
func (w *world) paymentExplains(c caseJSON, r orderJSON, a attemptJSON, auth *authentication) bool {
	p, _ := auth.gateway.Payment(auth.key)
	ledger, traits := ledgerOf(auth.gateway, p), auth.gateway.Traits()
	anyRefund := func(match func(refundJSON) bool) bool { return slices.ContainsFunc(r.Refunds, match) }

	switch c.Kind {
	case "stray_money":
		// A deposit can be returned only to a bank account that the buyer names, so the gateway always refuses.
		if c.isOpen() {
			return p.Method == fakepg.VirtualAccount && p.Balance > 0
		}
		return heldMoneyAround(ledger, c.OpenedAt) && (p.Method == fakepg.VirtualAccount || w.refusalWasInjected(a, c.OpenedAt))
	case "foreign_payment":
		return auth.foreign || p.CustomerKey != "" && p.OrderID != a.PGOrderID
	case "tax_free_mismatch":
		return auth.wrongTaxFree
	case "ambiguous_refund":
		return !traits.AlwaysTagsCancels && anyRefund(func(f refundJSON) bool {
			mayBeInSum := hiddenInSum(f, auth.gateway, p, c.OpenedAt) || w.mayBeInAnyLateRefund(r, f)
			return f.Source != "gateway" && (count(p.Cancels, cancelOf(f.Amount)) >= 2 || mayBeInSum)
		})
	case "late_refund":
		return anyRefund(func(f refundJSON) bool {
			paidAfterAll := f.endedUnpaid() && slices.ContainsFunc(p.Cancels, sentFor(f.RefundID))
			mayBeInSum := f.endedUnpaid() && hiddenInSum(f, auth.gateway, p, c.OpenedAt)
			confusedWithConsole := !traits.AlwaysTagsCancels && (paidAfterLookalike(f, p.Cancels) && w.whyLookalikePassed(r, f) != "" || hasLaterLookalike(f, p))
			return paidAfterAll || mayBeInSum || confusedWithConsole
		})
	case "refund_failed":
		return anyRefund(func(f refundJSON) bool {
			unknown := span{f.RequestedAt.Add(-maxSkew), c.OpenedAt.Add(longestLag)}
			// Where a partial refund is sent only once, an error leaves it unknown. So it also fails with a case, and with no
			// fault, if other cancels have left too little and no look-up has shown them yet. The same happens if a console
			// cancel made the gateway refuse the refund's only send.
			metOtherCancels := !traits.DeduplicatesCancels && (balanceAt(p, c.OpenedAt) < f.Amount || w.waitsForPerson(f, a, c.OpenedAt))
			return c.namesRefund(f) && f.Status == "FAILED" && (metOtherCancels || w.disturbedDuring(a, unknown) || w.troubledDuring(a, unknown))
		})
	case "short_refund":
		// A full refund that names no amount takes whatever another cancel has left.
		return traits.FullRefundNamesNoAmount && p.Balance == 0 && len(p.Cancels) > 1 &&
			anyRefund(func(f refundJSON) bool {
				return f.RequestedAmount > f.Amount && cancelOf(f.Amount)(p.Cancels[len(p.Cancels)-1])
			})
	case "audit_difference":
		// A list that merges a payment's rows can show a deposit that was made and undone between two look-ups. Any list
		// can show a deposit that no look-up could tell from the issue.
		undone := auth.gateway.Has(fakepg.ListsOneRowPerPayment) && slices.ContainsFunc(ledger, ofKind(fakepg.DepositReversal))
		unseenDeposit := (undone || depositedWithin(ledger, sameInstant)) &&
			r.sumEntries(a.PGOrderID, func(e entryJSON) bool { return e.Amount > 0 }) == 0
		return unseenDeposit || anyRefund(func(f refundJSON) bool { return depositedAgainDuring(f, p, ledger) })
	case "balance_mismatch":
		// An operator reported a refund as paid, and the gateway had not paid it.
		if anyRefund(func(f refundJSON) bool {
			return c.namesRefund(f) && r.vouched(f) && !paidBefore(p, f, c.OpenedAt.Add(-longestLag))
		}) {
			return true
		}
		// Money was paid back by hand, and the console or the bank returned it too. Or the operator paid the
		// order's amount for a payment that the buyer had made for less.
		// A take-back may have corrected the record since.
		byHand := r.sumEntries(a.PGOrderID, func(e entryJSON) bool { return !r.shownByGateway(e) && e.Amount < 0 })
		return byHand < 0 && (p.Balance+byHand < 0 || p.Amount != r.Amount || slices.ContainsFunc(ledger, ofKind(fakepg.DepositReversal)))
	default:
		return false
	}
}

// depositedAgainDuring reports whether a deposit was undone and made again while a refund of all of it was on its
// way. The record then keeps the time of the first deposit, and the audit finds that the gateway lists another time.
func depositedAgainDuring(f refundJSON, p fakepg.Payment, ledger fakepg.Entries) bool {
	i := slices.IndexFunc(ledger, sentFor(f.RefundID))
	return p.Balance == 0 && i >= 2 && ledger[i-2].Kind == fakepg.DepositReversal && ledger[i-1].Kind == fakepg.Deposit &&
		ledger[i-2].At.After(f.RequestedAt.Add(-longestLag))
}

// heldMoneyAround reports whether a payment held money at a given time, or so shortly before it that a delayed
// look-up could still show the money.
func heldMoneyAround(ledger fakepg.Entries, at time.Time) bool {
	var balance int64
	for _, e := range ledger {
		if e.At.After(at.Add(maxSkew)) || balance > 0 && e.At.After(at.Add(-longestLag)) {
			break
		}
		balance += e.Amount
	}
	return balance > 0
}

// paidAfterLookalike reports whether a console refund of the same amount was taken for the refund, and the refund's own
// cancel then arrived too.
func paidAfterLookalike(f refundJSON, cancels []fakepg.Entry) bool {
	console := slices.IndexFunc(cancels, func(e fakepg.Entry) bool { return fromConsole(e) && f.paidAt(e) })
	return f.Source == "api" && console >= 0 && slices.ContainsFunc(cancels[console+1:], sentFor(f.RefundID))
}

// hasLaterLookalike reports whether a refund ended unpaid, and a later console refund looks like its cancel: the
// console refund has the same amount, or it emptied a payment that the refund would have emptied.
func hasLaterLookalike(f refundJSON, p fakepg.Payment) bool {
	return f.endedUnpaid() && slices.ContainsFunc(p.Cancels, func(e fakepg.Entry) bool {
		emptied := f.Amount == p.Amount && p.Balance == 0 && e.ID == p.Cancels[len(p.Cancels)-1].ID
		return fromConsole(e) && (e.Amount == -f.Amount || emptied)
	})
}
