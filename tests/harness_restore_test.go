package tests

import (
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/stretchr/testify/require"

	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit/fakeaws"
)

// restoreFrom moves w to a new stack that has adopted a copy of the backup, with no other setting changed. The
// world is changed in place, so that every sale and membership of the test follows it.
func (w *world) restoreFrom(items backup, options ...option) {
	w.t.Helper()
	w.Wait()
	w.clock.Advance(time.Minute)
	copied := fakeaws.NewStore(w.t)
	for _, item := range items {
		_, err := fakeaws.Client().PutItem(w.t.Context(), &dynamodb.PutItemInput{TableName: &copied.Attempts, Item: item})
		require.NoError(w.t, err)
	}
	old := *w
	*w = *old.redeployed(append([]option{
		env("ATTEMPTS_TABLE", copied.Attempts), env("TABLE_IS_ADOPTED", "true"),
		env("TOSS_API_URL", old.Settings.Gateways["toss"].URL), env("NICEPAY_API_URL", old.Settings.Gateways["nicepay"].URL),
		env("KAKAOPAY_API_URL", old.Settings.Gateways["kakaopay"].URL),
	}, options...)...)
	w.store = copied
	w.clock.Advance(time.Second)
}

func (w *world) checkRestore(decisions ...object) wire.Restore {
	w.t.Helper()
	defer w.Wait()
	return decode[wire.Restore](w.call(post, "/restore/check", object{}.with(decisions...)).is(http.StatusOK))
}

func (w *world) tryToFinishRestore(changes ...object) reply {
	w.t.Helper()
	return w.call(post, "/restore/finish", object{"operator": "ops", "reentered": true}.with(changes...))
}

// finishRestore waits for the lost interval to end, with the schedules running, and lifts the hold.
func (w *world) finishRestore() {
	w.t.Helper()
	w.tickInSteps(watchFor, watchFor/2)
	require.Empty(w.t, w.checkRestore().Blocker)
	w.tryToFinishRestore().is(http.StatusOK)
}

func (r reply) isHeld() {
	r.t.Helper()
	r.is(http.StatusServiceUnavailable, "unavailable")
	require.Contains(r.t, r.Problem().Detail, "hanbeon restore")
}
