package sales_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/finance/sales"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit"
)

// declined is the change of a card that was declined so many minutes after the epoch.
func declined(minutes int, code string) orders.SalesChange {
	at, group := testkit.Epoch.Add(time.Duration(minutes)*time.Minute), payment.AttemptGroup{Gateway: "first", Channel: payment.ChannelWindow, Method: payment.PayByCard}
	return orders.SalesChange{
		At: at, Count: &payment.AttemptCount{At: at, Group: group, Outcomes: payment.Outcomes{Failed: 1}},
		Reason: apperr.Reason{Code: code, Message: strings.Repeat("가", 200)}, AnsweredBy: "first",
	}
}

// counted counts an hour later, and returns the test mode's summary.
func counted(t *testing.T, c sales.Counter, clock *testkit.Clock) sales.Summary {
	t.Helper()
	clock.Advance(time.Hour)
	require.NoError(t, c.Count(t.Context()))
	summary, err := c.Recent(t.Context(), actor.Shop, false)
	require.NoError(t, err)
	return summary
}

func TestAttempts_AreKeptForSevenDaysInTheirOwnMode(t *testing.T) {
	t.Parallel()
	counter, clock, list := newCounter()
	live := declined(2, "LIVE")
	live.Count.Group.Livemode = true
	list.changes = append(list.changes, declined(0, "RARE"), declined(1, "COMMON"), declined(1, "COMMON"), live)
	clock.Advance(6 * 24 * time.Hour)
	attempts := counted(t, counter, clock).Attempts
	require.Equal(t, []sales.DayOutcomes{{Day: "2090-03-14", Group: list.changes[0].Count.Group, Outcomes: payment.Outcomes{Failed: 3}}}, attempts.Days)
	require.Len(t, attempts.Reasons, 2)
	require.Equal(t, "COMMON", attempts.Commonest(payment.ChannelWindow, 1)[0].Code)
	require.Empty(t, attempts.Commonest(payment.ChannelSavedCard, 1))

	clock.Advance(24 * time.Hour)
	summary := counted(t, counter, clock)
	require.Empty(t, summary.Attempts.Days)
	require.Empty(t, summary.Attempts.Reasons)
	require.WithinDuration(t, live.At, summary.LastAnswers["first"], 0, "the last answer is never dropped")
}

func TestAttempts_StartAfreshAfterTheLastRelease(t *testing.T) {
	t.Parallel()
	for name, lastRelease := range map[string]func(sales.Counter, *changeList) error{
		"ended an attempt": func(_ sales.Counter, list *changeList) error {
			list.changes = append(list.changes, orders.SalesChange{At: testkit.Epoch.Add(5 * time.Minute), Uncounted: true})
			return nil
		},
		"wrote the tally": func(c sales.Counter, _ *changeList) error {
			return c.Documents.Save(t.Context(), sales.Key, sales.Tally{Through: testkit.Epoch.Add(5 * time.Minute)})
		},
	} {
		counter, clock, list := newCounter()
		list.changes = append(list.changes, declined(0, "BEFORE"))
		require.NoError(t, lastRelease(counter, list))
		endedLate := declined(7, "BEGUN_BEFORE")
		endedLate.Count.At = testkit.Epoch
		list.changes = append(list.changes, declined(6, "AFTER"), endedLate)
		attempts := counted(t, counter, clock).Attempts
		require.WithinDuration(t, testkit.Epoch.Add(6*time.Minute), attempts.Since, 0, name)
		require.Equal(t, 1, attempts.Days[0].Outcomes.Failed, name)
	}
}

func TestAttempts_KeepTheCommonReasonAmongEndlessCodes(t *testing.T) {
	t.Parallel()
	counter, clock, list := newCounter()
	for i := range 300 {
		list.changes = append(list.changes, declined(0, "CODE_"+strconv.Itoa(i)), declined(0, "COMMON"))
	}
	attempts := counted(t, counter, clock).Attempts
	require.Len(t, attempts.Reasons, 200)
	commonest := attempts.Commonest(payment.ChannelWindow, 1)[0]
	require.Equal(t, 300, commonest.Total())
	require.LessOrEqual(t, len(commonest.Message), 200)
}
