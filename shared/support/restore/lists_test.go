package restore_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/engine"
	"hanbeon/shared/support/restore"
	"hanbeon/tests/testkit"
)

func TestCheck_FindsACancelThatLandsAfterThePaymentWasRecorded(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		quirks []fakepg.Quirk
		// startsAfter is counted from 09:00 in Korea.
		startsAfter time.Duration
	}{
		"rows with times":                       {},
		"rows with dates only":                  {quirks: []fakepg.Quirk{fakenicepay.ListsDatesOnly}},
		"rows with dates only, across midnight": {[]fakepg.Quirk{fakenicepay.ListsDatesOnly}, 14*time.Hour + 40*time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, ctx := testkit.NewInMemory(t), t.Context()
			nicepay := s.Simulated["nicepay"]
			nicepay.SetQuirks(tt.quirks...)
			s.Clock.Advance(tt.startsAfter)
			checkAfter := func(wait time.Duration) restore.Status {
				s.Clock.Advance(wait)
				status, err := restore.Service{Settler: s.Settler, Billing: s.Billing, Prefix: "SHOP"}.Check(ctx, actor.Shop, restore.Decisions{})
				require.NoError(t, err)
				require.Empty(t, status.Unrecorded)
				return status
			}
			require.NoError(t, s.DB.Save(ctx, engine.HeartbeatKey, engine.Heartbeat{At: s.Clock.Now()}))
			order := s.Confirmed("nicepay", fakepg.Card)
			s.DB.Identity = engine.Identity{Name: "restored", Adopted: true}
			require.True(t, checkAfter(time.Minute).Holding())

			// This stands for a refund that a function of the old stack had sent.
			s.Clock.Advance(time.Minute)
			_, err := nicepay.ConsoleRefund(order.Attempts[0].PaymentKey, 5000)
			require.NoError(t, err)
			checkAfter(40 * time.Minute)
			status := checkAfter(s.Orders.Timing.WatchFor)
			require.Empty(t, status.Blocker)
			require.Len(t, status.Refunded, 1)
			require.EqualValues(t, 5000, status.Refunded[0].Refunded())

			s.Before = func(call fakepg.Call) error {
				if call.Op == fakepg.OpLookUp {
					t.Error("a later check looked the payment up again")
				}
				return nil
			}
			checkAfter(time.Minute)
		})
	}
}
