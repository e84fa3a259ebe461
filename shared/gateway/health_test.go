package gateway_test

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// healthStack is the clock, the table and the log that the processes of one stack share.
type healthStack struct {
	clock.Real
	now           time.Time
	stored        map[engine.Key]any
	reads, writes int
	storeErr      error
	log           strings.Builder
	// afterLoad runs once, between a process's next read and its write.
	afterLoad func()
}

func newHealthStack() *healthStack {
	return &healthStack{now: time.Date(2090, 3, 14, 0, 0, 0, 0, time.UTC), stored: map[engine.Key]any{}}
}

func (s *healthStack) Now() time.Time { return s.now }

func (s *healthStack) Load(_ context.Context, key engine.Key, into any) error {
	s.reads++
	value, found := s.stored[key]
	switch {
	case s.storeErr != nil:
		return s.storeErr
	case !found:
		return engine.ErrNotFound
	}
	reflect.ValueOf(into).Elem().Set(reflect.ValueOf(value))
	if afterLoad := s.afterLoad; afterLoad != nil {
		s.afterLoad = nil
		afterLoad()
	}
	return nil
}

func (s *healthStack) Save(_ context.Context, key engine.Key, value any) error {
	if s.writes++; s.storeErr == nil {
		s.stored[key] = value
	}
	return s.storeErr
}

func (s *healthStack) newProcess() *gateway.Health {
	return &gateway.Health{Documents: s, Runtime: engine.Runtime{Host: s, Timing: clock.DefaultTiming(), Log: slog.New(slog.NewTextHandler(&s.log, nil))}}
}

func TestHealth_AvoidsAGatewayAfterThreeAttemptsInARowFail(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		// Each step is a pause such as "5m", "answered", or the id of an attempt that fails.
		steps   string
		avoided bool
	}{
		"no failure":                        {"", false},
		"two attempts":                      {"a b", false},
		"three attempts":                    {"a b c", true},
		"one attempt three times":           {"a a a", false},
		"three attempts of one order":       {"SHOP-900314090000-1A2B_1 SHOP-900314090000-1A2B_2 SHOP-900314090000-1A2B_3", false},
		"five minutes after the last":       {"a b c 5m", true},
		"over five minutes after the last":  {"a b c 5m1s", false},
		"a later failure extends the time":  {"a b c 4m a 4m", true},
		"failures ten minutes apart":        {"a 10m b 10m c", true},
		"failures over ten minutes apart":   {"a b 10m1s c", false},
		"one failure soon after an outage":  {"a b c 9m d", true},
		"an answer ends the outage":         {"a b c answered", false},
		"an answer starts the count afresh": {"a b answered c", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newHealthStack()
			health := s.newProcess()
			for step := range strings.FieldsSeq(c.steps) {
				switch pause, err := time.ParseDuration(step); {
				case err == nil:
					s.now = s.now.Add(pause)
				case step == "answered":
					health.Answered(t.Context(), "first")
				default:
					health.Failed(t.Context(), "first", step, payment.Answer{})
				}
			}
			reader := s.newProcess()
			require.Equal(t, c.avoided, !reader.Answering(t.Context(), "first"))
			require.True(t, reader.Answering(t.Context(), "second"), "another gateway")
			require.Empty(t, s.log.String())
		})
	}
}

func TestHealth_AddsUpTheFailuresOfSeveralProcesses(t *testing.T) {
	t.Parallel()
	s := newHealthStack()
	for _, attempt := range []string{"a", "b", "c"} {
		s.newProcess().Failed(t.Context(), "first", attempt, payment.Answer{})
	}
	require.False(t, s.newProcess().Answering(t.Context(), "first"))
}

func TestHealth_KeepsItsOwnFailuresWhenItReadsAStaleRecord(t *testing.T) {
	t.Parallel()
	s := newHealthStack()
	health := s.newProcess()
	for _, attempt := range []string{"a", "b", "c"} {
		clear(s.stored)
		health.Failed(t.Context(), "first", attempt, payment.Answer{})
	}
	require.False(t, health.Answering(t.Context(), "first"))
}

func TestHealth_SparesTheTable(t *testing.T) {
	t.Parallel()
	s := newHealthStack()
	health := s.newProcess()
	health.Answered(t.Context(), "first")
	require.Zero(t, s.reads+s.writes, "a healthy gateway")

	for _, attempt := range []string{"a", "b", "c", "d", "e"} {
		health.Failed(t.Context(), "first", attempt, payment.Answer{})
	}
	const itemsPerFailure = 2
	require.Equal(t, 3*itemsPerFailure, s.writes, "an outage is already stored")

	s.now = s.now.Add(5 * time.Second)
	health.Failed(t.Context(), "first", "f", payment.Answer{})
	require.Equal(t, 4*itemsPerFailure, s.writes, "five seconds later")
}

func TestHealth_AFaultOfTheTableIsOnlyLogged(t *testing.T) {
	t.Parallel()
	s := newHealthStack()
	s.storeErr = errors.New("throttled")
	health := s.newProcess()
	health.Failed(t.Context(), "first", "a", payment.Answer{})
	require.True(t, health.Answering(t.Context(), "first"))
	require.Contains(t, s.log.String(), "could not read")
	require.Contains(t, s.log.String(), "could not store")
}

func TestHealth_KeepsTheLastFailureForStaffApartFromRouting(t *testing.T) {
	t.Parallel()
	s, ctx := newHealthStack(), t.Context()
	health, failedAt := s.newProcess(), s.now
	for range 5 {
		health.NoteFailure(ctx, "first", payment.Answer{Cause: payment.CauseSetup})
	}
	require.Equal(t, 1, s.writes)
	require.True(t, health.Answering(ctx, "first"))

	s.now = s.now.Add(time.Minute)
	reconcile, reads := s.newProcess(), s.reads
	for range 5 {
		reconcile.NoteAnswer(ctx, "first")
	}
	require.Equal(t, reads+1, s.reads)
	last, err := health.LastFailure(ctx, "first")
	require.NoError(t, err)
	require.Equal(t, gateway.FailedCall{At: failedAt, Kind: gateway.FailureKeysRefused, AnsweredAt: s.now}, last)

	for _, attempt := range []string{"a", "b", "c"} {
		health.Failed(ctx, "first", attempt, payment.Answer{})
	}
	s.newProcess().NoteAnswer(ctx, "first")
	require.False(t, health.Answering(ctx, "first"), "a look-up does not show that approvals work")

	s.now = s.now.Add(2 * time.Hour)
	s.newProcess().Failed(ctx, "first", "d", payment.Answer{Cause: payment.CauseNoReply})
	health.Answered(ctx, "first")
	last, err = health.LastFailure(ctx, "first")
	require.NoError(t, err)
	require.Equal(t, gateway.FailedCall{At: s.now, Kind: gateway.FailureNoReply, AnsweredAt: s.now}, last, "an answer keeps another process's failure")
}

func TestHealth_ANoteForStaffDoesNotBringAnOutageBack(t *testing.T) {
	t.Parallel()
	s, ctx := newHealthStack(), t.Context()
	health := s.newProcess()
	for _, attempt := range []string{"a", "b", "c"} {
		health.Failed(ctx, "first", attempt, payment.Answer{})
	}
	s.afterLoad = func() { health.Answered(ctx, "first") }
	s.newProcess().NoteAnswer(ctx, "first")
	require.Nil(t, s.afterLoad, "the outage ended in the middle of the note")
	require.True(t, health.Answering(ctx, "first"))
}

func TestSeen_Condition(t *testing.T) {
	t.Parallel()
	now := newHealthStack().now
	ago := func(minutes int) time.Time { return now.Add(-time.Duration(minutes) * time.Minute) }
	failed := func(minutes int) gateway.FailedCall { return gateway.FailedCall{At: ago(minutes)} }
	for name, c := range map[string]struct {
		seen gateway.Seen
		want gateway.Condition
	}{
		"never called":              {gateway.Seen{}, gateway.ConditionUnseen},
		"a recent answer":           {gateway.Seen{LastAnswerAt: ago(30)}, gateway.ConditionAnswering},
		"an old answer":             {gateway.Seen{LastAnswerAt: ago(31)}, gateway.ConditionQuiet},
		"one failure":               {gateway.Seen{LastAnswerAt: ago(2), LastFailure: failed(1)}, gateway.ConditionFailing},
		"a failure days ago":        {gateway.Seen{LastFailure: failed(9000)}, gateway.ConditionFailing},
		"both at once":              {gateway.Seen{LastAnswerAt: ago(1), LastFailure: failed(1)}, gateway.ConditionFailing},
		"an answer after a failure": {gateway.Seen{LastAnswerAt: now, LastFailure: failed(60)}, gateway.ConditionUnsteady},
		"a failure that is over":    {gateway.Seen{LastAnswerAt: now, LastFailure: failed(61)}, gateway.ConditionAnswering},
		"answers, but a case waits": {gateway.Seen{LastAnswerAt: now, CaseWaits: true}, gateway.ConditionUnsteady},
		"only a case":               {gateway.Seen{CaseWaits: true}, gateway.ConditionFailing},
	} {
		require.Equal(t, c.want, c.seen.Condition(now), name)
	}
}
