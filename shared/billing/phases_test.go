package billing_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/billing"
)

func TestImport_ChargesFromPaidThroughOnItsBillingDay(t *testing.T) {
	t.Parallel()
	type test struct {
		billingDay int
		charges    []string
	}
	runCases(t, map[string]test{
		"the date's own day": {0, []string{"04-30 10:00 9900", "05-30 10:00 9900", "06-30 10:00 9900"}},
		"the month's end":    {31, []string{"04-30 10:00 9900", "05-31 10:00 9900", "06-30 10:00 9900"}},
	}, func(t *testing.T, c test) {
		s := imported(t, "04-30 10:00", c.billingDay)
		s.Begin(at("03-14 09:00"))
		require.Equal(t, []string{"03-14 09:00 updated ACTIVE true"}, told(s))
		require.Equal(t, c.charges, runUntil(t, s, "07-01 00:00", paid))
	})
}

func TestImport_Refusals(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(*billing.Terms){
		"billingDay 15 does not agree with the first charge, which is on 2027-04-30": func(t *billing.Terms) { t.BillingDay = 15 },
		"billingDay must be from 1 to 31":                                            func(t *billing.Terms) { t.BillingDay = 32 },
		"not for a weekly one":                                                       func(t *billing.Terms) { t.BillingDay, t.Interval = 30, billing.Weekly },
		"cannot both be given":                                                       func(t *billing.Terms) { t.StartsAt = t.PaidThrough },
		"paidThrough must be in the future":                                          func(t *billing.Terms) { t.PaidThrough = at("03-14 09:00").Now },
	} {
		terms := monthlyTerms()
		terms.PaidThrough = at("04-30 10:00").Now
		change(&terms)
		err := terms.Check()
		if err == nil {
			_, err = billing.NewSubscription(terms, subscriptionID, activeCard(cardID), at("03-14 09:00"))
		}
		require.ErrorContains(t, err, want)
	}
}

func TestPhases_ANewPriceKeepsTheDayOfTheMonth(t *testing.T) {
	t.Parallel()
	terms := monthlyTerms()
	s, err := billing.NewSubscription(terms, subscriptionID, activeCard(cardID), at("01-31 09:00"))
	require.NoError(t, err)
	runUntil(t, s, "02-01 00:00", paid)
	require.NoError(t, s.ChangePrice(billing.PriceRequest{Amount: 5000}, at("02-01 09:00")))
	require.Equal(t, []string{"02-28 09:00 5000", "03-31 09:00 5000"}, runUntil(t, s, "04-01 00:00", paid))
	require.EqualValues(t, 1, s.Format(), "a change of price is no new feature")
}

func TestPhases_OnlyTheLatest40AreKept(t *testing.T) {
	t.Parallel()
	s, now := activeSubscription(t, billing.Weekly), at("03-14 09:00")
	for range 30 {
		require.NoError(t, s.Extend(s.NextChargeAt().Add(day), now))
		now.Now = s.NextChargeAt()
		startCharge(t, s, now).end(s, paid, now)
	}
	require.Len(t, s.Phases, 40)
	require.Equal(t, 12, s.Periods[0].Number, "each of the 20 periods that remain has its two phases")
	require.Equal(t, "06-10 09:00", show(s.Start(12)), "11 times 8 days after the start")
}

func TestPause_StartsWhenThePaidPeriodEnds(t *testing.T) {
	t.Parallel()
	s := activeSubscription(t, billing.Monthly)
	require.NoError(t, s.PlanPause(at("06-01 10:00").Now, at("03-20 09:00")))
	require.True(t, s.HasPause(at("06-01 10:00").Now))
	require.Equal(t, []string{"06-01 10:00 9900"}, runUntil(t, s, "06-02 00:00", paid))
	require.Equal(t, []string{
		"03-20 09:00 updated ACTIVE true", "04-14 09:00 updated PAUSED false", "05-25 10:00 upcoming PAUSED false",
		"06-01 10:00 updated ACTIVE true", "06-01 10:00 renewed ACTIVE true",
	}, told(s))
	require.Equal(t, "07-01 10:00", show(s.PaidThrough))
	require.Equal(t, "04-14 09:00", show(s.End(1)), "the period before the pause keeps its end")
}

// One function has just started the pause, and the clock of another function is a moment behind.
func TestPause_StaysStartedWhenItsEndIsMoved(t *testing.T) {
	t.Parallel()
	s := activeSubscription(t, billing.Monthly)
	require.NoError(t, s.PlanPause(time.Time{}, at("04-14 09:00")))
	behind := at("04-14 09:00")
	behind.Now = behind.Now.Add(-time.Second)
	require.NoError(t, s.PlanPause(at("06-01 10:00").Now, behind))
	require.Equal(t, []string{"04-14 09:00 updated PAUSED false", "04-14 08:59 updated PAUSED false"}, told(s))
}

// The stored state of a pause and the clock disagree if the schedule is late, or if another function's clock is ahead.
func TestPause_AResumeGoesByTheClock(t *testing.T) {
	t.Parallel()
	type test struct{ pausedAt, resumeAt, nextCharge string }
	runCases(t, map[string]test{
		"the start is not stored yet":   {"03-20 09:00", "04-14 15:00", "04-14 15:00"},
		"the start was stored too soon": {"04-14 09:00", "04-14 08:59", "04-14 09:00"},
	}, func(t *testing.T, c test) {
		s := activeSubscription(t, billing.Monthly)
		require.NoError(t, s.PlanPause(time.Time{}, at(c.pausedAt)))
		before := s.Clone()
		require.NoError(t, s.Resume(at(c.resumeAt)))
		require.NoError(t, s.Check(before))
		require.Equal(t, billing.Active, s.Status())
		require.Equal(t, c.nextCharge, show(s.NextChargeAt()))
	})
}

func TestPause_Resume(t *testing.T) {
	t.Parallel()
	type test struct {
		resumeAt string
		charges  []string
		format   int64
	}
	runCases(t, map[string]test{
		"before the pause begins, nothing has changed": {"04-14 08:59", []string{"04-14 09:00 9900", "05-14 09:00 9900", "06-14 09:00 9900"}, 1},
		"during the pause, a new period starts":        {"05-20 15:00", []string{"05-20 15:00 9900", "06-20 15:00 9900"}, 2},
	}, func(t *testing.T, c test) {
		s := activeSubscription(t, billing.Monthly)
		require.NoError(t, s.PlanPause(time.Time{}, at("03-20 09:00")))
		require.Zero(t, s.NextChargeAt())
		require.Empty(t, runUntil(t, s, c.resumeAt, paid))
		require.False(t, s.IsRunning())
		require.NoError(t, s.Resume(at(c.resumeAt)))
		require.True(t, s.IsRunning())
		require.Equal(t, c.charges, runUntil(t, s, "07-01 00:00", paid))
		require.Equal(t, c.format, s.Format())
	})
}

func TestPause_ACancelEndsWithThePaidTime(t *testing.T) {
	t.Parallel()
	s := activeSubscription(t, billing.Monthly)
	require.NoError(t, s.PlanPause(at("06-01 10:00").Now, at("03-20 09:00")))
	s.StoreCancel(billing.AtPeriodEnd, at("03-21 09:00"))
	requireCode(t, apperr.CodeSubscriptionState, s.PlanPause(time.Time{}, at("03-22 09:00")))
	require.Empty(t, runUntil(t, s, "07-01 00:00", paid))
	require.Equal(t, "04-14 09:00", show(s.EndedAt))
}

func TestPause_Refusals(t *testing.T) {
	t.Parallel()
	s := activeSubscription(t, billing.Monthly)
	require.ErrorContains(t, s.PlanPause(at("04-14 12:00").Now, at("03-20 09:00")), "until must be 2027-04-15T09:00:00+09:00 or later")
	require.ErrorContains(t, s.PlanPause(at("04-19 09:00").Now, at("04-13 09:00")), "until must be 2027-04-20T09:00:00+09:00 or later")
	requireCode(t, apperr.CodeSubscriptionState, inTrial(t).PlanPause(time.Time{}, at("03-20 09:00")))

	c := startCharge(t, s, at("04-14 09:00"))
	requireCode(t, apperr.CodeInProgress, s.PlanPause(time.Time{}, at("04-14 09:00")))
	c.end(s, declinedForNow, at("04-14 09:00"))
	requireCode(t, apperr.CodeSubscriptionState, s.PlanPause(time.Time{}, at("04-14 09:01")))
}

func TestExtend_MovesTheNextCharge(t *testing.T) {
	t.Parallel()
	s := activeSubscription(t, billing.Monthly)
	for _, to := range []string{"04-20 10:00", "04-25 10:00"} {
		require.False(t, s.IsExtendedTo(at(to).Now))
		require.NoError(t, s.Extend(at(to).Now, at("04-10 09:00")))
		require.True(t, s.IsExtendedTo(at(to).Now))
	}
	require.ErrorContains(t, s.Extend(at("04-24 10:00").Now, at("04-10 09:00")), "to must be after 2027-04-25T10:00:00+09:00")
	require.Equal(t, "04-14 09:00", show(s.PaidThrough))
	require.Equal(t, []string{"04-25 10:00 9900", "05-25 10:00 9900"}, runUntil(t, s, "06-01 00:00", paid))
	require.Contains(t, told(s), "04-18 10:00 upcoming ACTIVE true")
	require.True(t, s.IsExtendedTo(at("04-20 10:00").Now), "a late repeat of the first request")
}

func TestExtend_ForgivesADeclinedPeriod(t *testing.T) {
	t.Parallel()
	s := activeSubscription(t, billing.Monthly)
	runUntil(t, s, "04-16 09:00", declinedForNow)
	before := s.Clone()
	require.NoError(t, s.Extend(at("05-01 10:00").Now, at("04-16 09:00")))
	require.NoError(t, s.Check(before))
	require.Equal(t, billing.Active, s.Status())
	require.Equal(t, []string{"05-01 10:00 9900"}, runUntil(t, s, "05-02 00:00", paid))
	require.False(t, s.HasPaid(2))
	require.True(t, s.HasPaid(3))
}
