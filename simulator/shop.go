package simulator

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"hanbeon/sandbox/fakepg"
)

// This file has the shop of a payment world. It creates, cancels and refunds orders.

const (
	price       = 10_000
	orderLife   = 30 * time.Minute
	accountLife = 40 * time.Minute
)

// sale is one order as the shop and the buyer see it.
type sale struct {
	OrderNo         string `json:"orderNo"`
	Token           string `json:"checkoutToken"`
	amount, taxFree int64
	// decided holds the requests that have had an outcome. The oracle replays them at the end.
	decided []request
	refunds int
	// approved are the attempts for which a confirm answered 200.
	approved []string
	// guardsRefunds is set if the shop sends expectedRefundedAmount.
	guardsRefunds bool
	// retryOf maps each refund that an operator made again to the id of the first try. mistyped holds the ids of
	// the manual refunds that nobody meant.
	retryOf  map[string]string
	mistyped []string
}

// startRandomSales starts n sales. Each gets a random mix of buyers, cancels and refunds.
func (w *world) startRandomSales(n int) {
	for i := range n {
		w.startActor(between(w.rng, 0, arrivalSpan), func() {
			s := w.createOrder(i, "")
			s.guardsRefunds = w.chance(0.2)
			for range pick(w.rng, 1, 1, 1, 1, 1, 2) { // tabs
				w.startActor(between(w.rng, 0, 2*time.Second), func() { w.actAsBuyer(s) })
			}
			if w.chance(0.08) {
				w.startActor(between(w.rng, 0, pick(w.rng, 3*time.Second, 10*time.Minute)), func() {
					w.untilFinal(w.somePatience(), func() answer {
						return w.send(request{route: cancelOrderRoute, credential: apiKey, id: s.OrderNo})
					})
				})
			}
			refundAt := between(w.rng, 3*time.Second, 15*time.Minute)
			refunds := pick(w.rng, 0, 0, 0, 0, 0, 1, 2, 3)
			if w.troubles != nil {
				refunds = pick(w.rng, 1, 1, 2)
			}
			for range refunds {
				w.startActor(refundAt+pick(w.rng, 0, time.Second, time.Minute), func() {
					amount := pick(w.rng, 3000, 3000, 4000, s.amount)
					w.raceInConsole(s, amount)
					w.refund(s, amount, w.chance(0.1), w.somePatience())
				})
			}
		})
	}
}

// createOrder creates the i-th order, and retries until that succeeds. Sometimes it sends a duplicate request too.
func (w *world) createOrder(i int, customerID string) *sale {
	s := &sale{amount: price, taxFree: pick[int64](w.rng, 0, 0, 0, 3000), retryOf: map[string]string{}}
	create := request{route: createOrderRoute, credential: apiKey, body: fmt.Sprintf(
		`{"reference":"ref-%d","customerId":%q,"amount":%d,"taxFreeAmount":%d,"orderName":"감귤","expiresInSeconds":%d}`,
		i, customerID, s.amount, s.taxFree, orderLife/time.Second)}
	if w.chance(0.1) {
		w.startActor(0, func() { w.send(create) })
	}
	got := w.untilFinal(2*longestOutage, func() answer { return w.send(create) })
	if got.status != http.StatusCreated {
		panic(fmt.Sprintf("creating an order: %d %s", got.status, got.body))
	}
	got.into(s)
	w.sales = append(w.sales, s)
	w.report.Payments++
	return s
}

// refund is a refund by the shop. Sometimes the shop says how much it believes has been refunded before.
func (w *world) refund(s *sale, amount int64, manual bool, patience time.Duration) {
	plan := refundPlan{amount: amount, manual: manual}
	if s.guardsRefunds {
		plan.expected = pick(w.rng, "0", "0", "3000")
	}
	_, send := w.refunder(s, plan)
	if patience > 0 && w.chance(0.2) {
		w.startActor(between(w.rng, 0, time.Second), func() { send() })
	}
	w.untilFinal(patience, send)
}

type refundPlan struct {
	amount int64
	manual bool
	// expected is the request's expectedRefundedAmount, or empty for none.
	expected string
}

// refunder returns the id of a new refund, and a function that sends its request once and has the oracle check
// the answer.
func (w *world) refunder(s *sale, plan refundPlan) (id string, send func() answer) {
	s.refunds++
	// The refund id is also sent as the reason. The gateway copies the reason into its ledger, so the oracle
	// can find the cancel that paid this refund.
	id = fmt.Sprintf("refund-%d.", s.refunds)
	w.manualRefunds[refundKey{s.OrderNo, id}] = plan.manual
	r := request{route: refundRoute, credential: apiKey, id: s.OrderNo, body: fmt.Sprintf(
		`{"refundId":%q,"reason":%q,"amount":%d,"taxFreeAmount":%s,"expectedRefundedAmount":%s,"manual":%t,"operator":"sim",`+
			`"refundAccount":{"bank":"20","accountNumber":"1","holderName":"예금주"}}`,
		id, id, plan.amount, pick(w.rng, "null", "0"), cmp.Or(plan.expected, "null"), plan.manual)}
	return id, func() answer {
		got := w.send(r)
		w.checkRefund(s, r, got)
		return got
	}
}

// saleOf returns the sale of an order, or nil if the shop has none.
func (w *world) saleOf(orderNo string) *sale {
	if i := slices.IndexFunc(w.sales, func(s *sale) bool { return s.OrderNo == orderNo }); i >= 0 {
		return w.sales[i]
	}
	return nil
}

// refundIsPaid sends a refund, and reports whether it is recorded as paid.
func (w *world) refundIsPaid(s *sale, id string, send func() answer) bool {
	if got := w.untilFinal(patient, send); got.status == http.StatusOK {
		return true
	}
	var order orderJSON
	w.readLater(s.OrderNo).into(&order)
	return slices.ContainsFunc(order.Refunds, func(f refundJSON) bool { return f.RefundID == id && f.Status == "COMPLETED" })
}

// raceInConsole sometimes has a person refund the same amount in the gateway's console, just as the shop refunds.
// It does so only at the gateways that do not always show who made a cancel.
func (w *world) raceInConsole(s *sale, amount int64) {
	if entries := w.untaggedEntries(s.OrderNo); len(entries) > 0 && w.chance(0.2) {
		key := slices.MaxFunc(entries, func(a, b fakepg.Entry) int { return a.At.Compare(b.At) }).Key
		g, parts := w.gatewayWith(key), []int64{amount}
		if g.HasAny(g.Traits().HidesCancelAmounts) { // only the sum shows, so other amounts can mislead too
			parts = pick(w.rng, parts, parts, []int64{amount / 2, amount / 2}, []int64{1000})
		}
		for _, part := range parts {
			w.startActor(between(w.rng, 0, pick(w.rng, time.Second, 30*time.Second)), func() {
				_, _ = g.ConsoleRefund(key, part) // refused unless that much is left
			})
		}
	}
}
