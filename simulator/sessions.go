package simulator

import (
	"path"
	"slices"
	"strings"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
)

// At some gateways a payment begins with a call by prepare, which fixes its key and its amounts. This file has what
// a buyer can still get wrong there, and checks that no other payment than the stored one can be paid.

// sessionOutlived is longer than any gateway keeps a payment that was begun.
const sessionOutlived = 16 * time.Minute

// keyInWindow returns the key of the payment that a simulated window's address is for.
func keyInWindow(address string) string {
	page, _, _ := strings.Cut(address, "?")
	return path.Base(page)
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

// misuseSession lets a few buyers come back too late, or with an authorization that is not their payment's. It
// returns the body of the confirm request.
func (w *world) misuseSession(g *fakepg.Gateway, purchase fakepg.Purchase) (fields map[string]string) {
	percentile := w.rng.IntN(100)
	if percentile == 0 { // leaves the window open
		w.sleep(sessionOutlived)
	}
	fields = g.Callback(g.Authenticate(purchase))
	others := slices.DeleteFunc(slices.Clone(w.authentications), func(other *authentication) bool { return other.gateway != g })
	switch field := g.Traits().AuthorizationField; {
	case percentile == 1 || percentile == 2: // authenticates, and loads the return page much later
		w.sleep(sessionOutlived)
	case percentile == 3:
		fields[field] = "0123456789abcdef0123"
	case percentile <= 6 && percentile > 3 && len(others) > 0: // brings the authorization of another attempt, paid or not
		other, _ := g.Payment(pick(w.rng, others[max(0, len(others)-2):]...).key)
		fields[field] = g.Callback(other)[field]
	}
	return fields
}
