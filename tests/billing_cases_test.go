package tests

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit"
)

func TestCardCase_IsResolvedOnceAndOpensAgainForAnotherOrder(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	card := w.registered()
	rotated, path := w.redeployed(withClientKey("test_ck_rotated")), "/cards/"+card.CardID
	charge := func(s *sale) reply {
		return rotated.call(post, s.path("/charge"), object{"chargeId": "c1", "cardId": card.CardID})
	}
	first, second := w.order(object{"customerId": customerID}), w.order(object{"customerId": customerID})
	charge(first).is(http.StatusGone)

	rotated.resolveAt(path, 1, "paid_by_hand").is(http.StatusBadRequest)
	rotated.resolveAt(path, 2, "noted").is(http.StatusNotFound)
	for range 2 {
		resolved := decode[wire.Card](rotated.resolveAt(path, 1, "noted").is(http.StatusOK))
		require.Equal(t, "on-call", resolved.Cases[0].Resolution.Operator)
	}
	rotated.resolveAt(path, 1, "same_account").is(http.StatusUnprocessableEntity)
	charge(first).is(http.StatusGone)
	require.Empty(t, w.openCasesOf(card.CardID))

	charge(second).is(http.StatusGone)
	require.Zero(t, w.sent(fakepg.OpCharge))
	support := rotated.staff(actor.Support)
	support.get("/").says(customerID)
	support.get("/cases").says("다른 키로 등록된 카드", customerID)
	support.post(path+"/cases/2", "finding", "same_account", "reason", "키 재발급").followed().says("키 재발급")
	charge(second).is(http.StatusOK)
	require.Equal(t, 1, w.sent(fakepg.OpCharge))
}

func TestCardCase_ClosesWhenTheCardIsDeleted(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m := w.member()
	w.redeployed(withOnlyAnotherAccount).tickAt("04-14 09:00")
	require.Equal(t, []string{"card_account"}, w.openCasesOf(m.card.CardID))
	w.staff(actor.Viewer).get(m.path("")).says("확인 필요:")
	w.call(post, "/cards/"+m.card.CardID+"/delete", nil).is(http.StatusOK)
	require.Empty(t, w.openCasesOf(m.card.CardID))
}

func TestSubscriptionCase_AnUndeliveredEventIsRetriedUntilTheShopTakesIt(t *testing.T) {
	t.Parallel()
	var accepting atomic.Bool
	receiverURL := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if !accepting.Load() {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	w := start(t, "toss", env("EVENTS_URL", receiverURL))
	m := w.member()
	w.tickAt("03-17 08:00")
	require.Empty(t, w.openCasesOf(m.id))
	w.tickAt("03-17 12:00")
	require.Equal(t, []string{"undelivered_event"}, w.openCasesOf(m.id))
	require.Equal(t, []string{"undelivered_event"}, w.openCasesOf(m.card.CardID))
	w.staff(actor.Viewer).get(m.path("/cases/1")).says("계속 다시 보내며")

	w.resolveAt(m.path(""), 1, "noted").is(http.StatusOK)
	w.tickAt("03-17 14:00")
	require.Empty(t, w.openCasesOf(m.id))

	accepting.Store(true)
	w.tickAt("03-17 16:00")
	require.Empty(t, w.openCasesOf(m.card.CardID))
	stored, err := testkit.TablesOver(w.store).Subscriptions.Get(t.Context(), m.id)
	require.NoError(t, err)
	require.Empty(t, stored.Outbox, "resolving the case must not stop the retries")
}
