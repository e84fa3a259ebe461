package simulator

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"hanbeon/sandbox/fakepg"
)

// This file has the buyers, from the payment window to the confirm or the deposit. Some of them tamper with the payment.

// authentication is one payment at a gateway, and how the buyer tampered with it.
type authentication struct {
	gateway *fakepg.Gateway
	key     string
	// foreign is set if the payment belongs to another system on the same merchant account, and wrongTaxFree
	// if the buyer changed its tax-free part.
	foreign, wrongTaxFree bool
}

// authenticationOf returns the authentication of a payment key, or nil.
func (w *world) authenticationOf(paymentKey string) *authentication {
	if i := slices.IndexFunc(w.authentications, func(auth *authentication) bool { return auth.key == paymentKey }); i >= 0 {
		return w.authentications[i]
	}
	return nil
}

// actAsBuyer tries to pay up to three times, and may give up at any point.
func (w *world) actAsBuyer(s *sale) {
	for range 3 {
		g := w.anyGateway()
		if w.chance(0.1) { // a double click on the button that prepares
			w.startActor(between(w.rng, 0, 100*time.Millisecond), func() { w.prepare(s, g) })
		}
		win := w.prepare(s, g)
		if win.pgOrderID == "" || w.chance(0.03) {
			return
		}
		w.sleep(between(w.rng, 0, pick(w.rng, time.Second, time.Second, 30*time.Second)))
		fields := w.authenticate(s, g, win, w.anyMethod(g), true)
		confirm := w.confirmer(s, g, fields)
		if w.troubles != nil && w.chance(0.45) {
			w.diesAfterApproval[win.pgOrderID] = true // the buyer leaves at once, so the payment may have to go back
			confirm()
			return
		}
		for range pick(w.rng, 0, 0, 0, 1, 3) { // double clicks
			w.startActor(between(w.rng, 0, 300*time.Millisecond), func() { confirm() })
		}
		// Some buyers try again even though they have paid, or do not know whether they have.
		if got := w.untilFinal(w.somePatience(), confirm); got.status != http.StatusPaymentRequired && w.chance(0.8) {
			return
		}
		w.sleep(between(w.rng, 0, time.Minute))
	}
}

// window is a payment window that prepare has opened. key is set if the gateway has begun a payment for it.
type window struct{ pgOrderID, key string }

func (win window) purchase(s *sale, method fakepg.Method) fakepg.Purchase {
	return fakepg.Purchase{
		OrderID: win.pgOrderID, Key: win.key, Amount: s.amount, TaxFree: s.taxFree, Method: method, ValidSeconds: int64(accountLife / time.Second),
	}
}

// prepare returns the zero value if the order cannot be paid.
func (w *world) prepare(s *sale, g *fakepg.Gateway) (win window) {
	r := request{
		route: prepareRoute, credential: s.Token, id: s.OrderNo,
		body: fmt.Sprintf(`{"orderNo":%q,"gateway":%q,"abandonDeposit":%t}`, s.OrderNo, g.Name(), w.chance(0.7)),
	}
	got := w.untilFinal(patient, func() answer { return w.send(r) })
	if got.status != http.StatusOK {
		return win
	}
	var prepared struct {
		PGOrderID string
		Window    struct{ Redirect struct{ Mobile string } }
	}
	got.into(&prepared)
	win.pgOrderID = prepared.PGOrderID
	if g.Traits().Begins {
		win.key = keyInWindow(prepared.Window.Redirect.Mobile)
		w.checkSessionStored(g, win)
	}
	return win
}

// keyInWindow returns the key of the payment that a simulated window's address is for.
func keyInWindow(address string) string {
	page, _, _ := strings.Cut(address, "?")
	return path.Base(page)
}

// authenticate goes through the payment window, and returns the body of the confirm request. If mayTamper is
// set, a few buyers tamper with the payment, and deposits and console refunds may follow.
func (w *world) authenticate(s *sale, g *fakepg.Gateway, win window, method fakepg.Method, mayTamper bool) (fields map[string]string) {
	purchase, auth := win.purchase(s, method), &authentication{gateway: g, key: win.key}
	if w.cash != nil && mayTamper {
		w.cash.chooseInWindow(g, &purchase)
	}
	switch {
	case !mayTamper:
		p := g.Authenticate(purchase)
		fields, auth.key = g.Callback(p), p.Key
	case g.Traits().Begins:
		fields = w.misuseSession(g, purchase)
	default:
		fields = w.tamper(auth, purchase)
	}
	if auth.key == "" {
		return fields
	}
	w.authentications = append(w.authentications, auth)

	switch {
	case auth.foreign && w.chance(0.5):
		_, _ = g.Approve(auth.key, "", purchase.Amount) // it was just authenticated
	case auth.foreign || !mayTamper:
	case method == fakepg.VirtualAccount:
		w.startActor(0, func() { w.actAsDepositor(s, auth) })
	}
	if mayTamper && !auth.foreign && w.chance(0.06) {
		w.startActor(between(w.rng, 0, 15*time.Minute), func() {
			_, _ = g.ConsoleRefund(auth.key, pick(w.rng, 1500, 3000, s.amount)) // refused unless paid
		})
	}
	return fields
}

// tamper lets a few buyers change what the browser gives the window, or bring another payment's key. It returns the
// body of the confirm request, and sets auth.key unless the key is that of an earlier authentication.
func (w *world) tamper(auth *authentication, purchase fakepg.Purchase) map[string]string {
	g := auth.gateway
	fields := g.Callback(g.Authenticate(purchase))
	keyField := g.Traits().AuthorizationField
	switch percentile := w.rng.IntN(100); {
	case percentile == 0: // pays less, and says otherwise
		purchase.Amount, purchase.TaxFree = 100, 0
		fields[keyField] = g.Authenticate(purchase).Key
	case percentile == 1: // names another tax-free part
		purchase.TaxFree, auth.wrongTaxFree = purchase.TaxFree+1000, true
		fields[keyField] = g.Authenticate(purchase).Key
	case percentile == 2: // brings another system's payment
		purchase.OrderID, purchase.Method, auth.foreign = fmt.Sprintf("OTHER-%d", len(w.authentications)), fakepg.Card, true
		fields[keyField] = g.Authenticate(purchase).Key
	case percentile <= 4 && len(w.authentications) > 0: // brings another order's payment, paid or not
		fields[keyField] = pick(w.rng, w.authentications[max(0, len(w.authentications)-4):]...).key
		return fields
	}
	auth.key = fields[keyField]
	return fields
}

// sessionOutlived is longer than any gateway keeps a payment that was begun.
const sessionOutlived = 16 * time.Minute

// misuseSession takes the place of tamper at a gateway whose payment begins with a call by prepare. That call fixes the
// payment's key and amounts, but a buyer can still come back too late, or with another payment's authorization. It returns
// the body of the confirm request.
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

// actAsDepositor pays into a virtual account, and sometimes has the bank undo the deposit. A buyer can learn the
// account number from the gateway's text message, so the deposit does not depend on what confirm answered. The
// gateway refuses a deposit that is not possible.
func (w *world) actAsDepositor(s *sale, auth *authentication) {
	for w.chance(0.8) {
		w.sleep(between(w.rng, time.Second, pick(w.rng, time.Minute, 10*time.Minute, accountLife+time.Minute)))
		sum := s.amount
		if w.troubles != nil && w.chance(0.3) {
			sum = pick(w.rng, s.amount-2000, s.amount+500)
		}
		if _, err := auth.gateway.DepositOf(auth.key, sum); err != nil || !w.chance(0.25) {
			return
		}
		undoneAfter := between(w.rng, time.Second, pick(w.rng, 2*time.Minute, 2*time.Minute, time.Hour))
		if w.chance(0.3) { // the shop refunds just then
			w.startActor(undoneAfter-between(w.rng, 0, 5*time.Second), func() { w.refund(s, pick(w.rng, 3000, s.amount), false, w.somePatience()) })
		}
		w.sleep(undoneAfter)
		_, _ = auth.gateway.ReverseDeposit(auth.key)
	}
}

// confirmer returns a function that sends one confirm, and has the oracle check the answer.
func (w *world) confirmer(s *sale, g *fakepg.Gateway, fields map[string]string) func() answer {
	r := request{route: confirmRoute, credential: s.Token, id: s.OrderNo, body: jsonOf(fields)}
	return func() answer {
		got := w.send(r)
		w.checkConfirm(s, g, r, got)
		return got
	}
}

// cardPayer has an honest buyer go through the window with a card. It returns the confirmer of that payment.
func (w *world) cardPayer(s *sale, g *fakepg.Gateway, win window) func() answer {
	return w.confirmer(s, g, w.authenticate(s, g, win, fakepg.Card, false))
}
