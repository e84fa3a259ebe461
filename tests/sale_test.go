package tests

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"

	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/web/wire"
)

const (
	price               = 15_000
	refundAccountNumber = "110222333444"
)

// sale is one order, with helpers that act as its shop and its buyer.
type sale struct {
	*world
	wire.Order
}

func orderBody() object {
	return object{"reference": rand.Text(), "amount": price, "orderName": "제주 감귤 3kg"}
}

func (w *world) order(changes ...object) *sale {
	w.t.Helper()
	return &sale{w, decode[wire.Order](w.call(post, "/orders", orderBody().with(changes...)).is(http.StatusCreated))}
}

// paid creates an order, pays it by card, and returns the attempt.
func (w *world) paid(changes ...object) *attempt {
	w.t.Helper()
	c := w.order(changes...).authenticate()
	c.confirm().is(http.StatusOK)
	return c
}

// stuck creates an order whose confirm function dies just after the gateway has charged the card. It returns the
// attempt.
func (w *world) stuck() *attempt {
	w.t.Helper()
	c := w.order().authenticate()
	c.inject(fakepg.Crash, fakepg.OpApprove)
	c.confirm().is(http.StatusInternalServerError)
	return c
}

func (s *sale) asBuyer(method, path string, body any) reply {
	s.t.Helper()
	return s.callAs(client.Client{Credential: s.CheckoutToken}, method, path, body)
}

func (s *sale) prepare(changes ...object) reply {
	s.t.Helper()
	return s.asBuyer(post, "/payments/prepare", object{"orderNo": s.OrderNo, "gateway": s.gateway.Name()}.with(changes...))
}

// at returns the same sale, with a buyer who pays at another gateway.
func (s *sale) at(gateway string) *sale { return &sale{s.world.at(gateway), s.Order} }

func (s *sale) path(rest string) string { return "/orders/" + s.OrderNo + rest }

func (s *sale) read() wire.Order {
	s.t.Helper()
	return decode[wire.Order](s.call(get, s.path(""), nil).is(http.StatusOK))
}

func (s *sale) refund(id string, amount int, changes ...object) reply {
	s.t.Helper()
	return s.call(post, s.path("/refunds"), object{"refundId": id, "amount": amount, "reason": "고객 요청"}.with(changes...))
}

// paidByHand makes a refund a manual one: hanbeon only records that the shop has transferred the money.
var paidByHand = object{"manual": true, "operator": "finance"}

// withAccount gives a refund the bank account that the refund of a deposit needs.
var withAccount = toAccount("88", refundAccountNumber, "예금주")

func toAccount(bank, number, holder string) object {
	return object{"refundAccount": object{"bank": bank, "accountNumber": number, "holderName": holder}}
}

func (s *sale) sync() reply {
	s.t.Helper()
	return s.call(post, s.path("/sync"), nil)
}

func (s *sale) resolve(finding string) reply {
	s.t.Helper()
	return s.resolveCase(1, finding)
}

func (s *sale) resolveCase(number int, finding string) reply {
	s.t.Helper()
	return s.resolveAt(s.path(""), number, finding)
}

// calls counts this order's calls of these kinds that reached the gateway.
func (s *sale) calls(ops ...fakepg.Op) int {
	return len(slices.DeleteFunc(s.gateway.Calls(s.OrderNo), func(r fakepg.Received) bool { return !slices.Contains(ops, r.Op) }))
}

// cancelIDs returns the distinct ids of this order's cancel requests that reached the gateway.
func (s *sale) cancelIDs() (ids []string) {
	for _, call := range s.gateway.Calls(s.OrderNo) {
		if call.Op == fakepg.OpCancel && !slices.Contains(ids, call.Ref) {
			ids = append(ids, call.Ref)
		}
	}
	return ids
}

// ends asserts the order's status, and every amount that the gateways' ledgers have for the order. A charge is
// positive, and a refund or a net-cancel is negative.
func (s *sale) ends(status string, movements ...int64) {
	s.t.Helper()
	var moved []int64
	for _, name := range gateways.All.Names() {
		for _, entry := range s.Gateways[string(name)].Entries(s.OrderNo) {
			if entry.Amount != 0 {
				moved = append(moved, entry.Amount)
			}
		}
	}
	require.Equal(s.t, movements, moved, "the ledger")
	require.Equal(s.t, status, string(s.read().Status))
}

// recorded asserts the entries of the ledger that hanbeon keeps for the order. Each entry is written as its kind
// and amount, followed by "by hand" or "no sale" where that applies.
func (s *sale) recorded(entries ...string) {
	s.t.Helper()
	var got []string
	for _, e := range decode[struct{ Entries []object }](s.call(get, s.path(""), nil).is(http.StatusOK)).Entries {
		text := fmt.Sprintf("%s %.0f", e["kind"], e["amount"])
		if e["via"] == "manual" {
			text += " by hand"
		}
		if e["sale"] == false {
			text += " no sale"
		}
		got = append(got, text)
	}
	require.Equal(s.t, entries, got)
}

// emitted asserts the types of all of the order's events.
func (s *sale) emitted(types ...string) {
	s.t.Helper()
	var got []string
	for _, event := range s.events().Events {
		got = append(got, string(event.Type))
	}
	require.Equal(s.t, types, got)
}

func (s *sale) events() wire.Events {
	s.t.Helper()
	return decode[wire.Events](s.call(get, s.path("/events"), nil).is(http.StatusOK))
}

// hasOpenCases asserts the kinds of the order's open cases, as GET /cases lists them.
func (s *sale) hasOpenCases(kinds ...string) {
	s.t.Helper()
	require.Equal(s.t, kinds, s.openCasesOf(s.OrderNo))
}

// attempt is a payment attempt whose buyer has been through the payment window.
type attempt struct {
	*sale
	id, key string
	fields  object
}

// These are the choices that a buyer can make in the payment window. Without any, the buyer pays by card.
func byTransfer(p *fakepg.Purchase)        { p.Method = fakepg.Transfer }
func byAccount(p *fakepg.Purchase)         { p.Method = fakepg.VirtualAccount }
func inEscrow(p *fakepg.Purchase)          { p.Escrow = true }
func withWindowReceipt(p *fakepg.Purchase) { p.CashReceipt = true }

// withWrongTaxFree makes the gateway approve a tax-free part that the order does not have. The payment succeeds, and
// opens a tax_free_mismatch case. That is the quickest way to get an order with a case.
func withWrongTaxFree(p *fakepg.Purchase) { p.TaxFree = 1000 }

// authenticate prepares a new attempt, and takes the buyer through its payment window. It does not confirm.
func (s *sale) authenticate(choices ...func(*fakepg.Purchase)) *attempt {
	s.t.Helper()
	id := decode[wire.Prepared](s.prepare().is(http.StatusOK)).PGOrderID
	purchase := fakepg.Purchase{OrderID: id, Amount: int64(s.Amount), TaxFree: int64(s.TaxFree), Method: fakepg.Card}
	for _, change := range choices {
		change(&purchase)
	}
	return s.throughWindow(purchase)
}

// throughWindow authenticates a purchase at the gateway, for an attempt that has been prepared.
func (s *sale) throughWindow(purchase fakepg.Purchase) *attempt {
	p := s.gateway.Authenticate(purchase)
	c := &attempt{sale: s, id: purchase.OrderID, key: p.Key, fields: object{}}
	for name, value := range s.gateway.Callback(p) {
		c.fields[name] = value
	}
	return c
}

func (c *attempt) confirm() reply { return c.confirmWith(nil) }

func (c *attempt) confirmWith(change object) reply {
	c.t.Helper()
	return c.asBuyer(post, "/payments/confirm", c.fields.with(change))
}

// withPaymentKey returns a change to the confirm request that replaces its payment key.
func (c *attempt) withPaymentKey(key string) object {
	if c.isToss() {
		return object{"paymentKey": key}
	}
	return object{"tid": key}
}

// in returns the same attempt, with helpers that call another stack.
func (c *attempt) in(w *world) *attempt { return &attempt{&sale{w, c.Order}, c.id, c.key, c.fields} }

// is asserts the attempt's status, as its buyer reads it.
func (c *attempt) is(status string) {
	c.t.Helper()
	require.Equal(c.t, status, string(decode[wire.Payment](c.asBuyer(get, "/payments/"+c.id, nil).is(http.StatusOK)).Status))
}

// succeedsAtGateway asserts that an action at the simulated gateway, such as a deposit, succeeded.
// It then waits for the webhook and other background work.
func (w *world) succeedsAtGateway(_ fakepg.Payment, err error) {
	w.t.Helper()
	require.NoError(w.t, err)
	w.Wait()
}
