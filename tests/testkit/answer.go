package testkit

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway/toss"
	"hanbeon/shared/payments/payment"
)

// NumberIn returns the number in a decoded JSON value, which may be a JSON number or a string.
func NumberIn(t *testing.T, value any) float64 {
	t.Helper()
	number, err := strconv.ParseFloat(strings.TrimSpace(fmt.Sprint(value)), 64)
	require.NoError(t, err)
	return number
}

// These describe the attempt that [AfterAnswer] applies a gateway's answer to. Amount is also the amount of
// the orders that [InMemory.Authenticated] creates.
const (
	PGOrderID  = "SHOP-900314090000-0001_1"
	PaymentKey = "key1"
	Amount     = 15_000
)

// AfterAnswer starts an attempt on a new order, applies the gateway's answer to the attempt twice, as two
// look-ups would, and returns the order.
func AfterAnswer(t *testing.T, answer payment.Answer) *payment.Order {
	t.Helper()
	at := clock.Moment{Timing: clock.DefaultTiming(), Now: Epoch}
	order := payment.NewOrder(payment.Terms{Amount: Amount, Lifetime: payment.DefaultLifetime, DepositWithin: time.Hour}, payment.NewOrderNo("SHOP", Epoch, 1), "", Epoch)
	require.NoError(t, order.Prepare(toss.Name, false, "", at))
	require.NoError(t, order.Start(PGOrderID, PaymentKey, payment.Keys{}, at))
	for range 2 {
		order = order.ExpectedAfter(PGOrderID, payment.Observation{Answer: answer, AskedAt: Epoch, LookUp: true}, at)
	}
	return order
}
