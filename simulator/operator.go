package simulator

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// This file has what every kind of operator can do: list the cases, read a case, resolve it, and make a bank transfer.

// returnToStrayMoney works on the open stray_money cases again, once a bank can no longer undo a deposit. Only
// then does the case of a deposit offer a transfer.
func (w *world) returnToStrayMoney(work func(caseJSON)) {
	stray := slices.DeleteFunc(w.openCases(), func(c caseJSON) bool { return c.Kind != "stray_money" })
	if len(stray) > 0 {
		w.sleep(80 * time.Hour)
	}
	for _, listed := range stray {
		for range 2 { // two people can pick up the same case
			w.startActor(between(w.rng, 0, time.Minute), func() { work(listed) })
		}
	}
}

func (w *world) syncOrResend() {
	if len(w.sales) == 0 {
		return
	}
	act, route := "sync", syncRoute
	if w.chance(0.3) {
		act, route = "resend", resendRoute
	}
	if w.send(request{route: route, credential: apiKey, id: pick(w.rng, w.sales...).OrderNo}).status == http.StatusOK {
		w.report.Operator[act]++
	}
}

func (w *world) openCases() []caseJSON {
	var open struct{ Cases []caseJSON }
	if got := w.send(request{route: "GET /cases", credential: apiKey}); got.status == http.StatusOK {
		got.into(&open)
	}
	return open.Cases
}

// casePage is a case and its order, as the API showed them at one moment.
type casePage struct {
	caseJSON
	order orderJSON
}

// openPage reads a case. isOpen is false if the case is closed, or if the request failed.
func (w *world) openPage(c caseJSON) (_ casePage, isOpen bool) {
	got := w.send(request{route: orderRoute, credential: apiKey, id: c.OrderNo})
	if got.status != http.StatusOK {
		return casePage{}, false
	}
	p := pageIn(got, c)
	return p, p.isOpen()
}

// readLater reads an order after a request that had no clear answer. It first waits until a delayed write of
// that request can no longer arrive.
func (w *world) readLater(orderNo string) answer {
	w.sleep(2 * longestLag)
	return w.untilFinal(untilAnswered, func() answer { return w.send(request{route: orderRoute, credential: apiKey, id: orderNo}) })
}

// pageIn finds a case in an answer that holds its order.
func pageIn(got answer, c caseJSON) (p casePage) {
	got.into(&p.order)
	p.caseJSON = p.order.Cases[slices.IndexFunc(p.order.Cases, func(shown caseJSON) bool { return shown.Number == c.Number })]
	p.OrderNo = c.OrderNo
	return p
}

// newOperatorName returns a name that no earlier finding has used, so that a stored resolution shows who sent it.
func (w *world) newOperatorName(kind string) string {
	w.operators++
	return fmt.Sprint(kind, "-", w.operators)
}

// resolve sends a finding, and reports whether it was stored. The operator then transfers the case's
// transferAmount, if it has one.
func (w *world) resolve(p casePage, finding, operator string) (stored bool) {
	w.vouchedFor[p.OrderNo] = w.vouchedFor[p.OrderNo] || finding == "returned"
	sentAt, sends := w.now, 0
	got := w.untilFinal(patient, func() answer {
		sends++
		return w.send(request{
			route: "POST /orders/{orderNo}/cases/{number}/resolve", credential: apiKey, id: p.OrderNo, number: strconv.Itoa(p.Number),
			body: fmt.Sprintf(`{"finding":%q,"operator":%q,"reason":"runbook"}`, finding, operator),
		})
	})
	answered := got.status == http.StatusOK
	if !answered {
		if got.final() && sends == 1 {
			return false
		}
		got = w.readLater(p.OrderNo)
	}
	after := pageIn(got, p.caseJSON)
	if after.Resolution == nil || *after.Resolution != (resolutionJSON{finding, operator}) {
		if answered {
			w.violate("G9", p.OrderNo, "%s was told that case %d is resolved as %s, and it is not", operator, p.Number, finding)
		}
		return false
	}
	w.report.Operator[finding]++
	w.report.Resolved++
	if after.TransferAmount > 0 {
		w.transfer(transfer{orderNo: p.OrderNo, pgOrderID: p.PGOrderID, amount: after.TransferAmount, decided: span{sentAt, after.ClosedAt}})
	}
	return true
}

// transfer is money that an operator really sent to a buyer from the shop's bank account. hanbeon never sees
// this ledger.
type transfer struct {
	orderNo, pgOrderID string
	// refundID is set for a manual refund, and empty for the return of unwanted money.
	refundID string
	amount   int64
	// decided runs from the operator's request to the time when hanbeon stored it.
	decided span
}

func (w *world) transfer(t transfer) {
	w.bank = append(w.bank, t)
	w.report.Transfers++
	w.note(t.orderNo, "BANK the operator transferred %d for %s %s", t.amount, t.pgOrderID, t.refundID)
}
