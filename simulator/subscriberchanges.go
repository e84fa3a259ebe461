package simulator

import (
	"net/http"
	"time"

	"hanbeon/simulator/memberoracle"
)

// This file has the requests by which a member or the shop changes a subscription.

func (m *membership) request(action string, change memberoracle.Request, body object) request {
	return request{route: "POST /subscriptions/{subscriptionId}/" + action, credential: apiKey, id: m.id, body: jsonOf(body), change: &change}
}

// readSubscription reads a subscription, as the shop does before it shows a page.
func (w *world) readSubscription(m *membership) (shown subscriptionJSON) {
	w.untilFinal(stubborn, func() answer { return w.send(request{route: subscriptionRoute, credential: apiKey, id: m.id}) }).into(&shown)
	m.Answers = append(m.Answers, shown.State)
	return shown
}

// sendChange sends a change of a subscription, and has the oracle check each answer.
func (w *world) sendChange(m *membership, r request, patience time.Duration) answer {
	return w.untilFinalWithCopy(patience, func() answer {
		got := w.send(r)
		switch {
		case r.change == nil:
			w.checkRetry(m, r, got)
		case r.change.Action == memberoracle.Purchase:
			w.checkOutcome(m, r, got, func(a answer) any { return a.status })
		case got.status == http.StatusOK:
			w.checkTookEffect(m, r.change, got)
		}
		return got
	})
}

func (w *world) cancelSubscription(m *membership, when string) {
	got := w.sendChange(m, m.request("cancel", memberoracle.Request{Action: memberoracle.Cancel, When: when}, object{"when": when}), stubborn)
	if got.status != http.StatusOK {
		w.violate("G10", m.id, "a cancel answered %d %s", got.status, got.body)
	}
}

func (w *world) resumeSubscription(m *membership) {
	w.sendChange(m, m.request("resume", memberoracle.Request{Action: memberoracle.Resume}, object{}), stubborn)
}

func (w *world) leave(s *subscriber) {
	if w.chance(0.5) {
		w.cancelSubscription(s.current, pick(w.rng, "now", "period_end"))
	}
}

// resumeLater cancels at the period's end and then resumes, sometimes after the subscription has ended.
func (w *world) resumeLater(s *subscriber) {
	w.sleep(between(w.rng, 0, day))
	w.cancelSubscription(s.current, "period_end")
	w.sleep(between(w.rng, 0, pick(w.rng, time.Hour, time.Hour, 5*day)))
	w.resumeSubscription(s.current)
}

// someConsent returns when the buyer agreed to a higher price. Some consents are too old to cover the rise.
func (w *world) someConsent() time.Time {
	return w.now.Add(-between(w.rng, 0, pick(w.rng, 0, 0, 25*day))).Truncate(time.Second)
}

// changePrice raises or lowers the price. Asking for the present price takes a scheduled change back.
func (w *world) changePrice(s *subscriber) {
	m := s.current
	change := memberoracle.Request{Action: memberoracle.ChangePlan, ConsentedAt: w.someConsent()}
	change.Plan.Price = w.readSubscription(m).Price
	change.Plan.Amount = max(change.Plan.Amount+pick[int64](w.rng, 300, 300, 300, -100, -100, 0), change.Plan.TaxFree)
	body := object{"amount": change.Plan.Amount, "taxFreeAmount": change.Plan.TaxFree, "consentedAt": timeField(change.ConsentedAt)}
	w.sendChange(m, m.request("price", change, body), stubborn)
	w.maybeDisturbTheChange(s)
}

// maybeDisturbTheChange sometimes delays the notice of a scheduled change, moves its date, or replaces it.
func (w *world) maybeDisturbTheChange(s *subscriber) {
	if w.chance(0.5) {
		w.awaitWork(w.readSubscription(s.current))
		pick(w.rng, w.runLowOnFunds, w.runLowOnFunds, w.giveFreeTime, w.pauseAWhile, w.changePrice)(s)
	}
}

// planRequest returns a new change of plan: now for memberoracle.Purchase, and otherwise at the period's end.
func (m *membership) planRequest(action memberoracle.Action, plan memberoracle.Plan, consentedAt time.Time) request {
	return m.planRequestFor(memberoracle.Request{Action: action, Plan: plan, ConsentedAt: consentedAt.Truncate(time.Second)})
}

func (m *membership) planRequestFor(change memberoracle.Request) request {
	change.ChangeID = m.customer.newID("change")
	body := planFields(change.Plan)
	body["changeId"], body["when"], body["consentedAt"] = change.ChangeID, "period_end", timeField(change.ConsentedAt)
	if change.Action == memberoracle.Purchase {
		body["when"] = "now"
	}
	if change.ExpectedCharge != 0 {
		body["expectedCharge"] = change.ExpectedCharge
	}
	r := m.request("plan", change, body)
	m.repeatable = append(m.repeatable, r)
	return r
}

// otherPlan returns a plan that is most often dearer. Its interval is empty to keep the present one.
func (w *world) otherPlan(s *subscriber, shown subscriptionJSON) memberoracle.Plan {
	amount := pick(w.rng, shown.Amount/2+2_000, shown.Amount+1_001, shown.Amount+7_777, 30_000)
	plan := w.somePlan(s, amount, pick(w.rng, "", "", "", "week", "month", "month", "year"))
	if w.chance(0.7) {
		plan.TaxFree = amount * shown.TaxFree / shown.Amount // with another share, the credit is often too large
	}
	return plan
}

func (w *world) changePlanLater(s *subscriber) {
	m := s.current
	w.sendChange(m, m.planRequest(memberoracle.ChangePlan, w.otherPlan(s, w.readSubscription(m)), w.someConsent()), stubborn)
	w.maybeDisturbTheChange(s)
}

// changePlanNow changes the plan while something else happens to the subscription, or to the order that is credited.
func (w *world) changePlanNow(s *subscriber) {
	m := s.current
	shown := w.readSubscription(m)
	refund := func() { w.refundPeriod(shown, pick(w.rng, 500, 500, 3000, shown.Amount), w.somePatience()) }
	if w.chance(0.4) {
		// A credit is lowered only by a partial refund that has been paid by the time of the change.
		w.refundPeriod(shown, pick(w.rng, int64(500), 500, 3000), patient)
	}
	if w.chance(0.1) {
		w.declineWith(s.card(), lowFunds)
		defer w.declineWith(s.card(), "")
	}
	purchase := func() { w.purchase(m, w.otherPlan(s, shown)) }
	w.together(purchase, pick(w.rng, func() {}, refund, refund, refund, purchase, purchase,
		func() { w.cancelSubscription(m, "period_end"); w.resumeSubscription(m) }, func() { w.pauseAWhile(s) }, func() { w.giveFreeTime(s) }, func() { w.changePlanLater(s) }))
	if w.chance(0.3) {
		refund()
	}
}

// purchase sends a change of plan now. Some members see a preview first, and a few act on a consent that is too old.
func (w *world) purchase(m *membership, plan memberoracle.Plan) {
	change := memberoracle.Request{Action: memberoracle.Purchase, Plan: plan, ConsentedAt: w.now.Truncate(time.Second)}
	if w.chance(0.05) {
		change.ConsentedAt = change.ConsentedAt.Add(-2 * day)
	}
	if w.chance(0.3) {
		body := planFields(plan)
		body["when"] = "now"
		var preview struct{ Charge int64 }
		if got := w.post("POST /subscriptions/{subscriptionId}/plan/preview", m.id, jsonOf(body), patient); got.status == http.StatusOK {
			got.into(&preview)
		}
		change.ExpectedCharge = preview.Charge
	}
	w.sendChange(m, m.planRequestFor(change), pick(w.rng, 0, patient, patient, 2*time.Hour))
}

// refundPeriod refunds a part or all of the subscription's latest order.
func (w *world) refundPeriod(shown subscriptionJSON, amount int64, patience time.Duration) {
	if shown.OrderNo == "" {
		return
	}
	s := w.saleOf(shown.OrderNo)
	if s == nil { // hanbeon made this order, so the shop has no sale for it yet
		s = &sale{OrderNo: shown.OrderNo}
		w.sales = append(w.sales, s)
	}
	w.refund(s, amount, false, patience)
}

// pauseAWhile pauses with or without a date. The member may move the date, and resumes unless they wait for the date.
func (w *world) pauseAWhile(s *subscriber) {
	m := s.current
	for range pick(w.rng, 1, 1, 2) {
		var until time.Time
		if shown := w.readSubscription(m); w.chance(0.6) {
			until = later(shown.PaidThrough, w.now).Add(between(w.rng, 0, 40*day)).Truncate(time.Second)
		}
		got := w.sendChange(m, m.request("pause", memberoracle.Request{Action: memberoracle.Pause, Date: until}, object{"until": timeField(until)}), stubborn)
		if got.status != http.StatusOK || !until.IsZero() && w.chance(0.6) {
			return
		}
		if w.chance(0.7) {
			w.awaitWork(w.readSubscription(m))
		}
		w.sleep(between(w.rng, 0, pick(w.rng, 0, 20*day)))
	}
	if w.chance(0.15) {
		w.changePlanNow(s)
	}
	w.resumeSubscription(m)
}

func (w *world) giveFreeTime(s *subscriber) {
	m := s.current
	to := later(w.readSubscription(m).NextChargeAt, w.now).Add(between(w.rng, -time.Hour, pick(w.rng, 3*day, 30*day))).Truncate(time.Second)
	w.sendChange(m, m.request("extend", memberoracle.Request{Action: memberoracle.Extend, Date: to}, object{"to": timeField(to)}), stubborn)
}

func (m *membership) retryRequest() request {
	r := request{route: "POST /subscriptions/{subscriptionId}/retry", credential: apiKey, id: m.id, body: jsonOf(object{"retryId": m.customer.newID("retry")})}
	m.repeatable = append(m.repeatable, r)
	return r
}

// retryByHand has a renewal declined. The member then retries, often just as hanbeon does, until they have the funds.
func (w *world) retryByHand(s *subscriber) {
	m, card := s.current, s.card()
	retry := func() { w.sendChange(m, m.retryRequest(), w.somePatience()) }
	w.declineWith(card, lowFunds)
	w.awaitWork(w.readSubscription(m))
	for range w.rng.IntN(5) {
		w.together(retry, pick(w.rng, func() {}, retry))
		if shown := w.readSubscription(m); shown.Status == "PAST_DUE" && w.chance(0.4) {
			w.awaitWork(shown)
		} else {
			w.sleep(between(w.rng, 0, pick(w.rng, time.Minute, day)))
		}
	}
	w.declineWith(card, "")
	w.together(retry, pick(w.rng, func() {}, retry, func() { w.giveFreeTime(s) }, func() { w.changeCard(m, w.registerCard(s)) }))
}

// repeatOldRequest sends earlier changes of plan and retries again, as a shop's job queue can.
func (w *world) repeatOldRequest(s *subscriber) {
	if m := s.current; len(m.repeatable) > 0 {
		for range 3 {
			w.sendChange(m, pick(w.rng, m.repeatable...), patient)
		}
	}
}
