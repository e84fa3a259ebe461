package simulator

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// knowingOperator follows the runbook while faults are being injected. This operator reads the gateway's
// console, which shows its ledger, so each finding is true at the moment when it is made.
func (w *world) knowingOperator(until time.Time) {
	for w.now.Before(until) {
		w.sleep(between(w.rng, time.Minute, 20*time.Minute))
		w.syncOrResend()
		for _, listed := range w.openCases() {
			if w.chance(0.5) {
				w.workKnowingly(listed)
			}
		}
	}
	w.returnToStrayMoney(w.workKnowingly)
}

func (w *world) workKnowingly(listed caseJSON) {
	if p, isOpen := w.openPage(listed); isOpen {
		if finding := w.trueFinding(p); slices.Contains(p.Findings, finding) {
			w.resolve(p, finding, w.newOperatorName("knowing"))
		}
	}
}

// returnToStrayMoney works on the open stray_money cases again, once a bank can no longer undo a deposit. Only
// then does the case of a deposit offer a transfer.
func (w *world) returnToStrayMoney(work func(caseJSON)) {
	stray := slices.DeleteFunc(w.openCases(), func(c caseJSON) bool { return c.Kind != "stray_money" })
	if len(stray) > 0 {
		w.sleep(80 * time.Hour)
	}
	for _, listed := range stray {
		for range 2 { // two people can pick up the same case
			w.actor(between(w.rng, 0, time.Minute), func() { work(listed) })
		}
	}
}

func (w *world) trueFinding(p casePage) string {
	a := p.order.attempt(p.PGOrderID)
	switch p.Assessment.Situation {
	case "refund_unknown":
		i := slices.IndexFunc(p.order.Refunds, func(f refundJSON) bool { return f.Status == "IN_PROGRESS" })
		if slices.ContainsFunc(w.entries(p.OrderNo), sentFor(p.order.Refunds[i].RefundID)) {
			return "returned"
		}
		return "not_returned"
	case "return_unknown", "return_refused":
		if held := w.gatewayPayment(*a); held.Balance == 0 {
			return "returned"
		}
		if w.chance(0.3) {
			_, _ = w.gateways[a.Gateway].ConsoleRefund(a.PaymentKey, 1000) // refused if less is left
		}
		return "paid_by_hand"
	default:
		return "noted"
	}
}

// The functions below are what every operator can do through the API.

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
	order record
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
	return w.insist(untilAnswered, func() answer { return w.send(request{route: orderRoute, credential: apiKey, id: orderNo}) })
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
	got := w.insist(patient, func() answer {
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
