package support_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/recovery"
	"hanbeon/shared/support"
	"hanbeon/shared/support/signin"
	"hanbeon/tests/testkit"
)

func TestExamine(t *testing.T) {
	t.Parallel()
	type stack = *testkit.InMemory
	setKeys := func(name payment.GatewayName, client, secret string) func(stack, *support.Support) {
		return func(s stack, _ *support.Support) {
			s.Settings.Gateways[name] = gateway.Config{URL: "http://" + string(name), ClientKey: client, SecretKey: secret}
		}
	}
	ping := func(err error) func(stack, *support.Support) {
		return func(_ stack, doctor *support.Support) { doctor.Ping = func(context.Context) error { return err } }
	}
	subscribers := func(confirmed, pending int, err error) func(stack, *support.Support) {
		return func(_ stack, doctor *support.Support) {
			doctor.AlarmSubscribers = func(context.Context, telemetry.Topic) (int, int, error) { return confirmed, pending, err }
		}
	}
	subscribedTo := func(topics ...telemetry.Topic) func(stack, *support.Support) {
		return func(_ stack, doctor *support.Support) {
			doctor.AlarmSubscribers = func(_ context.Context, topic telemetry.Topic) (int, int, error) {
				if slices.Contains(topics, topic) {
					return 1, 0, nil
				}
				return 0, 0, nil
			}
		}
	}
	for name, tt := range map[string]struct {
		change func(stack, *support.Support)
		check  string
		want   support.Health
		detail string
	}{
		"a recent heartbeat":  {func(s stack, _ *support.Support) { s.Clock.Advance(5 * time.Minute) }, "reconcile", support.Healthy, "5m0s ago"},
		"an old heartbeat":    {func(s stack, _ *support.Support) { s.Clock.Advance(6 * time.Minute) }, "reconcile", support.Failing, "6m0s ago"},
		"a subscriber":        {subscribers(1, 2, nil), "alarms", support.Healthy, "1 confirmed, 2 pending"},
		"only all alarms":     {subscribedTo(telemetry.AllAlarms), "alarms", support.Healthy, "UrgentAlarmTopic 0 confirmed"},
		"both classes":        {subscribedTo(telemetry.UrgentAlarms, telemetry.MorningAlarms), "alarms", support.Healthy, "MorningAlarmTopic 1 confirmed"},
		"only urgent alarms":  {subscribedTo(telemetry.UrgentAlarms), "alarms", support.Failing, "MorningAlarmTopic has no subscriber"},
		"only morning alarms": {subscribedTo(telemetry.MorningAlarms), "alarms", support.Failing, "the urgent alarms reach nobody"},
		"no subscriber":       {subscribers(0, 0, nil), "alarms", support.Failing, "has no subscriber"},
		"a pending e-mail":    {subscribers(0, 1, nil), "alarms", support.Failing, "is confirmed"},
		"a silent topic":      {subscribers(0, 0, errors.New("timeout")), "alarms", support.Failing, "cannot be read: timeout"},
		"a receiver":          {ping(nil), "events", support.Healthy, "accepted"},
		"a broken receiver":   {ping(errors.New("HTTP 500")), "events", support.Failing, "HTTP 500"},
		"a console on http":   {func(_ stack, d *support.Support) { d.SignIn.Issuer = "http://login.test" }, "console", support.Failing, "https"},
		"a silent gateway":    {func(s stack, _ *support.Support) { s.Lose("") }, "toss", support.Failing, "no usable answer"},
		"wrong keys":          {setKeys("toss", "test_ck_a", "test_sk_a"), "toss", support.Failing, "refuses us"},
		"no keys":             {setKeys("toss", "", ""), "toss", support.Skipped, "no keys"},
		"one gateway":         {setKeys("toss", "", ""), "nicepay", support.Healthy, "accepts"},
		"mixed modes":         {setKeys("toss", "live_ck_a", "live_sk_a"), "mode", support.Failing, "one gateway is live"},
		"no gateway at all":   {func(s stack, _ *support.Support) { clear(s.Settings.Gateways) }, "mode", support.Failing, "no gateway"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, doctor := setUp(t)
			doctor.SignIn = new(signin.Provider)
			_, err := recovery.Recovery{Settler: s.Settler}.Reconcile(t.Context())
			require.NoError(t, err)
			tt.change(s, &doctor)
			checks, err := doctor.Examine(t.Context(), actor.Shop)
			require.NoError(t, err)
			byName := map[string]support.Check{}
			for _, check := range checks {
				byName[check.Name] = check
			}
			require.Equal(t, tt.want, byName[tt.check].Health)
			require.Contains(t, byName[tt.check].Detail, tt.detail)
		})
	}
}
