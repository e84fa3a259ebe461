package payment_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/payments/payment"
)

func TestCharge_Outcomes(t *testing.T) {
	t.Parallel()
	answered := func(trigger payment.Trigger, answer payment.Answer) setup {
		return func(t *testing.T) *story {
			return charging(t).do(func(o *payment.Order, at clock.Moment) {
				o.ChargeAnswered(attemptID, answer, payment.Run{Trigger: trigger}, at)
			})
		}
	}
	resent := func(t *testing.T) *story {
		return charging(t).after(4 * time.Minute).do(func(o *payment.Order, at clock.Moment) { o.ResendCharge(attemptID, at) })
	}
	unknown, failed := state{Order: "PROCESSING", Attempt: "IN_PROGRESS"}, state{"OPEN", "FAILED", nil, nil, "payment.failed"}
	stories{
		"a charge that shows pays":         {then(charging, charged(price)), state{"PAID", "COMPLETED", ledger{"charge 15000"}, nil, "payment.completed"}},
		"the first refusal fails":          {answered(payment.FirstCharge, refused), failed},
		"a resend's refusal is unknown":    {answered(payment.RepeatedCharge, refused), unknown},
		"an unlisted error is unknown":     {answered(payment.FirstCharge, unclear), unknown},
		"a look-up shows a failure":        {then(charging, showing(payment.StateFailed, 0)), failed},
		"not found within half an hour":    {then(later(charging, 30*time.Minute-1), notFound), unknown},
		"not found after half an hour":     {then(later(charging, 30*time.Minute), notFound), failed},
		"a resend restarts that half hour": {then(later(resent, 29*time.Minute), notFound), unknown},
		"a late charge never pays the order": {
			then(later(charging, 30*time.Minute), notFound, charged(price)), state{"OPEN", "FAILED", ledger{"charge 15000"}, nil, "payment.failed"},
		},
	}.run(t)
}

func TestCharge_TakesItsPaymentKeyFromTheGateway(t *testing.T) {
	t.Parallel()
	s := charging(t)
	require.Empty(t, s.AttemptByChargeID("c1").PaymentKey)
	require.Equal(t, paymentKey, s.sees(charged(price)).AttemptByChargeID("c1").PaymentKey)
	require.Nil(t, s.AttemptByChargeID("c2"))
}

func TestCharge_KeepsTheReasonThatSaysMostAboutTheCard(t *testing.T) {
	t.Parallel()
	fault := payment.Answer{Reason: apperr.Reason{Code: "FAULT"}}
	issuer := payment.Answer{Reason: apperr.Reason{Code: "ISSUER"}, Decline: payment.DeclineForNow}
	limit := payment.Answer{Verdict: payment.Refused, Reason: apperr.Reason{Code: "LIMIT"}, Decline: payment.DeclineForNow}
	stopped := payment.Answer{Reason: apperr.Reason{Code: "STOPPED"}, Decline: payment.DeclineForGood}
	for name, c := range map[string]struct {
		// replies are to resends. shown is the failure that a look-up then shows.
		replies []payment.Answer
		shown   payment.Answer
		want    payment.Answer
	}{
		"a fault, then an issuer's error":  {[]payment.Answer{fault, issuer}, fault, issuer},
		"an issuer's error, then a fault":  {[]payment.Answer{issuer, fault}, fault, issuer},
		"only faults":                      {[]payment.Answer{fault}, fault, fault},
		"the look-up names the real cause": {[]payment.Answer{issuer}, stopped, stopped},
		"a refusal stands":                 {[]payment.Answer{limit}, issuer, limit},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := charging(t).do(func(o *payment.Order, at clock.Moment) {
				for _, reply := range c.replies {
					o.ChargeAnswered(attemptID, reply, payment.Run{Trigger: payment.RepeatedCharge}, at)
				}
				o.Observe(attemptID, payment.Observation{LookUp: true, AskedAt: at.Now, Answer: payment.Answer{
					Verdict: payment.Found, Decline: c.shown.Decline,
					Payment: payment.Snapshot{PGOrderID: attemptID, State: payment.StateFailed, Failure: c.shown.Reason},
				}}, at)
			})
			a := s.AttemptByChargeID("c1")
			require.Equal(t, payment.AttemptFailed, a.Status)
			require.Equal(t, c.want.Reason, *a.Failure)
			require.Equal(t, c.want.Decline, a.Charge.Decline)
		})
	}
}

func TestCharge_OfASavedBankAccountIsLookedUpForItsReceiptOnlyAfterADay(t *testing.T) {
	t.Parallel()
	byTransfer := charged(price)
	byTransfer.Payment.Details.Kind = payment.MethodTransfer
	firstLookUp := func(s *story) time.Duration { return s.sees(byTransfer).Attempt(attemptID).LookUpAt().Sub(epoch) }
	require.Equal(t, 10*time.Minute, firstLookUp(started(t)))
	require.Equal(t, 24*time.Hour, firstLookUp(charging(t)))
}
