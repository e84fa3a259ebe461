package tests

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit/short"
)

// On 24 March, 21 of the period's 31 days are unused, so 6,707 of its 9,900 won are credited.
func toYearlyPlan() object {
	return object{
		"changeId": "to-yearly", "when": "now", "amount": 99_000, "orderName": "감귤 클럽 연간", "interval": "year",
		"consentedAt": "2090-03-24T09:00:00+09:00", "expectedCharge": 92_293,
	}
}

func TestPlan_AChangeNowIsPreviewedChargedOnceAndRenewed(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	m := w.member(object{"product": "club"})
	old := m.latest()
	w.tickAt("03-24 09:00")

	preview := decode[wire.PlanPreview](m.change("/plan/preview", toYearlyPlan().with(object{"consentedAt": nil})).is(http.StatusOK))
	require.EqualValues(t, []any{92_293, 6707, "03-24 09:00"}, []any{int(preview.Charge), int(preview.Credit), inKorea(preview.NextChargeAt)})
	m.change("/plan", toYearlyPlan().with(object{"expectedCharge": 92_000})).is(http.StatusUnprocessableEntity, "amount_mismatch")
	m.change("/plan", toYearlyPlan().with(object{"amount": 5000})).is(http.StatusUnprocessableEntity, "credit_too_large")
	together(4, func(int) reply { return m.call(post, m.path("/plan"), toYearlyPlan()) })
	require.Equal(t, []int64{fee, 92_293}, w.amounts())
	require.Equal(t, "감귤 클럽 연간", decode[wire.Subscription](m.change("/plan", toYearlyPlan()).is(http.StatusOK)).Name)
	old.refund("r1", 3194).is(http.StatusUnprocessableEntity, "refund_exceeds_balance")

	w.tickAt("04-14 09:00")
	require.Equal(t, []int64{fee, 92_293}, w.amounts())
	w.tick(m.read().NextChargeAt.Sub(w.clock.Now()))
	require.Equal(t, []int64{fee, 92_293, 99_000}, w.amounts())
	require.True(t, m.change("/plan", toYearlyPlan()).is(http.StatusOK).Replayed(), "although its consent is a year old")
}

func TestPlan_ADeclinedRenewalIsRetriedByHand(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m := w.member()
	m.change("/retry", object{"retryId": "early"}).is(http.StatusGone, "nothing_owed")
	m.card.declines(lowFunds)
	w.tickAt("04-14 09:00")
	require.Equal(t, "04-21 09:00", inKorea(m.read().LastTryAt))
	m.change("/plan", toYearlyPlan().with(object{"consentedAt": "2090-04-14T09:00:00+09:00"})).is(http.StatusUnprocessableEntity, "subscription_state")
	m.change("/retry", object{"retryId": "first"}).is(http.StatusPaymentRequired, "payment_failed")

	m.card.declines("")
	together(3, func(int) reply { return m.call(post, m.path("/retry"), object{"retryId": "second"}) })
	require.True(t, m.change("/retry", object{"retryId": "second"}).is(http.StatusOK).Replayed())
	m.hasStatusAndCharges("ACTIVE", "03-14", "04-14")
}

func TestPlan_SurvivesAFaultAtEachOfItsWrites(t *testing.T) {
	short.SkipOutsideCI(t, "repeats one flow many times")
	t.Parallel()
	prepared := func() *membership {
		m := start(t, "toss").member()
		m.tickAt("03-24 09:00")
		return m
	}
	plain := prepared()
	total := len(matching(plain.aws.during(func() { plain.change("/plan", toYearlyPlan()) }), isBillingWrite))
	require.GreaterOrEqual(t, total, 4)
	for n := range total {
		for _, fault := range []awsFault{appliedButUnanswered, conflicted} {
			m := prepared()
			struck := m.aws.faultBillingWrite(n, fault)
			m.change("/plan", toYearlyPlan()).is(http.StatusOK)
			require.Equal(t, 3, struck(), "write %d", n)
			require.Equal(t, []int64{fee, 92_293}, m.amounts(), "write %d", n)
		}
	}
}
