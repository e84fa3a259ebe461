package simulator

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"hanbeon/sandbox/fakepg"
)

// This file checks the payments, the refunds and the events of a restore world at rest.

func (w *restoreWorld) judgeAtRest() {
	records := w.readOrders()
	w.judgePayments(records, true)
	w.judgeDifferences(records)
	w.judgeRefundIDs(records)
	w.judgeCharges(records)
	for _, r := range records {
		w.judgeSettled(r)
		w.countAttempts(r)
		for _, c := range r.Cases {
			if c.isOpen() {
				w.report.Alarms[c.Kind]++
			}
		}
	}
	w.judgeReceiver(records)
}

// payments returns each payment that has ever held money.
func (w *restoreWorld) payments() (all []fakepg.Payment) {
	for _, name := range gatewayNames {
		for _, e := range w.gateways[name].Entries("") {
			if e.Amount > 0 {
				p, _ := w.gateways[name].Payment(e.Key)
				all = append(all, p)
			}
		}
	}
	return all
}

// paidByEarlier reports whether the payment of an earlier attempt than p's pays the order. That attempt had been given
// up in the lost interval, and its money had not gone back yet. Its approval may have landed after p's.
func paidByEarlier(r orderJSON, p fakepg.Payment, payments []fakepg.Payment) bool {
	return slices.ContainsFunc(payments, func(kept fakepg.Payment) bool {
		a := r.attempt(kept.OrderID)
		return a != nil && a.Status == "COMPLETED" && attemptNumber(kept) < attemptNumber(p)
	})
}

func attemptNumber(p fakepg.Payment) int {
	_, digits, _ := strings.Cut(p.OrderID, "_")
	number, _ := strconv.Atoi(digits) // every id of hanbeon's ends in its attempt's number
	return number
}

// judgePayments checks G1, G3, G6 and G9 for each payment at the gateways. Only the audit finds a console refund
// whose webhook was lost, so before the audit the balance of such a payment is not compared.
func (w *restoreWorld) judgePayments(records []orderJSON, afterAudit bool) {
	payments := w.payments()
	for _, p := range payments {
		r := recordOf(records, orderNoIn(p.OrderID))
		a := r.attempt(p.OrderID)
		known := a != nil && a.PaymentKey == p.Key
		inConsole := slices.ContainsFunc(p.Cancels, func(e fakepg.Entry) bool { return e.Ref == "" })
		hasCase := func(kinds ...string) bool {
			return slices.ContainsFunc(kinds, func(kind string) bool { return r.hasOpenCase(kind, p.OrderID) })
		}
		switch entered := r.sumEntries(p.OrderID, r.shownByGateway); {
		case w.toldPaid[p.Key] && (!known || a.Status != "COMPLETED") && p.Balance == 0 && paidByEarlier(r, p, payments):
			w.report.Limits["of an order's two payments, the earlier was kept, and the one that the buyer was told of was returned"]++
		case w.toldPaid[p.Key] && returnedUnasked(p):
			w.violate("G6", p.OrderID, "the buyer was told that %s was paid, and it was returned unasked", p.OrderID)
		case w.toldPaid[p.Key] && p.Balance > 0 && (!known || a.Status != "COMPLETED"):
			w.violate("G1", p.OrderID, "the buyer was told that %s was paid, and the record does not say so", p.OrderID)
		case !known && p.Balance > 0:
			w.violate("G1", p.OrderID, "the gateway holds %d for %s, and no record has that payment", p.Balance, p.OrderID)
		case !known:
		case a.Status != "COMPLETED" && p.Balance > 0 && !hasCase("stray_money"):
			w.violate("G1", p.OrderID, "the gateway holds %d for %s, which pays for nothing and has no case", p.Balance, p.OrderID)
		case entered != p.Balance && (afterAudit || !inConsole) && !hasCase("ambiguous_refund", "balance_mismatch"):
			w.violate("G9", p.OrderID, "the entries of %s add up to %d, and the gateway holds %d", p.OrderID, entered, p.Balance)
		}
	}
	for _, r := range records {
		w.judgePaidOnce(r)
		for _, a := range r.Attempts {
			paidIt := func(p fakepg.Payment) bool {
				return p.Key == a.PaymentKey && p.OrderID == a.PGOrderID && p.Amount == r.Amount
			}
			if a.Status == "COMPLETED" && !slices.ContainsFunc(payments, paidIt) {
				w.violate("G3", r.OrderNo, "%s is COMPLETED, and the ledger has no such payment", a.PGOrderID)
			}
		}
	}
}

// judgeRefundIDs checks G7 across the restores: a refund id moves money at most once, and answers 200 only if
// it has.
func (w *restoreWorld) judgeRefundIDs(records []orderJSON) {
	payments := w.payments()
	for _, f := range w.refunds {
		paidOut := count(w.entries(f.orderNo), sentFor(f.id))
		// Some gateways do not always show who made a cancel, so a refund can take another cancel of its amount.
		untagged := w.untaggedEntries(f.orderNo)
		alike := count(untagged, func(e fakepg.Entry) bool { return e.Amount == -f.amount })
		askedAlike := count(w.refunds, func(other *shopRefund) bool { return other.orderNo == f.orderNo && other.amount == f.amount })
		paidAlike := count(untagged, func(e fakepg.Entry) bool { return e.Amount == -f.amount && e.Ref != "" })
		// If the earlier of an order's two payments was kept, all of the later payment went back. A refund that had been made
		// on the later payment is then still owed from the earlier.
		onReturnedPayment := slices.ContainsFunc(payments, func(p fakepg.Payment) bool {
			return p.Balance == 0 && slices.ContainsFunc(p.Cancels, sentFor(f.id)) && orderNoIn(p.OrderID) == f.orderNo &&
				paidByEarlier(recordOf(records, f.orderNo), p, payments)
		})
		switch {
		case paidOut == 2 && onReturnedPayment:
			w.report.Limits["refund of the later of an order's two payments, made again on the earlier"]++
		case paidOut > 1 && alike > 0 && paidAlike <= askedAlike:
			w.report.Limits["refund sent again, because another refund of its amount had taken its cancel"]++
		case paidOut > 1:
			w.violate("G7", f.orderNo, "%s moved money %d times", f.id, paidOut)
		case f.paid && paidOut == 0 && alike > 0:
			w.report.Limits["refund matched to another cancel of its amount"]++
		case f.paid && paidOut == 0:
			w.violate("G7", f.orderNo, "%s was reported paid, and the ledger has no such cancel", f.id)
		}
	}
}

// readIfStored reads a card or a subscription, and reports whether the table has it.
func (w *restoreWorld) readIfStored(route, id string, into any) bool {
	got := w.send(request{route: route, credential: apiKey, id: id})
	if got.status == http.StatusOK {
		got.into(into)
	} else if got.status != http.StatusNotFound {
		w.violate("G4", id, "%s answered %d with no faults", route, got.status)
	}
	return got.status == http.StatusOK
}

// judgeReceiver checks G8: the event with the highest sequence shows its record's true state.
func (w *restoreWorld) judgeReceiver(records []orderJSON) {
	for _, r := range records {
		last := w.latest[r.OrderNo].Data
		if r.Status != "PROCESSING" && (last.OrderStatus != r.Status || last.RefundedAmount != r.RefundedAmount) {
			w.violate("G8", r.OrderNo, "the shop has %q with %d refunded, and the order is %s with %d", last.OrderStatus, last.RefundedAmount, r.Status, r.RefundedAmount)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(w.latest)) {
		switch last := w.latest[id].Data; {
		case last.Card != nil:
			judgeLatest(w, cardRoute, id, *last.Card)
		case last.Subscription != nil:
			judgeLatest(w, subscriptionRoute, id, *last.Subscription)
		}
	}
}

func judgeLatest[State comparable](w *restoreWorld, route, id string, received State) {
	var stored State
	if w.readIfStored(route, id, &stored) && stored != received {
		w.violate("G8", id, "the shop has %+v, and the record is %+v", received, stored)
	}
}
