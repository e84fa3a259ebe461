package simulator

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"hanbeon/functions/orders/ordersfn"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/app"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/receipts"
	"hanbeon/shared/web/httpapi"
)

const (
	receiptRoute       = "POST /orders/{orderNo}/cash-receipt"
	cancelReceiptRoute = "POST /orders/{orderNo}/cash-receipt/cancel"
	deliveryRoute      = "POST /orders/{orderNo}/delivery"
	// receiptPage names an invocation of the console or of a hosted page.
	receiptPage = "a page"
)

// receiptRequest is one request for a receipt. Each has a number of its own, by which the oracle finds its receipts in a
// gateway's ledger.
type receiptRequest struct {
	id, digits string
	// by is the zero value for the shop, which calls the API.
	by actor.Actor
	// accepted is set once the request has answered 200, and refused once it has answered that it failed.
	accepted, refused bool
	// cancelTaken is set once hanbeon may have stored a request to cancel it, and canceled once that has answered 200.
	cancelTaken, canceled bool
}

// planReceipts starts the requests for an order's receipt, and the trouble that they meet.
func (w *cashWorld) planReceipts(s *sale) {
	for range pick(w.rng, 0, 1, 1, 1, 2, 3) {
		w.startActor(w.someTime(), func() {
			if r := w.askForReceipt(s); w.chance(0.25) { // the number was wrong
				w.sleep(w.someTime())
				w.cancelReceipt(s, r, w.somePatience())
				if w.chance(0.8) {
					w.askForReceipt(s)
				}
			}
		})
	}
	g, _ := w.latestPayment(s.OrderNo)
	if w.calm || g == nil {
		return
	}
	for _, cancel := range pick(w.rng, nil, nil, nil, []bool{false}, []bool{true}, []bool{true}, []bool{true, true, true}) {
		_ = g.RejectReceipt(fakepg.Rejection{OrderID: s.OrderNo, Cancel: cancel}) // it waits for the next such row
	}
	for _, own := range g.Receipts(s.OrderNo) {
		if own.ByGateway() && w.chance(0.25) {
			_ = g.RejectReceipt(fakepg.Rejection{Key: own.Key}) // the issue is still pending
		}
	}
}

func (w *cashWorld) newReceiptRequest(s *sale) *receiptRequest {
	serial := len(w.buyersNumbers)
	r := &receiptRequest{id: fmt.Sprint("receipt-", serial), digits: fmt.Sprintf("0109753%04d", serial)}
	w.buyersNumbers, w.receiptRequests[s.OrderNo] = append(w.buyersNumbers, r.digits), append(w.receiptRequests[s.OrderNo], r)
	return r
}

// askForReceipt makes a new request, as the shop, its staff or the buyer. Some click twice, and some give up at once.
func (w *cashWorld) askForReceipt(s *sale) *receiptRequest {
	r := w.newReceiptRequest(s)
	r.by = pick(w.rng, actor.Actor{}, actor.Actor{}, actor.Staff("staff@shop.example", actor.Support), actor.Buyer(s.Token))
	send := func() answer { return w.sendReceiptRequest(s, r) }
	for range pick(w.rng, 0, 0, 1, 2) {
		w.startActor(between(w.rng, 0, pick(w.rng, 300*time.Millisecond, 300*time.Millisecond, time.Hour)), func() { send() })
	}
	w.untilFinal(w.somePatience(), send)
	return r
}

func (w *cashWorld) sendReceiptRequest(s *sale, r *receiptRequest) (got answer) {
	typed := pick(w.rng, r.digits, hyphenated(r.digits), "+82 "+r.digits[1:])
	if r.by == (actor.Actor{}) {
		got = w.send(request{route: receiptRoute, credential: apiKey, id: s.OrderNo, body: fmt.Sprintf(`{"receiptId":%q,"type":"personal","number":%q}`, r.id, typed)})
	} else {
		got = w.issueFromPage(r.by, s.OrderNo, receipts.Request{ReceiptID: r.id, Type: payment.CashReceiptPersonal, Number: typed})
	}
	w.note(s.OrderNo, "%s for %s, by %q, answered %d %s", r.id, r.digits, r.by.Kind, got.status, got.body)
	w.noteSent(s, r, false, got)
	r.accepted = r.accepted || got.status == http.StatusOK
	r.refused = r.refused || strings.Contains(got.body, "receipt_refused")
	if got.status == http.StatusOK && w.restores != nil && len(w.restores.lostSince) > 0 {
		r.refused = false // no gateway lists a refusal, so a restore forgets it, and the shop has asked again
	}
	if r.accepted && r.refused && w.restores == nil {
		w.violate("G5", s.OrderNo, "%s was answered both as issued and as refused", r.id)
	}
	if got.status == http.StatusOK && len(w.receiptsFor(s.OrderNo, r)) == 0 && w.restores == nil {
		w.violate("G11", s.OrderNo, "%s was answered as issued, and the gateway has no receipt with its number", r.id)
	}
	return got
}

func hyphenated(digits string) string { return digits[:3] + "-" + digits[3:7] + "-" + digits[7:] }

// issueFromPage calls the use case as the console and the hosted pages do.
func (w *cashWorld) issueFromPage(by actor.Actor, orderNo string, req receipts.Request) (got answer) {
	lived := w.invokeFor(request{}, receiptPage, requestTimeout, func(ctx context.Context, core app.Core) {
		_, err := ordersfn.NewAPI(core).Receipts.Issue(ctx, by, orderNo, req)
		got.status = http.StatusOK
		if err != nil {
			got = answer{httpapi.StatusOf(apperr.CodeOf(err)), fmt.Sprint(apperr.CodeOf(err), " ", err)}
			w.checkNoNumber(orderNo, "an error", got.body)
		}
	})
	if !lived {
		return answer{}
	}
	return got
}

func (w *cashWorld) cancelReceipt(s *sale, r *receiptRequest, patience time.Duration) {
	id := r.id
	if r.by.Kind == actor.KindBuyer {
		id = "buyer:" + id // as the order shows it
	}
	got := w.untilFinal(patience, func() answer {
		got := w.send(request{route: cancelReceiptRoute, credential: apiKey, id: s.OrderNo, body: fmt.Sprintf(`{"receiptId":%q}`, id)})
		r.cancelTaken = r.cancelTaken || mayBeTaken(got)
		return got
	})
	w.noteSent(s, r, true, got)
	r.canceled = r.canceled || got.status == http.StatusOK
}

// sentRequest is a line of the shop's own log: a request for a receipt, or to cancel it.
type sentRequest struct {
	sale    *sale
	request *receiptRequest
	cancel  bool
	at      time.Time
}

// noteSent logs a request unless its answer says that it was not taken.
func (w *cashWorld) noteSent(s *sale, r *receiptRequest, cancel bool, got answer) {
	if mayBeTaken(got) {
		w.shopLog = append(w.shopLog, sentRequest{s, r, cancel, w.now})
	}
}

// mayBeTaken is false if an answer says that hanbeon has stored nothing of a request about a receipt.
func mayBeTaken(got answer) bool {
	return got.status == http.StatusOK || !got.final() || strings.Contains(got.body, "needs_review") || strings.Contains(got.body, "receipt_refused")
}

// reenterReceipts sends each request since the backup again, in the same order, as the runbook of a restore says.
func (w *cashWorld) reenterReceipts(since time.Time) {
	for _, line := range w.shopLog {
		switch {
		case line.at.Before(since):
			continue
		case line.cancel:
			w.cancelReceipt(line.sale, line.request, day)
		default:
			w.untilFinal(day, func() answer { return w.sendReceiptRequest(line.sale, line.request) })
		}
		w.tallyCash("requests entered again after a restore")
	}
}
