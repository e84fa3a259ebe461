package billing_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/billing"
)

func TestTrial_ADeclineAtItsEndIsRetriedLikeARenewal(t *testing.T) {
	t.Parallel()
	s := inTrial(t)
	s.Begin(at("03-14 09:00"))
	require.Equal(t, []string{"03-24 09:00 9900", "03-25 09:00 9900"}, runUntil(t, s, "03-26 09:00", declinedForNow))
	require.Equal(t, "03-31 09:00", show(s.State().LastTryAt))

	require.NoError(t, s.ChangeCard(activeCard(otherCardID), at("03-26 09:00")))
	runUntil(t, s, "03-26 09:00", paid)
	require.Equal(t, []string{
		"03-14 09:00 updated PENDING true", "03-17 09:00 upcoming PENDING true", "03-24 09:00 payment_failed PAST_DUE true",
		"03-25 09:00 payment_failed PAST_DUE true", "03-26 09:00 updated PAST_DUE true", "03-26 09:00 renewed ACTIVE true",
	}, told(s))
	require.Equal(t, "04-24 09:00", show(s.PaidThrough))
}

func TestHoldUp_IsReportedAfterADayAndSuspendsAfterSeven(t *testing.T) {
	t.Parallel()
	want := []string{"04-15 09:00 payment_delayed ACTIVE true", "04-21 09:00 payment_delayed ACTIVE false"}
	runCases(t, map[string]func(*testing.T, *billing.Subscription){
		"every try fails with a fault": func(t *testing.T, s *billing.Subscription) { runUntil(t, s, "04-25 09:00", gatewayFault) },
		"one charge is never answered": func(t *testing.T, s *billing.Subscription) {
			c := startCharge(t, s, at("04-14 09:00"))
			for _, now := range []string{"04-15 08:59", "04-15 09:00", "04-21 08:59", "04-21 09:00"} {
				s.FollowCalendar(at(now))
			}
			c.end(s, gatewayFault, at("04-25 09:00"))
		},
	}, func(t *testing.T, holdUp func(*testing.T, *billing.Subscription)) {
		s := activeSubscription(t, billing.Monthly)
		s.FollowCalendar(at("04-07 09:00"))
		s.MarkStored()
		holdUp(t, s)
		require.Equal(t, want, told(s))

		require.Len(t, runUntil(t, s, "04-26 09:00", paid), 1)
		require.True(t, s.Entitled())
	})
}

func TestHoldUp_PastItsPeriodLeavesADeclinedSubscriptionPastDue(t *testing.T) {
	t.Parallel()
	s := activeSubscription(t, billing.Weekly)
	runUntil(t, s, "03-21 09:00", declinedForNow)
	runUntil(t, s, "03-28 23:00", gatewayFault)
	require.Equal(t, 3, s.Unpaid, "the next period has its order")
	require.Equal(t, billing.PastDue, s.Status())
}

func TestJoin_EndsIfItIsUnpaidAfterADay(t *testing.T) {
	t.Parallel()
	s := pendingSubscription(t, billing.Weekly)
	require.Zero(t, s.EndsAt(), "the first charge is on its way")
	runUntil(t, s, "03-14 10:00", gatewayFault)
	require.Equal(t, "03-15 09:00", show(s.EndsAt()))
	require.False(t, s.ChargeDue(at("03-15 09:00").Now), "even before the end is stored")

	runUntil(t, s, "03-21 09:00", gatewayFault)
	require.Equal(t, []string{"03-15 09:00 ended ENDED false"}, told(s))
	require.Equal(t, billing.EndNeverStarted, s.EndReason)
}

func TestJoin_KeepsAChargeThatLandsAfterItsDeadline(t *testing.T) {
	t.Parallel()
	s := pendingSubscription(t, billing.Monthly)
	c := startCharge(t, s, at("03-15 08:59"))
	require.False(t, s.FollowCalendar(at("03-15 09:10")))
	c.end(s, paid, at("03-15 09:20"))
	require.Equal(t, []string{"03-15 09:20 renewed ACTIVE true"}, told(s))
}

func TestHostedJoin_ADeclineAwaitsAnotherCardAndThePeriodStartsWithThatCard(t *testing.T) {
	t.Parallel()
	s := hostedJoin(t, 0)
	require.True(t, s.AwaitsCard())
	require.Equal(t, "03-15 09:00", show(s.EndsAt()))
	require.True(t, s.UseChosenCard(activeCard(cardID), at("03-14 10:00").Now, at("03-14 10:00")))
	require.False(t, s.AwaitsCard())
	require.Equal(t, []string{"03-14 10:00 9900"}, runUntil(t, s, "03-15 07:00", declinedForNow))
	require.True(t, s.AwaitsCard())

	before := s.Clone()
	require.True(t, s.UseChosenCard(activeCard(otherCardID), at("03-15 08:00").Now, at("03-15 08:00")))
	require.NoError(t, s.Check(before))
	runUntil(t, s, "03-15 09:00", paid)
	require.Equal(t, []string{
		"03-14 10:00 updated PENDING false", "03-14 10:00 payment_failed PENDING false", "03-15 08:00 updated PENDING false", "03-15 08:00 renewed ACTIVE true",
	}, told(s))
	require.Equal(t, "04-15 08:00", show(s.PaidThrough))
}

func TestHostedJoin_ATrialStartsWithItsCardAndStaysWithinItsConsent(t *testing.T) {
	t.Parallel()
	s := hostedJoin(t, 30)
	require.False(t, s.Entitled())
	requireCode(t, apperr.CodeSubscriptionState, s.Clone().ChangePrice(billing.PriceRequest{Amount: 5000}, at("03-14 10:00")))
	s.Join.ConsentedAt = at("03-14 10:00").Now
	require.True(t, s.UseChosenCard(activeCard(cardID), at("03-14 10:02").Now, at("03-14 10:02")))
	require.Equal(t, []string{"03-14 10:02 updated PENDING true"}, told(s))
	require.Equal(t, "04-13 10:00", show(s.NextChargeAt()))
	requireCode(t, apperr.CodeConsentOutOfWindow, s.Extend(at("04-14 10:00").Now, at("03-20 09:00")))
}

func TestUseChosenCard_KeepsTheMembersLastChoice(t *testing.T) {
	t.Parallel()
	const thirdCardID = "card_DDDDDDDDDDDDDDDDDDDDDDDDDD"
	s := activeSubscription(t, billing.Monthly)
	require.True(t, s.UseChosenCard(activeCard(thirdCardID), at("03-20 09:05").Now, at("03-20 09:05")))
	require.False(t, s.UseChosenCard(activeCard(otherCardID), at("03-20 09:00").Now, at("03-20 09:10")), "chosen earlier, and registered later")
	require.Equal(t, thirdCardID, s.CardID)
}

func TestFollowCard_ADeletedCardPromisesNoCharge(t *testing.T) {
	t.Parallel()
	s, card := activeSubscription(t, billing.Monthly), activeCard(cardID)
	require.False(t, s.FollowCard(card, at("03-20 09:00")))
	card.Status = billing.CardDeleted
	require.True(t, s.FollowCard(card, at("03-20 09:00")))
	state := s.NewEvents[0].Subscription
	require.Zero(t, state.NextChargeAt)
	require.Equal(t, "04-21 09:00", show(state.EndsAt))
	require.Equal(t, "CARD_UNUSABLE", state.Failure.Code)
	require.False(t, s.FollowCalendar(at("04-10 09:00")), "no notice of a charge that cannot be made")

	require.NoError(t, s.ChangeCard(activeCard(otherCardID), at("04-10 09:00")))
	require.Equal(t, "04-14 09:00", show(s.NextChargeAt()))
	require.Equal(t, billing.EventUpcoming, s.NewEvents[len(s.NewEvents)-1].Type)
}

func TestYieldProduct(t *testing.T) {
	t.Parallel()
	type test struct {
		holder  func(*testing.T) *billing.Subscription
		refusal apperr.Code
		reason  billing.EndReason
	}
	withCard := func(t *testing.T) *billing.Subscription {
		s := hostedJoin(t, 0)
		require.NoError(t, s.ChangeCard(activeCard(cardID), at("03-14 09:00")))
		return s
	}
	runCases(t, map[string]test{
		"a join with no card": {holder: func(t *testing.T) *billing.Subscription { return hostedJoin(t, 0) }, reason: "never_started"},
		"a join whose card was declined": {reason: "never_started", holder: func(t *testing.T) *billing.Subscription {
			s := withCard(t)
			runUntil(t, s, "03-14 09:00", declinedForNow)
			return s
		}},
		"a join whose charge is due": {holder: withCard, refusal: "already_subscribed"},
		"a trial":                    {holder: inTrial, refusal: "already_subscribed"},
		"a cancel that has not taken effect": {refusal: "already_subscribed", holder: func(t *testing.T) *billing.Subscription {
			s := activeSubscription(t, billing.Monthly)
			s.StoreCancel(billing.AtPeriodEnd, at("03-14 09:00"))
			return s
		}},
	}, func(t *testing.T, c test) {
		s := c.holder(t)
		_, err := s.YieldProduct(at("03-14 09:01"))
		requireCode(t, c.refusal, err)
		require.Equal(t, c.reason, s.EndReason)
	})
}

func TestHoldUp_TheTimeWithoutServiceComesBackAsFreeTime(t *testing.T) {
	t.Parallel()
	type test struct{ paidAt, nextCharge string }
	runCases(t, map[string]test{
		"paid before the suspension":           {"04-21 08:59", "05-14 09:00"},
		"paid within an hour of it":            {"04-21 09:59", "05-14 09:00"},
		"paid 22 days and 11 hours into it":    {"05-13 20:00", "06-06 09:00"},
		"paid a day into the following period": {"05-15 09:00", "06-15 09:00"},
	}, func(t *testing.T, c test) {
		s, now := activeSubscription(t, billing.Monthly), at(c.paidAt)
		require.NoError(t, s.Postpone(at("04-14 09:00")))
		s.FollowCalendar(at(min(c.paidAt, "04-21 09:00")))
		charge := startCharge(t, s, now)
		before := s.Clone()
		charge.end(s, paid, now)
		require.NoError(t, s.Check(before))
		require.Equal(t, c.nextCharge, show(s.NextChargeAt()))
	})
}
