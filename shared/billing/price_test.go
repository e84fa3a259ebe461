package billing_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/billing"
)

// The renewals are on 14 April (period 2) and 14 May (period 3).
func TestChangePrice_StartsWhenTheLawAllows(t *testing.T) {
	t.Parallel()
	type test struct {
		amount           money.Won
		now, consentedAt string
		from             int
		refusal          string
	}
	runCases(t, map[string]test{
		"a reduction needs no notice":     {amount: 5000, now: "04-14 08:59", from: 2},
		"a rise with 7 days' notice":      {amount: 12_000, now: "04-07 09:00", consentedAt: "04-07 09:00", from: 2},
		"a consent of 30 days before":     {amount: 12_000, now: "03-20 09:00", consentedAt: "03-15 09:00", from: 2},
		"a rise when the renewal is owed": {amount: 12_000, now: "04-14 09:00", consentedAt: "04-14 09:00", from: 3},
		"a consent that would expire":     {amount: 12_000, now: "03-20 09:00", consentedAt: "03-15 08:59", refusal: "from 2027-03-15T09:00:00+09:00 to 2027-04-07T09:00:00+09:00"},
		"a rise with too little notice":   {amount: 12_000, now: "04-07 09:01", consentedAt: "04-07 09:01", refusal: "for the renewal at 2027-05-14T09:00:00+09:00"},
		"a rise with no consent":          {amount: 12_000, now: "04-01 09:00", refusal: "consentedAt is required"},
		"a consent in the future":         {amount: 12_000, now: "04-01 09:00", consentedAt: "04-01 09:06", refusal: "must not be in the future"},
		"below the minimum":               {amount: 99, now: "04-01 09:00", refusal: "amount must be"},
	}, func(t *testing.T, c test) {
		s, req := activeSubscription(t, billing.Monthly), billing.PriceRequest{Amount: c.amount}
		if c.consentedAt != "" {
			req.ConsentedAt = at(c.consentedAt).Now
		}
		err := s.ChangePrice(req, at(c.now))
		require.Equal(t, c.refusal == "", s.HasPrice(req, at(c.now).Now))
		if c.refusal != "" {
			require.ErrorContains(t, err, c.refusal)
			return
		}
		require.NoError(t, err)
		require.Equal(t, money.Won(9900), s.PlanOf(c.from-1).Amount)
		require.Equal(t, c.amount, s.PlanOf(c.from).Amount)
	})
}

func TestChangePrice_AnnouncesTheNewPriceAgain(t *testing.T) {
	t.Parallel()
	s, now := activeSubscription(t, billing.Monthly), at("04-07 09:00")
	require.True(t, s.FollowCalendar(now))
	require.NoError(t, s.ChangePrice(billing.PriceRequest{Amount: 12_000, ConsentedAt: now.Now}, now))
	notice := s.NewEvents[len(s.NewEvents)-1]
	require.Equal(t, billing.EventUpcoming, notice.Type)
	require.Equal(t, money.Won(12_000), notice.Subscription.Amount)
	require.Equal(t, money.Won(9900), notice.Subscription.CurrentPlan().Amount)
	require.Equal(t, money.Won(12_000), s.NewOrder("second", "", at("04-14 09:00")).Amount)
}

func TestChangePrice_APeriodKeepsThePlanOfItsOrder(t *testing.T) {
	t.Parallel()
	s, now := activeSubscription(t, billing.Monthly), at("04-14 09:00")
	startCharge(t, s, now).end(s, declinedForNow, now)
	require.NoError(t, s.ChangePrice(billing.PriceRequest{Amount: 5000}, now))
	require.Equal(t, money.Won(9900), s.State().NextAmount)

	startCharge(t, s, at("04-15 09:00")).end(s, paid, at("04-15 09:00"))
	startCharge(t, s, at("05-14 09:00"))
	require.Equal(t, money.Won(5000), s.Amount)
	require.Nil(t, s.PlanChange)
}

func TestChangePrice_AReductionCannotBeUndoneWithinItsNotice(t *testing.T) {
	t.Parallel()
	s := activeSubscription(t, billing.Monthly)
	for _, amount := range []money.Won{4900, 9900, 4900} {
		require.NoError(t, s.ChangePrice(billing.PriceRequest{Amount: amount}, at("04-07 09:00")))
	}
	for _, amount := range []money.Won{5900, 9900, 12_000} {
		req := billing.PriceRequest{Amount: amount, ConsentedAt: at("04-14 09:00").Now}
		requireCode(t, apperr.CodeConsentOutOfWindow, s.ChangePrice(req, at("04-14 08:59")))
	}
	require.Equal(t, money.Won(4900), s.State().NextAmount)
}

func TestChangePrice_TaxFreePart(t *testing.T) {
	t.Parallel()
	type test struct {
		present money.Won
		given   *money.Won
		want    money.Won
		refused bool
	}
	runCases(t, map[string]test{
		"fully taxable stays so":       {present: 0, want: 0},
		"fully tax-free stays so":      {present: 9900, want: 5000},
		"a mixed price must give it":   {present: 900, refused: true},
		"a given part replaces either": {present: 9900, given: new(money.Won(400)), want: 400},
	}, func(t *testing.T, c test) {
		s := activeSubscription(t, billing.Monthly)
		s.TaxFree = c.present
		err := s.ChangePrice(billing.PriceRequest{Amount: 5000, TaxFree: c.given}, at("04-01 09:00"))
		if c.refused {
			require.ErrorContains(t, err, "taxFreeAmount is required")
			return
		}
		require.NoError(t, err)
		require.Equal(t, billing.Price{Amount: 5000, TaxFree: c.want}, s.PlanOf(2).Price)
	})
}

func TestChangePrice_ALateRepeatDoesNotPriceAnotherPlan(t *testing.T) {
	t.Parallel()
	s, now, req := activeSubscription(t, billing.Monthly), at("03-24 09:00"), billing.PriceRequest{Amount: 8900}
	require.NoError(t, s.ChangePrice(req, now))
	yearly := upgradeTo(99_000, now)
	yearly.Interval = billing.Yearly
	beginPurchase(t, s, yearly, now).end(s, paid, now)
	require.True(t, s.HasPrice(req, at("03-24 10:00").Now))
	require.False(t, s.HasPrice(req, at("03-25 09:00").Now), "a day later it is a new request")
}

func TestChangePrice_DoesNotReplaceAScheduledPlan(t *testing.T) {
	t.Parallel()
	s, now := activeSubscription(t, billing.Monthly), at("03-24 09:00")
	require.NoError(t, s.ChangePlanAtPeriodEnd(billing.PlanRequest{PriceRequest: billing.PriceRequest{Amount: 5000}, Name: "라이트"}, now))
	requireCode(t, apperr.CodeSubscriptionState, s.ChangePrice(billing.PriceRequest{Amount: 8900}, now))
}

func TestChangePrice_AnAnnouncedReductionHoldsAgainstAShorterIntervalAndAPause(t *testing.T) {
	t.Parallel()
	s, now := activeSubscription(t, billing.Monthly), at("04-13 09:00")
	require.NoError(t, s.ChangePrice(billing.PriceRequest{Amount: 3000}, at("04-01 09:00")))
	weekly := billing.PlanRequest{PriceRequest: billing.PriceRequest{Amount: 2200}, Interval: billing.Weekly}
	requireCode(t, apperr.CodeConsentOutOfWindow, s.ChangePlanAtPeriodEnd(weekly, now))
	require.NoError(t, s.PlanPause(at("07-01 09:00").Now, now))
	requireCode(t, apperr.CodeConsentOutOfWindow, s.ChangePrice(billing.PriceRequest{Amount: 9900}, now))
}
