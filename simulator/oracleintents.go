package simulator

import (
	"context"
	"slices"
	"strings"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
)

// This file checks G2: a call that can move money is sent only after its intent is stored. An intent is not
// visible through the API, so these checks read stored records. They read only fields, and call no method of a
// record, so that a mistake in such a method cannot hide itself.

// chargeIntents counts the stored intents of one saved-card charge, and the sends that have used them.
type chargeIntents struct {
	cardID       string
	latest       time.Time
	stored, sent int
}

// noteStoredOrder is called with each version of an order that is stored.
func (w *world) noteStoredOrder(order *payment.Order) {
	w.checkRefundsBlocked(order)
	for i := range order.Attempts {
		a := &order.Attempts[i]
		if storesCancelIntent(order, a) {
			w.cancelIntents[a.PGOrderID] = true
		}
		if a.Charge != nil {
			w.noteSendIntent(order, a)
		}
	}
}

// storesCancelIntent reports whether this version of the order says that the attempt's payment must be
// cancelled in full.
func storesCancelIntent(order *payment.Order, a *payment.Attempt) bool {
	var unwanted int64
	for _, e := range order.Entries {
		if e.PGOrderID == a.PGOrderID && !e.Sale {
			unwanted += int64(e.Amount)
		}
	}
	return a.Status == "NET_CANCELING" || a.Status == "ABANDONED" || a.Status == "CLOSING" || a.StrayAccount == "open" || unwanted > 0
}

// noteSendIntent counts a new intent to send a charge. It also checks part of G10: no such intent is stored
// after the subscription's cancel, the card's deletion or a change of card.
func (w *world) noteSendIntent(order *payment.Order, a *payment.Attempt) {
	if w.intents[a.PGOrderID] == nil {
		w.intents[a.PGOrderID] = &chargeIntents{cardID: a.Charge.CardID}
	}
	intents := w.intents[a.PGOrderID]
	if intents.stored > a.Charge.Resends {
		return
	}
	intents.latest, intents.stored = a.Charge.SentAt, intents.stored+1
	card, _ := w.store.Cards().Get(context.Background(), a.Charge.CardID)
	s, _ := w.store.Subscriptions().Get(context.Background(), order.SubscriptionID) // nil for a shop's own charge
	if card.Status != "ACTIVE" || s != nil && (s.Cancel != "" || s.CardID != card.CardID) {
		w.violate("G10", order.OrderNo, "%s was to be sent after a cancel, a deletion or a change of card", a.PGOrderID)
	}
}

// checkIntent is called just before each gateway call that changes anything.
func (w *world) checkIntent(call fakepg.Call) {
	switch call.Op {
	case fakepg.OpBegin, fakepg.OpIssue, fakepg.OpDeleteKey:
		return // these move no money
	case fakepg.OpCharge:
		w.checkChargeIntent(call)
		return
	default:
	}
	for order := range w.store.All {
		for i := range order.Attempts {
			if w.intends(order, &order.Attempts[i], call) {
				return
			}
		}
	}
	w.violate("G2", call.OrderID, "a call to %s was sent with no stored intent", call.Op)
}

// intends reports whether an intent for the call has been stored on this attempt. Any earlier version of the
// order counts, because a stalled process may send its call after another process has finished the work.
func (w *world) intends(order *payment.Order, a *payment.Attempt, call fakepg.Call) bool {
	traits := twinOf(string(a.Gateway)).Protocol.Traits()
	switch {
	case call.Op == fakepg.OpNetCancel:
		return a.PGOrderID == call.OrderID && w.cancelIntents[a.PGOrderID]
	case a.PaymentKey != call.PaymentKey:
		return false
	case call.Op == fakepg.OpApprove:
		// The payment key is stored together with the intent to approve it. If the payment began with a call, the
		// key must be the session's.
		return !traits.Begins || a.Session != nil && a.Session.PaymentKey == call.PaymentKey
	case call.Partial && !traits.CancelsNameAmount || strings.HasPrefix(call.Ref, a.PGOrderID+"_r"):
		return slices.ContainsFunc(order.Refunds, func(r payment.Refund) bool {
			return isRefOf(r, call.Ref) && (traits.CancelsNameAmount || r.Full != call.Partial)
		})
	default:
		return w.cancelIntents[a.PGOrderID]
	}
}

// checkChargeIntent requires a separate stored intent for each send of a charge.
func (w *world) checkChargeIntent(call fakepg.Call) {
	intents := w.intents[call.OrderID]
	if intents == nil || intents.sent >= intents.stored {
		w.violate("G2", call.OrderID, "a charge was sent with no stored intent")
		return
	}
	intents.sent++
}

// checkSessionStored checks part of G2: a browser sees only the window of a payment that was begun for its attempt, and
// that the attempt has stored.
func (w *world) checkSessionStored(g *fakepg.Gateway, win window) {
	if p, _ := g.Payment(win.key); p.OrderID != win.pgOrderID {
		w.violate("G2", win.pgOrderID, "the window of %s is for a payment that was begun for %q", win.pgOrderID, p.OrderID)
	}
	if w.restores != nil {
		return // the attempt may be in a table that the stack has just left
	}
	order := w.store.order(orderNoIn(win.pgOrderID))
	if !slices.ContainsFunc(order.Attempts, func(a payment.Attempt) bool {
		return a.PGOrderID == win.pgOrderID && a.Session != nil && a.Session.PaymentKey == win.key
	}) {
		w.violate("G2", win.pgOrderID, "the window of %s was shown for a payment that the attempt has not stored", win.pgOrderID)
	}
}
