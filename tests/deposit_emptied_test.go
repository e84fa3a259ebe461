package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/finance/audit"
)

// depositAndEmpty deposits into the attempt's virtual account, and refunds the deposit in the gateway's console. No
// look-up runs in between.
func (a *attempt) depositAndEmpty(amount int64) {
	a.t.Helper()
	a.clock.Advance(time.Minute)
	a.succeedsAtGateway(a.gateway.DepositOf(a.key, amount))
	a.clock.Advance(time.Minute)
	a.succeedsAtGateway(a.gateway.ConsoleRefund(a.key, amount))
}

// issuedUnseen returns an attempt whose account was issued by a confirm that then died.
func (w *world) issuedUnseen() *attempt {
	a := w.order().authenticate(byAccount)
	a.inject(fakepg.Crash, fakepg.OpApprove)
	a.confirm()
	return a
}

func (w *world) auditsClean() {
	w.t.Helper()
	report, _ := w.audit(today)
	require.Equal(w.t, audit.Clean, report.Status, "%+v", report.Differences)
}

func TestDeposit_RefundedInTheConsoleBeforeAnyLookUpIsRecorded(t *testing.T) {
	onEveryVariant(t, func(t *testing.T, w *world) {
		exact, short, canceled := w.waiting(), w.waiting(), w.waiting()
		exact.depositAndEmpty(price)
		short.depositAndEmpty(12_000)
		canceled.depositAndEmpty(price)
		w.call(post, canceled.path("/cancel"), nil).is(http.StatusOK)
		w.pass(20 * time.Minute)

		exact.recorded("charge 15000 no sale", "return -15000 no sale")
		exact.emitted("payment.waiting_for_deposit", "payment.failed", "payment.reversed")
		require.Equal(t, "DEPOSIT_RETURNED", exact.read().Attempts[0].GatewayCode)
		exact.ends("OPEN", price, -price)
		short.recorded("charge 12000 no sale", "return -12000 no sale")
		canceled.recorded("charge 15000 no sale", "return -15000 no sale")
		canceled.ends("CANCELED", price, -price)
		w.auditsClean()
		for _, a := range []*attempt{exact, short, canceled} {
			a.hasOpenCases()
		}
	})
}

func TestDeposit_UndoneBeforeItsAccountIsClosedIsNoRefund(t *testing.T) {
	onEveryVariant(t, func(_ *testing.T, w *world) {
		seen, unseen, neverFunded := w.deposited(), w.waiting(), w.waiting()
		w.clock.Advance(time.Minute)
		w.succeedsAtGateway(w.gateway.Deposit(unseen.key))
		w.succeedsAtGateway(w.gateway.ReverseDeposit(unseen.key))
		w.succeedsAtGateway(w.gateway.ReverseDeposit(seen.key))
		w.clock.Advance(time.Minute)
		for _, a := range []*attempt{seen, unseen, neverFunded} {
			w.succeedsAtGateway(w.gateway.Cancel(a.key, fakepg.CancelRequest{Reason: "관리자 취소"}))
		}
		w.pass(20 * time.Minute)

		w.auditsClean()
		w.pass(time.Minute)
		seen.recorded("charge 15000", "deposit_reversal -15000")
		unseen.recorded()
		neverFunded.recorded()
		for _, a := range []*attempt{seen, unseen, neverFunded} {
			a.hasOpenCases()
		}
	})
}

// No reply ever showed these accounts open, so a look-up cannot compare paidAt with the time of issue.
func TestAudit_RecordsADepositThatALookUpCannotProve(t *testing.T) {
	t.Parallel()
	for name, quirks := range map[string][]fakepg.Quirk{"rows with times": nil, "rows with dates only": {fakenicepay.ListsDatesOnly}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := start(t, "nicepay")
			w.gateway.SetQuirks(quirks...)
			emptied, undone := w.issuedUnseen(), w.issuedUnseen()
			emptied.depositAndEmpty(price)
			w.succeedsAtGateway(w.gateway.Deposit(undone.key))
			w.succeedsAtGateway(w.gateway.ReverseDeposit(undone.key))
			w.pass(20 * time.Minute)
			emptied.is("NET_CANCELED")
			emptied.recorded()

			w.audit(today)
			w.pass(time.Minute)
			if quirks == nil {
				emptied.recorded("charge 15000 no sale", "return -15000 no sale")
				emptied.emitted("payment.net_canceled", "payment.reversed")
			} else {
				emptied.recorded() // with no time on its row, this deposit cannot be told from the undone one
			}
			undone.recorded()
			emptied.hasOpenCases()
			undone.hasOpenCases()
			w.auditsClean()
		})
	}
}
