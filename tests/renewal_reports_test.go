package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/telemetry"
)

// Each of these failures was reported in public about another billing system. The link is the report.
var reportedFailures = map[string]func(t *testing.T, m *membership){
	// https://github.com/Automattic/woocommerce-payments/issues/5615
	"eight runs of one renewal": func(t *testing.T, m *membership) {
		m.jumpTo("04-14 09:00")
		together(8, func(int) reply { _ = m.Bill(); return reply{} })
		m.tick(chargeLease)
		m.hasStatusAndCharges("ACTIVE", "03-14", "04-14")
		require.Equal(t, 2, m.sent(fakepg.OpCharge))
		require.Len(t, m.list("customerId="+customerID), 2)
	},
	// https://github.com/Automattic/woocommerce-payments/issues/4788
	"two schedulers": func(_ *testing.T, m *membership) {
		other := m.redeployed()
		m.jumpTo("04-14 09:00")
		arrival, release := m.aws.hold(writing(periodsOrder))
		renewed := m.billInBackground()
		arrival()
		other.tick(0)
		release()
		renewed()
		m.hasStatusAndCharges("ACTIVE", "03-14", "04-14")
	},
	// https://github.com/FOSSBilling/FOSSBilling/issues/3106
	"one payment that is heard of three times": func(t *testing.T, m *membership) {
		m.injectFault(fakepg.Crash, fakepg.OpCharge)
		m.jumpTo("04-14 09:00")
		require.Error(t, m.Bill())
		paid := m.gateway.Entries("")[1]
		m.clock.Advance(chargeLease)
		period := &attempt{sale: m.latest(), id: paid.OrderID, key: paid.Key}
		m.notify(period.webhooks()...)
		m.tick(0)
		period.sync().is(http.StatusOK)
		require.Equal(t, "05-14 09:00", inKorea(m.read().PaidThrough))
		m.emitted("renewed", "renewed")
	},
	// https://github.com/restrictcontentpro/restrict-content-pro/issues/1393
	"a new card beside the retry": func(_ *testing.T, m *membership) {
		m.card.declines(lowFunds)
		m.tickAt("04-14 09:00")
		m.card.declines("")
		next := m.registered()
		m.jumpTo("04-15 09:00")
		slow := m.injectFault(fakepg.Late, fakepg.OpCharge)
		retried := m.billInBackground()
		<-slow.Struck
		m.call(post, m.path("/card"), object{"cardId": next.CardID}).is(http.StatusOK)
		slow.Release()
		retried()
		m.tickInSteps(2*day, day)
		m.hasStatusAndCharges("ACTIVE", "03-14", "04-15")
	},
	// https://github.com/polarsource/polar/issues/10664
	"an anchor on the 31st": func(_ *testing.T, m *membership) {
		m.cancel("now").is(http.StatusOK)
		m = m.card.subscribe(object{"startsAt": "2090-03-31T00:00:00+09:00"})
		for _, day := range []string{"03-31", "04-30", "05-30", "05-31"} {
			m.tickAt(day + " 00:00")
		}
		m.hasStatusAndCharges("ACTIVE", "03-14", "03-31", "04-30", "05-31")
	},
	// https://github.com/getlago/lago-api/pull/1567
	"the bounds of a short month": func(t *testing.T, m *membership) {
		m = m.card.subscribe(object{"startsAt": "2090-03-31T23:59:00+09:00"})
		var bounds []string
		for _, day := range []string{"03-31", "04-30", "05-31"} {
			m.tickAt(day + " 23:59")
		}
		for _, p := range m.read().Periods {
			require.True(t, p.Paid)
			bounds = append(bounds, inKorea(p.StartsAt)[:5], inKorea(p.EndsAt)[:5])
		}
		require.Equal(t, []string{"03-31", "04-30", "04-30", "05-31", "05-31", "06-30"}, bounds)
	},
	// https://github.com/getlago/lago-api/pull/5935
	"three periods behind": func(t *testing.T, m *membership) {
		m.tickAt("06-20 09:00")
		m.tickInSteps(3*time.Hour, time.Hour)
		m.hasStatusAndCharges("ACTIVE", "03-14", "06-20")
		m.latest().hasOpenCases("missed_periods")
		require.Contains(t, m.latest().Cases[0].Detail, "from 2090-04-14 to 2090-06-14")
	},
	// https://github.com/pronamic/wp-pay-core/issues/188
	"a schedule that was off for a week": func(t *testing.T, m *membership) {
		m.tickAt("04-21 09:00")
		m.hasStatusAndCharges("ACTIVE", "03-14", "04-21")
		require.Equal(t, 7*24*60*60, m.published(telemetry.OldestOverdueRenewalSeconds))
	},
	// https://github.com/polarsource/polar/issues/6542
	"retries after a cancel": func(_ *testing.T, m *membership) {
		m.card.declines(lowFunds)
		m.tickAt("04-14 09:00")
		m.cancel("now").is(http.StatusOK)
		m.card.declines("")
		m.tickInSteps(8*day, day)
		m.hasStatusAndCharges("ENDED canceled", "03-14")
	},
	// https://techchat.tosspayments.com/m/1446738433341919364
	"a customer key that is refused": func(t *testing.T, m *membership) {
		m.addFault(fakepg.Fault{Kind: fakepg.Fail, Op: fakepg.OpCharge, Code: "NOT_MATCHES_CUSTOMER_KEY", Times: fakepg.Always})
		m.tickAt("04-14 09:00")
		m.tickInSteps(12*day, 12*time.Hour)
		// The card is not at fault. So the refusal uses up no retry and does not end the subscription, and it raises an
		// alarm.
		m.hasStatusAndCharges("ACTIVE", "03-14")
		require.Positive(t, m.published(telemetry.RenewalsFailed))
		require.Greater(t, m.published(telemetry.OldestOverdueRenewalSeconds), 12*24*60*60)
		m.gateway.Heal()
		m.tick(6 * time.Hour)
		m.hasStatusAndCharges("ACTIVE", "03-14", "04-26")
	},
}

func TestSubscription_RepeatsNoReportedFailure(t *testing.T) {
	t.Parallel()
	for name, test := range reportedFailures {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, start(t, "toss").member())
		})
	}
}
