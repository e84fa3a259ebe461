package simulator

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"time"

	"hanbeon/sandbox/fakepg"
)

// The naive operators know only what a case shows. They do what its advice says, and take any finding that
// it offers, true or not. They never read a gateway's ledger to decide.

// The operators act on these words in the advice.
var (
	saysCancel      = regexp.MustCompile(`(?i)cancel (it there|the (payment|account) in the gateway's console)`)
	saysReloadFirst = regexp.MustCompile(`(?i)reload this case`)
	saysRefundAgain = regexp.MustCompile(`refund again under a new id`)
)

// operatorsReason marks the cancels that an operator made in a gateway's console.
const operatorsReason = "as the case advised"

// naiveOperators go through the open cases from time to time.
func (w *world) naiveOperators(until time.Time) {
	if w.chance(0.4) { // nobody looks until late
		w.sleep(until.Sub(w.now) * 3 / 4)
	}
	for began := w.now; w.now.Before(until); {
		w.sleep(between(w.rng, time.Minute, max(30*time.Minute, w.now.Sub(began)/4)))
		w.syncOrResend()
		for _, listed := range w.openCases() {
			for range pick(w.rng, 0, 0, 0, 1, 1, 2) { // two people can pick up the same case
				w.startActor(between(w.rng, 0, 2*time.Second), func() { w.workNaively(listed) })
			}
		}
		if len(w.sales) > 0 && w.chance(0.1) {
			s := pick(w.rng, w.sales...)
			w.startActor(0, func() { w.mistypeRefund(s) })
		}
	}
	w.returnToStrayMoney(w.workNaively)
}

func (w *world) workNaively(listed caseJSON) {
	p, isOpen := w.openPage(listed)
	if !isOpen {
		return
	}
	w.report.Situations[p.Assessment.Situation]++
	w.sleep(between(w.rng, 0, pick(w.rng, time.Second, time.Second, 10*time.Minute, 3*time.Hour))) // the page grows old
	if w.chance(0.5) {
		w.followAdvice(p)
	}
	if options := p.Assessment.Options; len(options) > 0 && w.chance(0.5) {
		if option := pick(w.rng, options...); w.resolve(p, option.Finding, w.newOperatorName("naive")) {
			w.report.Findings[p.Assessment.Situation+": "+option.Finding]++
		}
	}
}

func (w *world) followAdvice(p casePage) {
	advice := p.Assessment.Advice
	if saysReloadFirst.MatchString(advice) {
		// The operator only compares the advice, and goes on with the figures of the old page.
		if fresh, isOpen := w.openPage(p.caseJSON); !isOpen || fresh.Assessment.Advice != advice {
			return
		}
	}
	switch {
	case saysCancel.MatchString(advice):
		w.cancelInConsole(*p.order.attempt(p.PGOrderID))
	case saysRefundAgain.MatchString(advice) && w.chance(0.2):
		w.mistypeRefund(w.saleOf(p.OrderNo))
	case saysRefundAgain.MatchString(advice):
		w.refundAgain(p)
	}
}

// cancelInConsole cancels whatever is left of an attempt's payment, or closes its empty account.
func (w *world) cancelInConsole(a attemptJSON) {
	g := w.gateways[a.Gateway]
	if p, _ := g.Payment(a.PaymentKey); !isOurs(p.OrderID) {
		return // the console shows another system's order, so this is not the attempt's payment
	}
	if _, err := g.Cancel(a.PaymentKey, fakepg.CancelRequest{Bank: "console", Reason: operatorsReason}); err == nil {
		w.report.Operator["cancel in the console"]++
	}
}

// refundAgain refunds what a case says is owed, through the gateway or by transfer. Like the console and the
// command line, it sends the refunded amount that the page showed.
func (w *world) refundAgain(p casePage) {
	s := w.saleOf(p.OrderNo)
	failed := p.order.Refunds[slices.IndexFunc(p.order.Refunds, p.namesRefund)]
	plan := refundPlan{amount: p.Assessment.OwedAmount, manual: w.chance(0.5), expected: strconv.FormatInt(p.order.RefundedAmount, 10)}
	id, send := w.refunder(s, plan)
	s.retryOf[id] = s.firstTry(failed.RefundID)
	if !w.refundIsPaid(s, id, send) {
		return
	}
	w.report.Operator["refund again"]++
	if plan.manual {
		w.transfer(transfer{orderNo: s.OrderNo, pgOrderID: p.PGOrderID, refundID: id, amount: plan.amount})
	}
}

// mistypeRefund records a manual refund that nobody transfers, and takes it back later.
func (w *world) mistypeRefund(s *sale) {
	id, send := w.refunder(s, refundPlan{amount: pick(w.rng, 300, 3000, 3000, s.amount), manual: true})
	s.mistyped = append(s.mistyped, id)
	if !w.refundIsPaid(s, id, send) {
		return
	}
	w.sleep(between(w.rng, 0, pick(w.rng, time.Minute, 2*time.Hour)))
	takeBack := request{
		route: "POST /orders/{orderNo}/refunds/take-back", credential: apiKey, id: s.OrderNo,
		body: fmt.Sprintf(`{"refundId":%q,"operator":"naive","reason":"mistyped"}`, id),
	}
	if w.untilFinal(untilAnswered, func() answer { return w.send(takeBack) }).status == http.StatusOK {
		w.report.Operator["take back"]++
	}
}
