package simulator

import (
	"slices"
	"strings"
	"time"

	"hanbeon/sandbox/fakepg"
)

// This file records which calls were made and which faults were injected into them. The oracle uses that
// history to accept an alarm only for the order that the faults hit, and only at the time that they hit it.

const (
	// overdueAfter is the documented default of WATCH_FOR: how long a gateway may leave a question unanswered
	// before an overdue case opens.
	overdueAfter = time.Hour
	// longestLag is how long an injected fault can delay a call's effect or freeze its caller. The charge of a
	// saved card is the exception, and can be delayed for longer.
	longestLag = 9 * time.Minute
	// mostRefusedResends is how many resends of a refund may be answered with an error before it is given up.
	mostRefusedResends = 3
)

// callLog is the log of gateway calls and injected faults.
type callLog struct {
	calls []gatewayCall
	// visits holds what happened when an invocation worked on an order.
	visits map[visitKey]visit
	// outages holds the outage of each service ("store", "shop" or a gateway) that has one in this world.
	outages map[string]span
	// skipped holds the times in which comeToRest ran no schedule, because only orders with a case had work due.
	skipped []span
	// troubles holds the trouble of each payment's cancels, by payment key. It is nil in a world with none.
	troubles map[string]*cancelTrouble
}

type visitKey struct {
	by *process
	// subject is an orderNo, a payment key, or linkedRecords.
	subject string
}

// visit sums up one invocation's calls about one order: when it made the last, and whether any met a fault.
type visit struct {
	at     time.Time
	struck bool
}

// gatewayCall is one call that an invocation tried to send to a gateway.
type gatewayCall struct {
	by                           *process
	at                           time.Time
	op                           fakepg.Op
	gateway, orderID, paymentKey string
	// ref is the id that a cancel was sent under.
	ref   string
	fault Fault
}

// linkedRecords is the subject of every call about a card, a subscription, or the merchant accounts of the cards' gateway.
// Storing the outcome of a charge needs all three, so such a fault can prevent that write.
const linkedRecords = "a card or a subscription"

// noteVisit records a call to the store, a gateway or the shop. subject is the id of what the call is about.
func (p *process) noteVisit(subject string, fault Fault) {
	if strings.HasPrefix(subject, "card_") || strings.HasPrefix(subject, "sub_") || subject == cardGatewayName {
		subject = linkedRecords
	}
	key := visitKey{p, orderNoIn(subject)}
	p.visits[key] = visit{p.now, p.visits[key].struck || fault != noFault}
}

func (p *process) noteCall(g *fakepg.Gateway, call fakepg.Call, fault Fault) {
	if _, err := g.Payment(call.PaymentKey); err != nil && call.OrderID != "" {
		call.PaymentKey = "" // the call goes by order id, and its path has a word in place of the key
	}
	p.calls = append(p.calls, gatewayCall{p, p.now, call.Op, g.Name(), call.OrderID, call.PaymentKey, call.Ref, fault})
}

func (call gatewayCall) isAbout(a attemptJSON) bool {
	if call.paymentKey == "" {
		return call.gateway == a.Gateway && call.orderID == a.PGOrderID
	}
	return call.gateway == a.Gateway && call.paymentKey == a.PaymentKey
}

// servesReceiptOrDelivery reports whether the call may be the look-up before a receipt or a delivery, which resends nothing.
func (call gatewayCall) servesReceiptOrDelivery() bool {
	return call.op == fakepg.OpLookUp && (call.by.readReceipts || slices.Contains([]string{receiptPage, receiptRoute, deliveryRoute}, call.by.name))
}

// callsAbout returns the gateway calls about an attempt that were sent in a span of time.
func (h *callLog) callsAbout(a attemptJSON, during span) (calls []gatewayCall) {
	for _, call := range h.calls {
		if call.isAbout(a) && during.contains(call.at) {
			calls = append(calls, call)
		}
	}
	return calls
}

// disturbed reports whether an invocation was killed, or met a fault while it worked on the attempt.
func (w *world) disturbed(by *process, a attemptJSON) bool {
	// If the buyer brought another order's payment key, the visit to the gateway is noted under that other order.
	atGateway := slices.ContainsFunc(w.calls, func(call gatewayCall) bool {
		return call.by == by && call.fault != noFault && (call.isAbout(a) || w.isControlLookUp(call, a))
	})
	struck := func(subject string) bool { return subject != "" && w.visits[visitKey{by, subject}].struck }
	// A read of the claim on a payment key is noted under that key. If the key is another order's, that order is read too.
	inStore := struck(orderNoIn(a.PGOrderID)) || struck(a.PaymentKey) || struck(orderNoIn(w.gatewayPayment(a).OrderID)) || struck(linkedRecords)
	return by.killed || atGateway || inStore || w.struckInPlanChange(by)
}

// struckInPlanChange reports whether a request to change a plan met a fault. The outcome of its charge is stored together
// with the order that gave the credit, so a fault on that other order prevents the write too.
func (w *world) struckInPlanChange(by *process) bool {
	if by.name != "POST /subscriptions/{subscriptionId}/plan" {
		return false
	}
	for key, v := range w.visits {
		if key.by == by && v.struck {
			return true
		}
	}
	return false
}

// isControlLookUp reports whether a call is the adapter's look-up of a made-up key. The adapter sends it to learn which error
// the attempt's gateway gives for an unknown payment. Where a payment begins with a call, no buyer can bring a made-up
// key, so each look-up that matches no order is of this kind.
func (w *world) isControlLookUp(call gatewayCall, a attemptJSON) bool {
	return call.gateway == a.Gateway && call.op == fakepg.OpLookUp && call.orderID == "" && w.gateways[a.Gateway].Traits().Begins
}

// faultsKeptUnanswered reports whether injected faults explain an overdue case. They do if they disturbed every
// invocation that asked the gateway about the attempt in the hour before the case opened.
func (w *world) faultsKeptUnanswered(a attemptJSON, openedAt time.Time) bool {
	// A call from before the hour can still be in flight at its start, and can make the gateway answer "busy".
	hour := span{openedAt.Add(-overdueAfter + longestLag), openedAt.Add(-2 * maxSkew)}
	if w.troubledDuring(a, hour) {
		return true
	}
	tries := w.callsAbout(a, hour)
	if down := w.outages[a.Gateway]; len(tries) == 0 && down.intersect(span{w.start, openedAt}).length() > day {
		tries = w.callsAbout(a, span{openedAt.Add(-slowestPoll), hour.to}) // the backoff has grown to hours
	}
	if len(tries) == 0 {
		noScheduleRan := slices.ContainsFunc(w.skipped, func(s span) bool { return s.contains(hour.from) && s.contains(hour.to) })
		return noScheduleRan || w.faultsPreventedTries(a, hour)
	}
	undisturbed := map[*process]bool{}
	for _, call := range tries {
		if !w.disturbed(call.by, a) && !call.servesReceiptOrDelivery() && !w.missedConsoleCancel(call.by, a) {
			undisturbed[call.by] = true
		}
	}
	// After a fault has spoiled a cancel, the gateway may replay its error or refuse its id as used. A few
	// undisturbed resends are then needed before hanbeon gives the refund up. The same holds for a refund
	// whose sender died before the send, because hanbeon cannot know that nothing was sent.
	spoiled, resends := false, 0
	for _, call := range w.callsAbout(a, span{to: hour.to}) {
		switch {
		case call.op != fakepg.OpCancel:
		case w.disturbed(call.by, a):
			spoiled = true
		case (spoiled || strings.Contains(call.ref, "_r")) && undisturbed[call.by] && resends < mostRefusedResends:
			delete(undisturbed, call.by)
			resends++
		}
	}
	return len(undisturbed) == 0
}

// missedConsoleCancel reports whether an invocation sent a cancel so soon after a console cancel that its look-up may
// have shown the old balance. The gateway then refuses the cancel, and hanbeon has to try again.
func (w *world) missedConsoleCancel(by *process, a attemptJSON) bool {
	lag := w.gateways[a.Gateway].Lag()
	return slices.ContainsFunc(w.calls, func(call gatewayCall) bool {
		return call.by == by && call.op == fakepg.OpCancel && call.isAbout(a) &&
			slices.ContainsFunc(w.entries(orderNoIn(a.PGOrderID)), func(e fakepg.Entry) bool {
				return fromConsole(e) && span{call.at.Add(-lag), call.at}.contains(e.At)
			})
	})
}

// faultsPreventedTries reports whether a fault explains why the gateway was not asked about an attempt at all.
func (w *world) faultsPreventedTries(a attemptJSON, during span) bool {
	return w.disturbedDuring(a, during) || w.outages["store"].overlaps(during) || w.schedulesDown.overlaps(during)
}

// disturbedDuring reports whether a fault disturbed any invocation that worked on the attempt's order in a span of time.
func (w *world) disturbedDuring(a attemptJSON, during span) bool {
	for key, v := range w.visits {
		if key.subject == orderNoIn(a.PGOrderID) && during.contains(v.at) && w.disturbed(key.by, a) {
			return true
		}
	}
	return false
}

// prolongOutage extends an outage over the tries at the given attempts that followed it, for as long as faults
// disturbed every one. After a long outage the tries are six hours apart, so a few faults can cost days.
func (w *world) prolongOutage(outage span, attempts []attemptJSON) span {
	if outage.length() == 0 {
		return outage
	}
	for _, call := range w.calls {
		i := slices.IndexFunc(attempts, call.isAbout)
		if i < 0 || call.at.Before(outage.to) {
			continue
		}
		if call.at.Sub(outage.to) > day {
			break // a pause this long is not a backoff
		}
		if !w.disturbed(call.by, attempts[i]) {
			break
		}
		outage.to = call.at
	}
	return outage
}

// refusalWasInjected reports whether a fault made the gateway refuse a cancel of the attempt before a given time.
func (w *world) refusalWasInjected(a attemptJSON, before time.Time) bool {
	return slices.ContainsFunc(w.callsAbout(a, span{to: before.Add(maxSkew)}), func(call gatewayCall) bool {
		return call.fault == refusal && (call.op == fakepg.OpCancel || call.op == fakepg.OpNetCancel)
	})
}

// lookedUpBefore reports whether a look-up of the attempt was sent before a given time.
func (w *world) lookedUpBefore(a attemptJSON, before time.Time) bool {
	return slices.ContainsFunc(w.callsAbout(a, span{to: before}), func(call gatewayCall) bool { return call.op == fakepg.OpLookUp })
}
