package cashreceipt_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/payment"
)

func TestCancel_FollowsTheCash(t *testing.T) {
	t.Parallel()
	s := confirmed(t, lister)
	s.sendsNothing()
	s.facts.Cash = 7000
	require.EqualValues(t, 3000, s.send(found).Amount)
	s.sendsNothing()
	s.sees(payment.ReceiptIssued) // the list lags
	s.sendsNothing()
	s.shows(payment.ReceiptIssued, 7000)
	require.True(t, s.own.Undecided)

	s.facts.Cash = 0
	require.EqualValues(t, 7000, s.send(found).Amount)
	s.pass(time.Hour)
	s.sees(payment.ReceiptIssued, cancelRow(3000, payment.ReceiptIssued), cancelRow(7000, payment.ReceiptIssued))
	s.shows(payment.ReceiptCanceled, 0)
	require.Empty(t, s.Slips)
	require.EqualValues(t, 10_000, s.own.Issued)
	require.Zero(t, s.own.CheckAt)
}

func TestCancel_OfMixedTax(t *testing.T) {
	t.Parallel()
	refunded := func(gateway cashreceipt.Capabilities) *story {
		s := newStory(t, gateway)
		s.facts.TaxFree = 4000
		s.request("r1", personal, "010-1234-5678")
		s.send(found)
		s.facts.Cash, s.facts.TaxFree = 7000, 3000
		return s
	}
	parts := func(call cashreceipt.Outgoing) []money.Won { return []money.Won{call.Amount, call.TaxFree} }

	s := refunded(reader)
	require.Empty(t, s.Number)
	require.Equal(t, []money.Won{3000, 1000}, parts(s.send(found)))

	s = refunded(lister)
	require.True(t, s.send(lost).Whole)
	s.sendsNothing() // no new slip while the old one may stand
	s.sees(payment.ReceiptPending, cancelRow(10_000, payment.ReceiptPending))
	reissue := s.send(found)
	require.Equal(t, []money.Won{7000, 3000}, parts(reissue))
	require.Equal(t, "01012345678", reissue.Number)

	s.pass(365 * 24 * time.Hour)
	require.Empty(t, s.Number)
}

func TestCancel_IsResentOnlyAfterAListThatWouldShowIt(t *testing.T) {
	t.Parallel()
	s := confirmed(t, lister)
	s.facts.Cash = 7000
	first := s.send(lost)
	s.sees(payment.ReceiptIssued)
	s.sendsNothing()
	s.pass(time.Minute)
	s.sendsNothing()
	s.sees(payment.ReceiptIssued)

	s.facts.Gateway.Secret = "another key"
	s.sendsNothing()
	s.facts.Gateway.Secret = lister.Secret
	require.Equal(t, first, s.send(lost))

	s.sees(payment.ReceiptIssued, cancelRow(3000, payment.ReceiptPending))
	s.pass(time.Hour)
	s.sendsNothing()
	s.shows(payment.ReceiptIssued, 7000)
}

func TestCancel_ThatKeepsFailingBecomesACase(t *testing.T) {
	t.Parallel()
	s := confirmed(t, lister)
	s.facts.Cash = 7000
	s.send(found)
	s.sees(payment.ReceiptIssued, cancelRow(3000, payment.ReceiptFailed))
	s.shows(payment.ReceiptIssued, 10_000)
	for _, ref := range []string{"x2", "x3"} {
		s.sendsNothing()
		s.pass(s.own.CheckAt.Sub(s.at.Now))
		require.Equal(t, firstSlip+ref, s.send(refused).Ref)
	}
	s.pass(time.Hour)
	s.sendsNothing()
	s.shows(payment.ReceiptIssued, 10_000, payment.CaseReceiptTooLarge)

	// The operator cancels in the console. That cancel must not count twice when the list shows it.
	s.resolve(payment.FindingDone)
	s.sees(payment.ReceiptIssued, cancelRow(3000, payment.ReceiptFailed), cancelRow(3000, payment.ReceiptPending))
	s.shows(payment.ReceiptIssued, 7000)
}

func TestCancel_ThatTheBalanceDoesNotShowIsLeftToAPerson(t *testing.T) {
	t.Parallel()
	s := confirmed(t, reader)
	s.facts.Cash = 7000
	s.send(found)
	s.pass(6 * time.Hour)
	s.observe(firstSlip, cashreceipt.Sighting{Answer: found, Balance: new(money.Won(10_000))})
	s.pass(6 * time.Hour)
	s.sendsNothing()
	s.shows(payment.ReceiptIssued, 10_000, payment.CaseReceiptTooLarge)
	s.resolve(payment.FindingNotDone)
	require.EqualValues(t, 3000, s.send(found).Amount)
}

func TestCancel_InTheGatewaysConsoleIsNotUndone(t *testing.T) {
	t.Parallel()
	s := newStory(t, lister)
	s.request("r1", unidentified, "")
	s.send(found)
	s.sees(payment.ReceiptIssued, cancelRow(10_000, payment.ReceiptIssued))
	s.sendsNothing()
	s.shows(payment.ReceiptCanceled, 0, payment.CaseReceiptTooSmall)
}

func TestCancel_ByRequestEndsTheReceipt(t *testing.T) {
	t.Parallel()
	s := confirmed(t, reader)
	require.True(t, s.Cancel("r1"))
	require.False(t, s.Cancel("r1"))
	s.send(lost)
	require.Equal(t, apperr.CodeOutcomeUnknown, apperr.CodeOf(s.CancelErr("r1", nil)))
	s.send(found)
	require.NoError(t, s.CancelErr("r1", nil))
	s.sendsNothing()
	s.shows(payment.ReceiptCanceled, 0)
	require.Zero(t, s.own.Issued)
}

func TestReceipt_ComesBackWithTheCashWhileTheNumberIsKept(t *testing.T) {
	t.Parallel()
	s := requested(t, lister)
	s.facts.DepositMayChangeUntil = s.at.Now.Add(time.Hour)
	s.send(found)
	s.facts.Cash = 0
	s.send(found)
	s.facts.Cash = 10_000
	require.Equal(t, secondSlip, s.send(found).Ref)
	require.Equal(t, s.facts.DepositMayChangeUntil, s.own.CheckAt)

	s.pass(time.Hour)
	require.Empty(t, s.Number)
	s.facts.Cash = 6000
	s.send(found)
	s.facts.Cash = 10_000 // the refund is taken back
	s.sendsNothing()
	s.shows(payment.ReceiptPending, 6000, payment.CaseReceiptTooSmall)
}

func TestCancel_ThatIsRefusedBeforeTheTaxOfficeHasAnsweredNeedsNoPerson(t *testing.T) {
	t.Parallel()
	s := requested(t, lister)
	s.send(found)
	s.facts.Cash = 7000
	for range 5 {
		s.send(refused)
		s.shows(payment.ReceiptPending, 10_000)
		s.sendsNothing()
		s.pass(6 * time.Hour)
	}
	s.sees(payment.ReceiptIssued)
	s.send(found)
	s.shows(payment.ReceiptIssued, 7000)
}

func TestReceipt_IsIssuedAgainIfTheCashGrows(t *testing.T) {
	t.Parallel()
	s := newStory(t, lister)
	s.facts.Cash = 7000
	s.request("r1", payment.CashReceiptUnidentified, "")
	s.send(found)
	s.facts.Cash = 10_000
	require.True(t, s.send(found).Whole)
	require.Equal(t, secondSlip, s.send(found).Ref)
	s.shows(payment.ReceiptPending, 10_000)
}
