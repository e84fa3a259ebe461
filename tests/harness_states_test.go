package tests

import (
	"net/http"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
)

// paid creates an order, pays it by card, and returns the attempt.
func (w *world) paid(changes ...object) *attempt {
	w.t.Helper()
	a := w.order(changes...).authenticate()
	a.confirm().is(http.StatusOK)
	return a
}

// stuck creates an order whose confirm function dies just after the gateway has charged the card. It returns the
// attempt.
func (w *world) stuck() *attempt {
	w.t.Helper()
	a := w.order().authenticate()
	a.inject(fakepg.Crash, fakepg.OpApprove)
	a.confirm().is(http.StatusInternalServerError)
	return a
}

// waiting returns an attempt whose virtual account has been issued.
func (w *world) waiting() *attempt {
	w.t.Helper()
	a := w.order().authenticate(byAccount)
	a.confirm().is(http.StatusOK)
	w.Wait()
	return a
}

// deposited returns an attempt whose deposit hanbeon has seen, a minute after the account was issued.
func (w *world) deposited() *attempt {
	w.t.Helper()
	a := w.waiting()
	w.clock.Advance(time.Minute)
	w.succeedsAtGateway(w.gateway.Deposit(a.key))
	a.sync().is(http.StatusOK)
	return a
}

// underpaid returns an attempt whose account has just received 12,000 won instead of 15,000.
func (w *world) underpaid() *attempt {
	w.t.Helper()
	a := w.waiting()
	w.clock.Advance(time.Minute)
	w.succeedsAtGateway(w.gateway.DepositOf(a.key, 12_000))
	w.pass(time.Second)
	return a
}

// neverApproved returns an attempt whose approval never reached Toss. A look-up then finds no such payment.
func (w *world) neverApproved() *attempt {
	w.t.Helper()
	w.gateway.SetQuirks(faketoss.HidesUnapproved)
	a := w.order().authenticate()
	a.inject(fakepg.LostRequest, fakepg.OpApprove)
	a.confirm().is(http.StatusGatewayTimeout)
	return a
}

// landLate returns an attempt that has been net-cancelled while its approval is still on the way to the gateway. land
// lets the approval arrive, which charges the buyer with no sale.
func (w *world) landLate(choices ...func(*fakepg.Purchase)) (a *attempt, land func()) {
	a = w.order().authenticate(choices...)
	late := a.inject(fakepg.Late, fakepg.OpApprove)
	a.confirmThrough(late)
	w.pass(stuckAfter)
	a.confirm().is(http.StatusPaymentRequired, "payment_net_canceled")
	return a, late.Release
}

// refusedForAnHour returns an attempt that charged the buyer with no sale. The gateway refuses every cancel of that
// charge. An hour has passed, so no earlier cancel can still arrive.
func (w *world) refusedForAnHour() *attempt {
	w.t.Helper()
	a, land := w.landLate()
	land()
	a.injectAlways(fakepg.Decline, fakepg.OpCancel)
	w.pass(5 * time.Minute)
	w.pass(watchFor)
	a.hasOpenCases("stray_money")
	return a
}

// chargedTwice returns the two attempts of a buyer who paid again after a crash. The first charge has been returned.
func (w *world) chargedTwice() (first, second *attempt) {
	w.t.Helper()
	first = w.stuck()
	w.pass(stuckAfter)
	w.clock.Advance(time.Minute)
	second = first.authenticate()
	second.confirm().is(http.StatusOK)
	return first, second
}

// overdueRefund returns a paid attempt whose refund r1 never reached the gateway, and has an overdue case. The
// gateway stays silent until it is healed.
func (w *world) overdueRefund(amount int) *attempt {
	w.t.Helper()
	a := w.paid()
	a.inject(fakepg.LostRequest, fakepg.OpCancel)
	a.refund("r1", amount).is(http.StatusGatewayTimeout)
	a.silenceUntilOverdue()
	return a
}

// wronglyRefunded returns an order whose full refund r1 never reached the gateway, and which an operator has
// resolved as returned. The gateway answers again.
func (w *world) wronglyRefunded() *attempt {
	w.t.Helper()
	a := w.overdueRefund(price)
	a.resolve("returned").is(http.StatusOK)
	w.gateway.Heal()
	a.ends("REFUNDED", 15_000)
	return a
}

// silenceUntilOverdue loses every gateway call about the order, and waits until the order has an overdue case.
func (a *attempt) silenceUntilOverdue() {
	a.injectAlways(fakepg.LostRequest, "")
	a.pass(stuckAfter)
	a.pass(watchFor)
	a.hasOpenCases("overdue")
}
