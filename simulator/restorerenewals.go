package simulator

import (
	"slices"
	"strings"
	"time"

	"hanbeon/sandbox/fakepg"
)

// This file checks G10 in a restore world at rest.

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
func (w *restoreWorld) judgeCharges(records []orderJSON) {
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
			if p := w.planPaidBy(m, charge, r); p != nil && !r.hasOpenCase("stray_money", charge.OrderID) {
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

// withoutSwapped allows for a known limit. A member has two plans of one name, and a restore has matched this plan's period
// to the other plan's charge. This plan's own charge is then recorded as a one-off, and is left out here. The member has
// paid once for each plan, and planPaidBy has counted the limit.
func (w *restoreWorld) withoutSwapped(p *memberPlan, charges []fakepg.Payment, records []orderJSON) []fakepg.Payment {
	return slices.DeleteFunc(slices.Clone(charges), func(own fakepg.Payment) bool {
		return recordOf(records, orderNoIn(own.OrderID)).SubscriptionID == "" && slices.ContainsFunc(charges, func(other fakepg.Payment) bool {
			return w.origins[orderNoIn(other.OrderID)].subscriptionID != p.SubscriptionID && p.periodOfOrder(other) == p.periodOfOrder(own)
		})
	})
}

// planPaidBy returns the plan that a charge was made for, or nil. A gateway's ledger cannot tell apart a member's
// plans of one name, so among those the record's choice stands.
func (w *restoreWorld) planPaidBy(m *member, charge fakepg.Payment, r orderJSON) *memberPlan {
	created := w.origins[orderNoIn(charge.OrderID)]
	meant, recorded := m.plan(created.subscriptionID), m.plan(r.SubscriptionID)
	switch {
	case r.SubscriptionID == "":
	case r.SubscriptionID == created.subscriptionID:
		if r.wasAdopted() {
			w.tallyRestore("renewals matched")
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
func (r orderJSON) wasAdopted() bool {
	return slices.ContainsFunc(r.Attempts, func(a attemptJSON) bool { return a.Status == "COMPLETED" && strings.HasPrefix(a.ChargeID, "restored") })
}

// judgeNotAfter refuses a charge that was kept, although it was made after a cancel or a deletion had answered 200.
func (w *restoreWorld) judgeNotAfter(stop acknowledgement, charge fakepg.Payment, what string) {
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
