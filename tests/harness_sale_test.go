package tests

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"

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
	a := &attempt{sale: s, id: purchase.OrderID, key: p.Key, fields: object{}}
	for name, value := range s.gateway.Callback(p) {
		a.fields[name] = value
	}
	return a
}

func (a *attempt) confirm() reply { return a.confirmWith(nil) }

func (a *attempt) confirmWith(change object) reply {
	a.t.Helper()
	return a.asBuyer(post, "/payments/confirm", a.fields.with(change))
}

// withPaymentKey returns a change to the confirm request that replaces its payment key.
func (a *attempt) withPaymentKey(key string) object {
	if a.isToss() {
		return object{"paymentKey": key}
	}
	return object{"tid": key}
}

// in returns the same attempt, with helpers that call another stack.
func (a *attempt) in(w *world) *attempt { return &attempt{&sale{w, a.Order}, a.id, a.key, a.fields} }

// is asserts the attempt's status, as its buyer reads it.
func (a *attempt) is(status string) {
	a.t.Helper()
	require.Equal(a.t, status, string(decode[wire.Payment](a.asBuyer(get, "/payments/"+a.id, nil).is(http.StatusOK)).Status))
}

// succeedsAtGateway asserts that an action at the simulated gateway, such as a deposit, succeeded.
// It then waits for the webhook and other background work.
func (w *world) succeedsAtGateway(_ fakepg.Payment, err error) {
	w.t.Helper()
	require.NoError(w.t, err)
	w.Wait()
}

// confirmedWith pays the order as the buyer chooses in the window, and waits for the background work.
func (s *sale) confirmedWith(choices ...func(*fakepg.Purchase)) *attempt {
	s.t.Helper()
	a := s.authenticate(choices...)
	a.confirm().is(http.StatusOK)
	s.Wait()
	return a
}

func (s *sale) takeRefundBack(refundID string) reply {
	s.t.Helper()
	return s.call(post, s.path("/refunds/take-back"), object{"refundId": refundID, "operator": "finance", "reason": "지급되지 않음"})
}

func (a *attempt) approvalNumber() string {
	a.t.Helper()
	p, err := a.gateway.Payment(a.key)
	require.NoError(a.t, err)
	return p.ApprovalNumber()
}

// latestSituation returns the situation of the order's newest case.
func (a *attempt) latestSituation() string {
	cases := a.read().Cases
	return string(cases[len(cases)-1].Assessment.Situation)
}

// openCasesOf returns the kinds of the open cases that GET /cases lists for an order, a card or a subscription.
func (w *world) openCasesOf(id string) (kinds []string) {
	w.t.Helper()
	for _, c := range decode[wire.Cases](w.call(get, "/cases", nil).is(http.StatusOK)).Cases {
		if c.RecordID() == id {
			kinds = append(kinds, string(c.Kind))
		}
	}
	return kinds
}

// resolveAt resolves a case of the record at that path.
func (w *world) resolveAt(path string, number int, finding string) reply {
	w.t.Helper()
	return w.call(post, fmt.Sprintf("%s/cases/%d/resolve", path, number), object{"finding": finding, "operator": "on-call", "reason": "은행 이체 내역 확인"})
}

// list returns the order numbers on all pages of a query.
func (w *world) list(query string) []string {
	w.t.Helper()
	var orderNos []string
	for cursor := new(""); cursor != nil; {
		page := decode[wire.Orders](w.call(get, "/orders?"+query+"&cursor="+*cursor, nil).is(http.StatusOK))
		for _, order := range page.Orders {
			orderNos = append(orderNos, order.OrderNo)
		}
		cursor = page.NextCursor
	}
	return orderNos
}

// listOneByOne is list with one order on each page, to show that pagination repeats no order.
func (w *world) listOneByOne(query string) []string {
	w.t.Helper()
	return w.list("limit=1&" + query)
}

// search returns each match as its field and order number.
func (w *world) search(text string) (matches []string) {
	w.t.Helper()
	for _, m := range decode[wire.Found](w.call(get, "/search?q="+url.QueryEscape(text), nil).is(http.StatusOK)).Matches {
		matches = append(matches, string(m.Field)+" "+m.Order.OrderNo)
	}
	return matches
}

// amounts returns every amount in the gateway's ledger, for all orders.
func (w *world) amounts() (all []int64) {
	for _, entry := range w.gateway.Entries("") {
		all = append(all, entry.Amount)
	}
	return all
}
