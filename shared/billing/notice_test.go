package billing_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/billing"
)

// announceUndelivered emits the notice, and leaves it in the outbox as the engine would.
func announceUndelivered(t *testing.T, s *billing.Subscription, when string) {
	t.Helper()
	require.True(t, s.FollowCalendar(at(when)))
	require.Equal(t, billing.EventUpcoming, s.NewEvents[len(s.NewEvents)-1].Type)
	s.Enqueue(s.Sequence, at(when))
}

func TestNotice_AnUndeliveredOneOpensACaseInTime(t *testing.T) {
	t.Parallel()
	type test struct{ announced, stillQuiet, opened string }
	runCases(t, map[string]test{
		"seven days before the trial ends": {"03-17 09:00", "03-17 14:59", "03-17 15:01"},
		"two hours before the trial ends":  {"03-24 07:00", "03-24 07:59", "03-24 08:01"},
	}, func(t *testing.T, c test) {
		s := inTrial(t)
		announceUndelivered(t, s, c.announced)
		require.False(t, s.FollowCalendar(at(c.stillQuiet)))
		require.True(t, s.FollowCalendar(at(c.opened)))
		require.Equal(t, billing.CaseNoticeUndelivered, s.Cases[0].Kind)
		require.False(t, s.FollowCalendar(at(c.opened)), "a second run")
	})
}

func TestNotice_ItsCaseClosesOnlyIfTheMemberCannotHaveBeenSurprised(t *testing.T) {
	t.Parallel()
	type test struct {
		then     func(*billing.Subscription)
		stayOpen bool
	}
	deliveredAt := func(when string) func(*billing.Subscription) {
		return func(s *billing.Subscription) { s.Delivered(1, at(when)); s.FollowCalendar(at(when)) }
	}
	runCases(t, map[string]test{
		"delivered before the charge": {then: deliveredAt("03-20 09:00")},
		"delivered after the charge":  {then: deliveredAt("03-24 09:01"), stayOpen: true},
		"canceled":                    {then: func(s *billing.Subscription) { s.StoreCancel(billing.AtPeriodEnd, at("03-20 09:00")) }},
		"given more free time":        {then: func(s *billing.Subscription) { _ = s.Extend(at("04-20 09:00").Now, at("03-20 09:00")) }},
	}, func(t *testing.T, c test) {
		s := inTrial(t)
		announceUndelivered(t, s, "03-17 09:00")
		require.True(t, s.FollowCalendar(at("03-18 09:00")))
		c.then(s)
		require.Equal(t, c.stayOpen, s.Cases.AnyOpen())
		require.Nil(t, s.Notice)
	})
}

func TestNotice_OnlyARequiredOneIsWatched(t *testing.T) {
	t.Parallel()
	plain, raised := activeSubscription(t, billing.Monthly), activeSubscription(t, billing.Monthly)
	raiseOn20March(t, raised)
	for _, s := range []*billing.Subscription{plain, raised} {
		announceUndelivered(t, s, "04-07 09:00")
		s.FollowCalendar(at("04-08 09:00"))
	}
	require.Empty(t, plain.Cases)
	require.Len(t, raised.Cases, 1)
}
