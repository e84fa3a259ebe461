package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

func TestListFailures_SaysIfMoneyWasTaken(t *testing.T) {
	t.Parallel()
	for want, attempt := range map[string]wire.Attempt{
		"no":                   {Status: payment.AttemptFailed},
		"maybe":                {Status: payment.AttemptAbandoned.Public()},
		"yes, 9,000 to return": {Status: payment.AttemptAbandoned.Public(), Reversal: &wire.Reversal{Amount: 9000, Owed: 9000}},
		"yes, returned":        {Status: payment.AttemptNetCanceled, Reversal: &wire.Reversal{Amount: 9000}},
	} {
		attempt.Gateway, attempt.FailedAt, attempt.FailureReason = "toss", time.Unix(1, 0), &wire.FailureReason{Code: "NO_ANSWER"}
		var out strings.Builder
		listCmd{}.printFailures(&out, []wire.Order{{Status: payment.OrderOpen, Attempts: []wire.Attempt{attempt}}}, engine.Span{})
		require.Regexp(t, "OPEN +"+want+" +toss", out.String())
	}
}
