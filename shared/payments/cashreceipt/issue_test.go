package cashreceipt_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/payment"
)

func TestIssue_IsPolledUntilTheTaxOfficeAnswers(t *testing.T) {
	t.Parallel()
	s := requested(t, lister)
	s.send(found)
	s.shows(payment.ReceiptPending, 10_000)
	require.NoError(t, s.IssueErr("r1", nil))
	require.Empty(t, s.Number, "a transfer's receipt is never issued again")
	require.True(t, s.own.Undecided)
	require.Equal(t, time.Date(2027, 1, 4, 6, 0, 0, 0, time.UTC), s.own.CheckAt)

	s.pass(24 * time.Hour)
	s.sees(payment.ReceiptIssued)
	s.shows(payment.ReceiptIssued, 10_000)
	require.False(t, s.own.Undecided)
	require.Zero(t, s.own.CheckAt)
}

func TestIssue_WaitsForALookUpOfThePayment(t *testing.T) {
	t.Parallel()
	s := requested(t, lister)
	s.facts.PaymentSeen = false
	s.sendsNothing()
	require.NotZero(t, s.own.CheckAt)
	s.pass(27 * time.Hour)
	s.shows(payment.ReceiptPending, 10_000, payment.CaseReceiptTooSmall)

	s.facts.PaymentSeen = true
	s.send(found)
	s.shows(payment.ReceiptPending, 10_000)
}

func TestIssue_ARefusalIsTheAnswerAndALateRejectionIsACase(t *testing.T) {
	t.Parallel()
	s := requested(t, lister)
	s.send(refused)
	s.shows(payment.ReceiptFailed, 0)
	require.Equal(t, apperr.CodeReceiptRefused, apperr.CodeOf(s.IssueErr("r1", nil)))
	require.Equal(t, "*** is wrong", s.shown().Failure.Message)
	s.sendsNothing()

	s = requested(t, lister)
	s.send(found)
	s.sees(payment.ReceiptFailed)
	s.shows(payment.ReceiptFailed, 0, payment.CaseReceiptFailed)
	require.Zero(t, s.own.Issued)
	s.request("r2", unidentified, "")
	require.Equal(t, secondSlip, s.send(found).Ref)
	s.shows(payment.ReceiptPending, 10_000)
}

func TestIssue_IsResentUnchanged(t *testing.T) {
	t.Parallel()
	s := requested(t, reader)
	first := s.send(lost)
	require.Equal(t, apperr.CodeOutcomeUnknown, apperr.CodeOf(s.IssueErr("r1", nil)))
	s.facts.Cash = 4000
	require.Equal(t, first, s.send(found))
	require.EqualValues(t, 6000, s.send(found).Amount)
	s.shows(payment.ReceiptPending, 4000)
}

func TestIssue_ThatCannotBeLookedUpIsNeverSentUnderANewID(t *testing.T) {
	t.Parallel()
	stuck := func(resend payment.Answer) *story {
		s := requested(t, reader)
		s.send(lost)
		s.send(resend)
		s.pass(48 * time.Hour)
		s.sendsNothing()
		s.shows(payment.ReceiptPending, 10_000, payment.CaseReceiptUnknown)
		return s
	}

	s := stuck(refused) // the refusal of a resend says nothing about the first send
	s.resolve(payment.FindingNotDone)
	require.Equal(t, secondSlip, s.send(found).Ref)

	s = stuck(duplicate)
	s.resolve(payment.FindingDone)
	s.shows(payment.ReceiptIssued, 10_000)
	s.facts.Cash = 7000
	s.sendsNothing()
	s.shows(payment.ReceiptIssued, 10_000, payment.CaseReceiptTooLarge)
	s.resolve(payment.FindingDone)
	s.shows(payment.ReceiptIssued, 7000)
}

func TestIssue_IsGivenUpOnlyAfterTheWatchAndCancelledIfItThenAppears(t *testing.T) {
	t.Parallel()
	s := requested(t, lister)
	s.send(fault)
	s.send(fault)
	s.pass(s.at.WatchFor - time.Second)
	s.seesNothing()
	s.sendsNothing()

	s.pass(time.Second)
	s.seesNothing()
	require.Equal(t, secondSlip, s.send(found).Ref)

	s.sees(payment.ReceiptPending)
	call := s.send(found)
	require.Equal(t, cashreceipt.Outgoing{SlipRef: firstSlip, Ref: firstSlip + "x1", Amount: 10_000, Key: "key of " + firstSlip, Whole: true}, call)
	require.EqualValues(t, 10_000, s.own.Standing)
}

func TestIssue_ThatTheGatewayHasSeenIsNeverGivenUp(t *testing.T) {
	t.Parallel()
	s := requested(t, lister)
	s.send(duplicate) // after a restore, the receipt is in the list of a day that we no longer know
	s.pass(3 * time.Hour)
	s.seesNothing()
	s.sendsNothing()
	s.shows(payment.ReceiptPending, 10_000, payment.CaseReceiptUnknown)
}

func TestIssue_WithNoAnswerFromTheTaxOffice(t *testing.T) {
	t.Parallel()
	s := requested(t, reader)
	s.send(found)
	s.pass(3 * 24 * time.Hour)
	s.sees("")
	s.shows(payment.ReceiptPending, 10_000)
	s.pass(24 * time.Hour)
	s.sees("")
	s.shows(payment.ReceiptIssued, 10_000)

	s = requested(t, lister)
	s.send(found)
	s.pass(payment.TaxOfficeAnswersWithin)
	s.sees(payment.ReceiptPending)
	s.shows(payment.ReceiptPending, 10_000, payment.CaseReceiptUnknown)
	require.Zero(t, s.own.CheckAt)
	s.resolve(payment.FindingDone)
	s.shows(payment.ReceiptIssued, 10_000)
}

func TestCheckRepeat(t *testing.T) {
	t.Parallel()
	s := requested(t, lister)
	repeat := func(kind payment.CashReceiptType, number string) error {
		terms, err := cashreceipt.NewTerms("r1", kind, number)
		require.NoError(t, err)
		return s.CheckRepeat(terms)
	}
	require.NoError(t, repeat(personal, "+82 10 1234 5678"))
	require.Error(t, repeat(personal, "010-1331-5678"), "the same mask and checksum")
	s.send(found)
	require.Error(t, repeat(personal, "010-1243-5678"))
	require.NoError(t, repeat(personal, "01012345678"))
	require.Error(t, repeat(personal, "010-1234-0000"))
	require.Error(t, repeat(unidentified, ""))
}

func TestCheck_RefusesTwoSlipsForTheSameCash(t *testing.T) {
	t.Parallel()
	s := confirmed(t, lister)
	s.Slips = append(s.Slips, cashreceipt.Slip{Ref: secondSlip, Status: cashreceipt.SlipAccepted, Amount: 1})
	require.ErrorContains(t, s.Check(s.stored), "two slips")

	s = confirmed(t, lister)
	s.Slips[0].Status = cashreceipt.SlipVoid
	require.ErrorContains(t, s.Check(s.stored), "no transition")
}
