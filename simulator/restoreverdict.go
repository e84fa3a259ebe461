package simulator

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"hanbeon/sandbox/fakepg"
)

// This file holds the checks of a restore world at rest.

func (w *restoreWorld) judgeAtRest() {
	records := w.records()
	w.judgePayments(records, true)
	w.judgeDifferences(records)
	w.judgeRefundIDs()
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

// returnedUnasked reports whether hanbeon cancelled the payment, and not for a refund. Only a cancel from the
// gateway's console has no ref.
func returnedUnasked(p fakepg.Payment) bool {
	return slices.ContainsFunc(p.Cancels, func(e fakepg.Entry) bool {
		return e.Amount < 0 && e.Ref != "" && !refundIDPattern.MatchString(e.Reason)
	})
}

func recordOf(records []record, orderNo string) record {
	if i := slices.IndexFunc(records, func(r record) bool { return r.OrderNo == orderNo }); i >= 0 {
		return records[i]
	}
	return record{}
}

// paidByEarlier reports whether the payment of an earlier attempt than p's pays the order. That attempt had been given
// up in the lost interval, and its money had not gone back yet. Its approval may have landed after p's.
func paidByEarlier(r record, p fakepg.Payment, payments []fakepg.Payment) bool {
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
func (w *restoreWorld) judgePayments(records []record, afterAudit bool) {
	payments := w.payments()
	for _, p := range payments {
		r := recordOf(records, orderNoIn(p.OrderID))
		a := r.attempt(p.OrderID)
		known := a != nil && a.PaymentKey == p.Key
		inConsole := slices.ContainsFunc(p.Cancels, func(e fakepg.Entry) bool { return e.Ref == "" })
		hasCase := func(kinds ...string) bool {
			return slices.ContainsFunc(kinds, func(kind string) bool { return r.alarmed(kind, p.OrderID) })
		}
		switch entered := r.sum(p.OrderID, r.shownByGateway); {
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
func (w *restoreWorld) judgeRefundIDs() {
	for _, f := range w.refunds {
		paidOut := count(w.entries(f.orderNo), sentFor(f.id))
		// Some gateways do not always show who made a cancel, so a refund can take another cancel of its amount.
		untagged := w.untaggedEntries(f.orderNo)
		alike := count(untagged, func(e fakepg.Entry) bool { return e.Amount == -f.amount })
		askedAlike := count(w.refunds, func(other *shopRefund) bool { return other.orderNo == f.orderNo && other.amount == f.amount })
		paidAlike := count(untagged, func(e fakepg.Entry) bool { return e.Amount == -f.amount && e.Ref != "" })
		switch {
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

// judgeService requires that a member who did nothing to end a plan still has it, and has paid for the present.
func (w *restoreWorld) judgeService() {
	for _, m := range w.customers {
		for _, p := range m.plans {
			var shown subscriptionJSON
			if !w.readIfStored(subscriptionRoute, p.SubscriptionID, &shown) {
				w.report.Limits["subscription created in a lost interval is gone"]++
				continue
			}
			declined := slices.ContainsFunc(w.cardGateway().Charges(), func(charge fakepg.Payment) bool {
				owner, _ := w.cardWith(charge.CustomerKey)
				return owner == m && charge.Status == fakepg.Declined
			})
			// A card from before the restore is not charged during the hold, and a join ends if it is unpaid for a day.
			outlastedJoin := func(hold span) bool {
				return hold.contains(p.calendar.Anchor) && hold.to.Sub(p.calendar.Anchor) > day-time.Hour
			}
			if shown.EndReason == "never_started" && slices.ContainsFunc(w.holds, outlastedJoin) {
				w.report.Limits["join that was made during a hold of over a day ended unpaid"]++
				continue
			}
			if p.cancel == "" && !p.troubled && !declined && (shown.Status != "ACTIVE" || shown.PaidThrough.Before(w.now.Add(-8*time.Hour))) {
				w.violate("G10", p.SubscriptionID, "a plan with no cancel and no decline is %s (%s), and paid through %s", shown.Status, shown.EndReason, shown.PaidThrough)
			}
		}
	}
}

// judgeCharges checks G10 for each member.
func (w *restoreWorld) judgeCharges(records []record) {
	for _, m := range w.customers {
		charges := slices.DeleteFunc(w.cardGateway().Charges(), func(p fakepg.Payment) bool {
			owner, _ := w.cardWith(p.CustomerKey)
			return owner != m || p.Status != fakepg.Paid && len(p.Cancels) == 0
		})
		byPlan := map[*memberPlan][]fakepg.Payment{}
		for _, charge := range charges {
			_, card := w.cardWith(charge.CustomerKey)
			w.judgeNotAfter(card.deleted, charge, "its card's deletion")
			r := recordOf(records, orderNoIn(charge.OrderID))
			if p := m.plan(w.origins[orderNoIn(charge.OrderID)].subscriptionID); p != nil {
				w.judgeNotAfter(p.canceled, charge, "its subscription's cancel")
			}
			// Money that waits to be returned has a case, and pays for no period.
			if p := w.planPaidBy(m, charge, r); p != nil && !r.alarmed("stray_money", charge.OrderID) {
				byPlan[p] = append(byPlan[p], charge)
			}
		}
		for _, p := range m.plans {
			var shown subscriptionJSON
			if w.readIfStored(subscriptionRoute, p.SubscriptionID, &shown) {
				w.judgePlan(p, shown, w.withoutSwapped(p, byPlan[p], records))
			}
		}
	}
}

// withoutSwapped leaves out a renewal that is recorded as a one-off, because its period took the charge of the
// member's other plan of that name. The member paid once for each plan, and planPaidBy has counted the limit.
func (w *restoreWorld) withoutSwapped(p *memberPlan, charges []fakepg.Payment, records []record) []fakepg.Payment {
	return slices.DeleteFunc(slices.Clone(charges), func(own fakepg.Payment) bool {
		return recordOf(records, orderNoIn(own.OrderID)).SubscriptionID == "" && slices.ContainsFunc(charges, func(other fakepg.Payment) bool {
			return w.origins[orderNoIn(other.OrderID)].subscriptionID != p.SubscriptionID && p.periodOfOrder(other) == p.periodOfOrder(own)
		})
	})
}

func (m *member) plan(subscriptionID string) *memberPlan {
	if i := slices.IndexFunc(m.plans, func(p *memberPlan) bool { return p.SubscriptionID == subscriptionID }); i >= 0 {
		return m.plans[i]
	}
	return nil
}

// planPaidBy returns the plan that a charge was made for, or nil. A gateway's ledger cannot tell apart a member's
// plans of one name, so among those the record's choice stands.
func (w *restoreWorld) planPaidBy(m *member, charge fakepg.Payment, r record) *memberPlan {
	created := w.origins[orderNoIn(charge.OrderID)]
	meant, recorded := m.plan(created.subscriptionID), m.plan(r.SubscriptionID)
	switch {
	case r.SubscriptionID == "":
	case r.SubscriptionID == created.subscriptionID:
		if r.wasAdopted() {
			w.tell("renewals matched")
		}
	case recorded != nil && recorded.orderName == charge.OrderName:
		w.report.Limits["renewal matched to the same member's other plan of that name"]++
		return recorded
	default:
		w.violate("G10", charge.OrderID, "a charge for %q is recorded as a renewal of %s", created.subscriptionID, r.SubscriptionID)
	}
	return meant
}

// wasAdopted reports whether a lost charge pays the order. It is used only for the counts.
func (r record) wasAdopted() bool {
	return slices.ContainsFunc(r.Attempts, func(a attemptJSON) bool { return a.Status == "COMPLETED" && strings.HasPrefix(a.ChargeID, "restored") })
}

// judgeNotAfter refuses a charge that was kept, although it was made after a cancel or a deletion had answered 200.
func (w *restoreWorld) judgeNotAfter(stop receipt, charge fakepg.Payment, what string) {
	sentFrom := w.attemptSentFrom[charge.OrderID]
	switch {
	case stop.at.IsZero() || charge.Balance == 0 || !charge.PaidAt.After(stop.at):
	case sentFrom < stop.table:
		w.report.Limits["charge that the old table had sent was approved after a cancel or a deletion"]++
	default:
		w.violate("G10", charge.OrderID, "%s was charged after %s was answered", charge.OrderID, what)
	}
}

// judgePlan compares a subscription's periods with the charges that were made for it.
func (w *restoreWorld) judgePlan(p *memberPlan, shown subscriptionJSON, charges []fakepg.Payment) {
	paid, recorded, last := map[int]string{}, map[int]string{}, 0
	stoodIn := map[int]bool{}
	for _, period := range shown.Periods {
		if period.Paid {
			recorded[period.Number] = period.OrderNo
		}
	}
	for _, charge := range charges {
		period := p.periodOfOrder(charge)
		// A charge that was refunded in the gateway's console may still count as its period's payment.
		if charge.Balance == 0 && (returnedUnasked(charge) || recorded[period] != orderNoIn(charge.OrderID)) {
			continue
		}
		standsIn := func(other fakepg.Payment) bool {
			return other.Balance == 0 && !returnedUnasked(other) && recorded[period] == orderNoIn(other.OrderID) && paid[period] == recorded[period]
		}
		if !stoodIn[period] && slices.ContainsFunc(charges, standsIn) {
			// The member has paid once for the period, but the record names the charge that the operator had refunded.
			w.report.Limits["a renewal that was refunded in the console was matched in place of its second charge"]++
			stoodIn[period] = true
			continue
		}
		if paid[period] != "" {
			w.violate("G10", charge.OrderID, "period %d of %s was paid by this order, and by %s", period, p.SubscriptionID, paid[period])
		}
		paid[period], last = orderNoIn(charge.OrderID), max(last, period)
	}
	for period := range max(last, len(shown.Periods), p.calendar.PeriodAt(shown.PaidThrough)) + 1 {
		if paid[period] != recorded[period] {
			w.violate("G10", max(paid[period], recorded[period]), "period %d of %s was paid by %q, and the record says %q", period, p.SubscriptionID, paid[period], recorded[period])
		}
	}
	if last > 0 && !shown.PaidThrough.Equal(p.calendar.Start(last+1)) {
		w.violate("G10", paid[last], "%s has paid period %d, and is paid through %s", p.SubscriptionID, last, shown.PaidThrough)
	}
}

// periodOfOrder returns the period that a charge pays for. It uses the creation time in the order id, because a
// delayed charge can be approved in the next period. The id names only the second, and a period can begin within it.
func (p *memberPlan) periodOfOrder(charge fakepg.Payment) int {
	created, _ := time.ParseInLocation("060102150405", strings.Split(charge.OrderID, "-")[1], fakepg.KST)
	return p.calendar.PeriodAt(created.Add(time.Second - time.Nanosecond))
}

// judgeReceiver checks G8: the event with the highest sequence shows its record's true state.
func (w *restoreWorld) judgeReceiver(records []record) {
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
