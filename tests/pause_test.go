package tests

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/web/wire"
)

func TestPause_ChargesNothingUntilItsDateOrAResume(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m := w.member()
	planned := decode[wire.Subscription](m.change("/pause", object{"until": "2090-06-01"}).is(http.StatusOK))
	require.Equal(t, []string{"04-14 09:00", "06-01 10:00"}, []string{inKorea(planned.PausesAt), inKorea(planned.ResumesAt)})
	w.tickAt("05-14 09:00")
	m.hasStatusAndCharges("PAUSED", "03-14")
	require.False(t, m.read().Entitled)
	require.Len(t, decode[wire.Subscriptions](w.call(get, "/subscriptions?status=paused", nil)).Subscriptions, 1)

	w.tickAt("06-01 10:00")
	m.hasStatusAndCharges("ACTIVE", "03-14", "06-01")
	m.change("/pause", nil).is(http.StatusOK)
	w.tickAt("08-20 15:00")
	m.change("/resume", nil).is(http.StatusOK)
	m.hasStatusAndCharges("ACTIVE", "03-14", "06-01", "08-20")
	require.Equal(t, "09-20 15:00", inKorea(m.read().NextChargeAt))
}

func TestExtend_GivesFreeTimeAfterAnImport(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m := w.member(object{"paidThrough": "2090-03-30", "billingDay": 31})
	require.Equal(t, "03-31 10:00", inKorea(m.read().NextChargeAt), "a bare date is the last paid day")
	m.hasStatusAndCharges("ACTIVE")
	w.tickAt("03-31 10:00")
	w.tickAt("04-30 10:00")

	m.change("/extend", nil).is(http.StatusBadRequest, "invalid_request")
	m.change("/extend", object{"to": "2090-06-10"}).is(http.StatusOK)
	w.tickAt("06-10 09:59")
	require.True(t, m.read().Entitled)
	w.tickAt("06-10 10:00")
	m.hasStatusAndCharges("ACTIVE", "03-31", "04-30", "06-10")
}

func TestTrial_WhoseNoticeIsNotDeliveredHasACaseBeforeItsCharge(t *testing.T) {
	t.Parallel()
	var down atomic.Bool
	shopURL := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	w := start(t, "toss", env("EVENTS_URL", shopURL))
	m := w.member(object{"startsAt": "2090-03-24 09:00"})
	down.Store(true)
	w.tickAt("03-17 09:00")
	w.tickAt("03-17 15:01")
	require.Equal(t, []string{"notice_undelivered"}, w.openCasesOf(m.id))

	down.Store(false)
	w.tickAt("03-17 17:00")
	w.tickAt("03-17 17:01")
	require.Empty(t, w.openCasesOf(m.id))
}
