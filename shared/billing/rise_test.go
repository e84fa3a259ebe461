package billing_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/billing"
)

func raiseOn20March(t *testing.T, s *billing.Subscription) {
	t.Helper()
	const when = "03-20 09:00"
	require.NoError(t, s.ChangePrice(billing.PriceRequest{Amount: 12_000, ConsentedAt: at(when).Now}, at(when)))
}

// The weekly renewals are on 21 and 28 March and 4 April. A rise that is asked for on 20 March is planned for 28 March.
func TestRise_IsChargedOnlySevenDaysAfterItsOwnNotice(t *testing.T) {
	t.Parallel()
	type test struct {
		// The renewal of 21 March meets trouble until this time.
		trouble outcome
		until   string
		charges []string
	}
	runCases(t, map[string]test{
		"the renewal before it is paid on time": {paid, "03-21 08:00", []string{"03-21 09:00 9900", "03-28 09:00 12000", "04-04 09:00 12000"}},
		"it is paid five minutes late":          {gatewayFault, "03-21 09:00", []string{"03-21 09:05 9900", "03-28 09:05 12000", "04-04 09:00 12000"}},
		"it declines until day 5":               {declinedForNow, "03-25 09:00", []string{"03-26 09:00 9900", "03-28 09:00 9900", "04-04 09:00 12000"}},
	}, func(t *testing.T, c test) {
		s := activeSubscription(t, billing.Weekly)
		raiseOn20March(t, s)
		runUntil(t, s, c.until, c.trouble)
		require.Equal(t, c.charges, runUntil(t, s, "04-05 00:00", paid))
	})
}

func TestRise_IsNotChargedAfterAHoldUpThatLeftItNoNotice(t *testing.T) {
	t.Parallel()
	s := activeSubscription(t, billing.Weekly)
	raiseOn20March(t, s)
	runUntil(t, s, "03-21 09:00", gatewayFault)
	late := at("03-28 10:00")
	startCharge(t, s, late).end(s, paid, late)
	require.EqualValues(t, 9900, s.Amount)
	require.Equal(t, []string{"04-04 10:00 12000"}, runUntil(t, s, "04-05 00:00", paid), "seven days after the notice of 28 March")
}

func TestRise_LapsesWithACaseWhenItsConsentRunsOut(t *testing.T) {
	t.Parallel()
	s := activeSubscription(t, billing.Monthly)
	raiseOn20March(t, s)
	require.NoError(t, s.Extend(at("04-20 10:00").Now, at("03-21 09:00")))
	require.Equal(t, []string{"04-20 10:00 9900", "05-20 10:00 9900"}, runUntil(t, s, "06-01 00:00", paid))
	require.Equal(t, billing.CaseRiseLapsed, s.Cases[0].Kind)
	require.Nil(t, s.PlanChange)
}

func TestRise_ACheaperChargeThatCostsMoreOverAYearNeedsConsent(t *testing.T) {
	t.Parallel()
	s := activeSubscription(t, billing.Monthly)
	req := billing.PlanRequest{PriceRequest: billing.PriceRequest{Amount: 5000}, When: billing.AtPeriodEnd, Interval: billing.Weekly}
	require.ErrorContains(t, s.ChangePlanAtPeriodEnd(req, at("03-20 09:00")), "consentedAt is required")
	req.ConsentedAt = at("03-20 09:00").Now
	require.NoError(t, s.ChangePlanAtPeriodEnd(req, at("03-20 09:00")))
	require.Equal(t, []string{"04-14 09:00 5000", "04-21 09:00 5000"}, runUntil(t, s, "04-22 00:00", paid))
}

func TestRise_ThatTheLastReleaseAnnouncedKeepsItsDate(t *testing.T) {
	t.Parallel()
	s := activeSubscription(t, billing.Monthly)
	raiseOn20March(t, s)
	s.Phases, s.Announced, s.PlanChange.Name, s.PlanChange.Interval = nil, 2, "", ""
	s.Upgrade()
	require.Equal(t, []string{"04-14 09:00 12000"}, runUntil(t, s, "04-15 00:00", paid))
}

func TestRise_ThatHasMovedBeyondItsConsentTakesANewOne(t *testing.T) {
	t.Parallel()
	s, now := activeSubscription(t, billing.Monthly), at("04-25 09:00")
	raiseOn20March(t, s)
	again := billing.PriceRequest{Amount: 12_000, ConsentedAt: now.Now}
	require.True(t, s.HasPrice(again, at("03-21 09:00").Now))
	require.NoError(t, s.Extend(at("05-14 09:00").Now, at("03-21 09:00")))
	require.False(t, s.HasPrice(again, now.Now))
	require.NoError(t, s.ChangePrice(again, now))
	require.Equal(t, []string{"05-14 09:00 12000"}, runUntil(t, s, "05-15 00:00", paid))
}
