package tests

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/examples/receiver"
)

// states returns the order's events as the guide's receiver reads them.
func (s *sale) states() (states []receiver.State) {
	s.t.Helper()
	type event struct{ Data receiver.State }
	for _, e := range decode[struct{ Events []event }](s.call(get, s.path("/events"), nil)).Events {
		states = append(states, e.Data)
	}
	return states
}

// everyDelivery calls try with each sequence of up to n deliveries in which every event comes at least once.
func everyDelivery(events, soFar []receiver.State, n int, try func([]receiver.State)) {
	if !slices.ContainsFunc(events, func(e receiver.State) bool { return !slices.Contains(soFar, e) }) {
		try(soFar)
	}
	for i := 0; len(soFar) < n && i < len(events); i++ {
		everyDelivery(events, append(soFar, events[i]), n, try)
	}
}

func TestReceiver_ShipsOnceWhateverTheOrderAndRepetition(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	partlyRefunded, refunded, depositedTwice, neverPaid := w.paid(), w.paid(), w.deposited(), w.waiting()
	partlyRefunded.refund("r1", 3000).is(http.StatusOK)
	partlyRefunded.refund("r2", 1000).is(http.StatusOK)
	refunded.refund("r1", price).is(http.StatusOK)
	w.succeedsAtGateway(w.gateway.ReverseDeposit(depositedTwice.key))
	depositedTwice.sync().is(http.StatusOK)
	w.succeedsAtGateway(w.gateway.Deposit(depositedTwice.key))
	depositedTwice.sync().is(http.StatusOK)
	w.call(post, neverPaid.path("/cancel"), nil).is(http.StatusOK)

	// An order that was paid and then refunded ships only if the shop heard of the payment first.
	for a, allowed := range map[*attempt][]int{partlyRefunded: {1}, depositedTwice: {1}, refunded: {0, 1}, neverPaid: {0}} {
		events, status, tried := a.states(), string(a.read().Status), 0
		require.Greater(t, len(events), 1)
		everyDelivery(events, nil, len(events)+3, func(deliveries []receiver.State) {
			row, shipments := receiver.Row{}, 0
			for _, state := range deliveries {
				if row.Apply(state) {
					shipments++
					require.True(t, row.Paid)
				}
			}
			require.Contains(t, allowed, shipments, deliveries)
			require.Equal(t, status, row.OrderStatus)
			tried++
		})
		require.Greater(t, tried, len(events))
	}
}
