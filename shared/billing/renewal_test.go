package billing_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/payments/payment"
)

func TestRenewal_APeriodGetsOneOrder(t *testing.T) {
	t.Parallel()
	s, now := pendingSubscription(t, billing.Monthly), at("03-14 09:00")
	order, rival := s.NewOrder("first", "", now), s.NewOrder("rival", "", now)
	require.Equal(t, subscriptionID+"/1", order.Reference)
	require.NoError(t, s.AddOrder(order, now))
	require.ErrorIs(t, s.AddOrder(rival, now), billing.ErrSubscriptionChanged)

	// A run that has read the first order may replace it.
	require.NoError(t, s.AddOrder(s.NewOrder("replacement", "", now), now))
	require.Equal(t, []billing.Period{{Number: 1, OrderNo: "replacement"}}, s.Periods)
}

func TestRenewal_AnOpenChargeHoldsBackEvenTheNextPeriod(t *testing.T) {
	t.Parallel()
	s, next := activeSubscription(t, billing.Monthly), at("05-14 09:00")
	startCharge(t, s, at("04-14 09:00"))
	require.ErrorIs(t, s.AddOrder(s.NewOrder("third", "", next), next), billing.ErrSubscriptionChanged)
	require.ErrorIs(t, s.Postpone(next), billing.ErrSubscriptionChanged)
	require.ErrorIs(t, s.CardUnusable(activeCard(cardID), next), billing.ErrSubscriptionChanged)
}

func TestRenewal_AResendIsRefusedAfterACancelOrAChangeOfCard(t *testing.T) {
	t.Parallel()
	now := at("04-14 09:00")
	runCases(t, map[string]func(*billing.Subscription) error{
		"cancel":         func(s *billing.Subscription) error { s.StoreCancel(billing.AtPeriodEnd, now); return nil },
		"change of card": func(s *billing.Subscription) error { return s.ChangeCard(activeCard(otherCardID), now) },
	}, func(t *testing.T, change func(*billing.Subscription) error) {
		s := activeSubscription(t, billing.Monthly)
		c := startCharge(t, s, now)
		require.NoError(t, s.BeginCharge(c.order, c.attempt, now))
		require.NoError(t, change(s))
		require.ErrorIs(t, s.BeginCharge(c.order, c.attempt, now), billing.ErrSubscriptionChanged)
	})
}

func TestRenewal_APaidPeriodIsNotChargedAgain(t *testing.T) {
	t.Parallel()
	s, now := activeSubscription(t, billing.Monthly), at("04-14 09:00")
	again := newCharge(s.OrderOf(1), 1, cardID, now)
	require.ErrorIs(t, s.BeginCharge(again.order, again.attempt, now), billing.ErrSubscriptionChanged)

	before := s.Clone()
	again.end(s, paid, now)
	require.Equal(t, before, s, "the outcome of a charge that is not open changes nothing")
}

func TestRenewal_ResendsBackOffAndStopAfterFiveMinutes(t *testing.T) {
	t.Parallel()
	s := activeSubscription(t, billing.Monthly)
	c := startCharge(t, s, at("04-14 09:00"))
	var resent []string
	for now := at("04-14 09:00"); now.Now.Before(at("04-14 09:10").Now); now.Now = now.Now.Add(30 * time.Second) {
		if s.PlanResend(c.attempt, now) {
			resent = append(resent, show(now.Now))
		}
	}
	require.Equal(t, []string{"04-14 09:01", "04-14 09:02", "04-14 09:03", "04-14 09:04", "04-14 09:05"}, resent)
}

func TestRenewal_Outcomes(t *testing.T) {
	t.Parallel()
	type test struct {
		outcome             outcome
		status              billing.Status
		nextCharge, endsAt  string
		paidThrough, heldUp string
		events              []payment.EventType
	}
	failed := []payment.EventType{"subscription.payment_failed"}
	runCases(t, map[string]test{
		"paid":                {outcome: paid, status: "ACTIVE", nextCharge: "05-14 09:00", paidThrough: "05-14 09:00", events: []payment.EventType{"subscription.renewed"}},
		"over the limit":      {outcome: declinedForNow, status: "PAST_DUE", nextCharge: "04-15 09:00", paidThrough: "04-14 09:00", events: failed},
		"a stopped card":      {outcome: declinedForGood, status: "PAST_DUE", endsAt: "04-21 09:00", paidThrough: "04-14 09:00", events: failed},
		"a deleted key":       {outcome: keyDeleted, status: "PAST_DUE", endsAt: "04-21 09:00", paidThrough: "04-14 09:00", events: failed},
		"the gateway's fault": {outcome: gatewayFault, status: "ACTIVE", nextCharge: "04-14 09:05", paidThrough: "04-14 09:00", heldUp: "04-14 09:00"},
	}, func(t *testing.T, c test) {
		s, now := activeSubscription(t, billing.Monthly), at("04-14 09:00")
		startCharge(t, s, now).end(s, c.outcome, now)
		require.Equal(t, c.status, s.Status())
		require.Equal(t, c.nextCharge, show(s.NextChargeAt()), "next charge")
		require.Equal(t, c.endsAt, show(s.EndsAt()), "ends at")
		require.Equal(t, c.paidThrough, show(s.PaidThrough), "paid through")
		require.Equal(t, c.heldUp, show(s.Due().UnknownSince), "held up since")
		require.Equal(t, c.events, eventTypes(s.NewEvents))
	})
}

func TestRenewal_ADeclineIsRetriedOnItsDaysAndThenEndsTheSubscription(t *testing.T) {
	t.Parallel()
	type test struct {
		interval billing.Interval
		tries    []string
	}
	runCases(t, map[string]test{
		"monthly":                              {billing.Monthly, []string{"04-14", "04-15", "04-17", "04-19", "04-21"}},
		"weekly":                               {billing.Weekly, []string{"03-21", "03-22", "03-24", "03-26"}},
		"a day apart after an outage":          {billing.Monthly, []string{"04-20", "04-21", "04-22", "04-23", "04-24"}},
		"never in the next period":             {billing.Weekly, []string{"03-26", "03-27"}},
		"no retry on the last day of a period": {billing.Weekly, []string{"03-27"}},
	}, func(t *testing.T, c test) {
		s, now := activeSubscription(t, c.interval), at(c.tries[0]+" 09:00")
		var tries []string
		for ; !now.Now.IsZero() && len(tries) < 10; now.Now = s.NextChargeAt() {
			tries = append(tries, show(now.Now)[:len("01-02")])
			startCharge(t, s, now).end(s, declinedForNow, now)
		}
		require.Equal(t, c.tries, tries)
		require.Equal(t, billing.EndPaymentFailed, s.EndReason)
		require.Equal(t, "GATEWAY_CODE", s.State().Failure.Code)
	})
}

func TestRenewal_ADeclinedFirstChargeEndsTheSubscription(t *testing.T) {
	t.Parallel()
	s, now := pendingSubscription(t, billing.Monthly), at("03-14 09:00")
	startCharge(t, s, now).end(s, declinedForNow, now)
	require.Equal(t, billing.EndPaymentFailed, s.EndReason)
	require.Equal(t, []payment.EventType{"subscription.payment_failed", "subscription.ended"}, eventTypes(s.NewEvents))
	requireCode(t, apperr.CodeSubscriptionEnded, s.ChangeCard(activeCard(otherCardID), now))
}

func TestRenewal_ANewCardIsTriedAtOnceAndUsesUpNoTry(t *testing.T) {
	t.Parallel()
	s, now := activeSubscription(t, billing.Monthly), at("04-14 09:00")
	require.NoError(t, s.CardUnusable(activeCard(cardID), now))
	require.Equal(t, "CARD_UNUSABLE", s.Renewal.Failure.Code)
	require.Equal(t, "04-21 09:00", show(s.EndsAt()))

	now = at("04-14 12:00")
	require.NoError(t, s.ChangeCard(activeCard(otherCardID), now))
	require.Zero(t, s.EndsAt())
	startCharge(t, s, now).end(s, declinedForNow, now)
	require.Equal(t, "04-15 12:00", show(s.NextChargeAt()), "the first retry, a day after this try")
}

func TestRenewal_ADeclineOfAReplacedCardIsFollowedByTheNewCard(t *testing.T) {
	t.Parallel()
	s := activeSubscription(t, billing.Monthly)
	c := startCharge(t, s, at("04-14 09:00"))
	require.NoError(t, s.ChangeCard(activeCard(otherCardID), at("04-14 09:01")))
	c.end(s, declinedForGood, at("04-14 09:02"))
	require.Equal(t, "04-14 09:02", show(s.NextChargeAt()))
}

func TestRenewal_FaultsBackOffAndEndNothing(t *testing.T) {
	t.Parallel()
	sent, unsent := activeSubscription(t, billing.Monthly), activeSubscription(t, billing.Monthly)
	for _, when := range []string{"04-14 09:00", "04-30 09:00"} {
		startCharge(t, sent, at(when)).end(sent, gatewayFault, at(when))
		require.NoError(t, unsent.Postpone(at(when)))
	}
	require.Equal(t, "04-30 15:00", show(sent.NextChargeAt()))
	require.Equal(t, "04-30 09:15", show(unsent.NextChargeAt()))
	require.Equal(t, billing.Active, sent.Status())
	require.Equal(t, billing.Active, unsent.Status())
}

func TestRenewal_AJoinIsTriedAgainBeforeItEndsHoweverLongItWasHeldUp(t *testing.T) {
	t.Parallel()
	s := pendingSubscription(t, billing.Monthly)
	after := func(d time.Duration) clock.Moment {
		return clock.Moment{Timing: clock.DefaultTiming(), Now: s.CreatedAt.Add(d)}
	}
	require.NoError(t, s.Postpone(after(time.Hour)))
	startCharge(t, s, after(20*time.Hour)).end(s, gatewayFault, after(20*time.Hour))
	require.Equal(t, after(22*time.Hour).Now, s.NextChargeAt())
}

func TestRenewal_AfterAnOutageOnlyThePresentPeriodIsCharged(t *testing.T) {
	t.Parallel()
	s, now := activeSubscription(t, billing.Monthly), at("06-20 09:00")
	order := s.NewOrder("late", "", now)
	require.Len(t, order.Cases, 1)
	require.Equal(t, payment.CaseMissedPeriods, order.Cases[0].Kind)
	require.Contains(t, order.Cases[0].Detail, "from 2027-04-14 to 2027-06-14 (periods 2 to 3)")
	require.NoError(t, s.AddOrder(order, now))
	startCharge(t, s, now).end(s, paid, now)
	require.Equal(t, "07-14 09:00", show(s.PaidThrough))
}

func TestRenewal_OnlyTheLatest120PeriodsAreKept(t *testing.T) {
	t.Parallel()
	s := activeSubscription(t, billing.Weekly)
	for now := at("03-21 09:00"); s.Unpaid <= 125; now.Now = s.NextChargeAt() {
		startCharge(t, s, now).end(s, paid, now)
	}
	require.Len(t, s.Periods, 120)
	require.Equal(t, 6, s.Periods[0].Number)
}
