package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/web/wire"
)

// Reconcile settles the first payment here, so its role must be able to record that the import has paid.
func TestImportedKey_APaymentThatReconcileFindsProvesTheImport(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss", withBillingAccount)
	keysOf := func(name string) object {
		return object{"billingKey": fakepg.BillingKeyPrefix + "/old+" + name + "=", "customerKey": "옛 고객 " + name}
	}
	var seeded struct{ Added int }
	_, err := client.Client{URL: w.URL}.Do(t.Context(), post, "/sandbox/toss/cards/seed", object{"keys": []object{keysOf("a"), keysOf("b"), keysOf("a")}}, &seeded)
	require.NoError(t, err)
	require.Equal(t, 2, seeded.Added)
	importMember := func(name string, keys object, paidThrough string) *membership {
		card := &savedCard{world: w, Card: decode[wire.Card](w.call(post, "/cards/import", keys.with(object{"reference": name, "customerId": name})).is(http.StatusCreated))}
		return card.subscribe(object{"paidThrough": paidThrough})
	}
	right := importMember("a", keysOf("a"), "2090-03-16")
	wrong := importMember("b", keysOf("b").with(object{"customerKey": "b"}), "2090-03-15")

	w.tickAt("03-16 10:00")
	wrong.hasStatusAndCharges("ACTIVE")
	require.Equal(t, []string{"import_key_refused"}, w.openCasesOf(wrong.card.CardID))
	wrong.emitted("updated", "upcoming")
	wrong.card.emitted()
	w.staff(actor.Support).get("/cards/" + wrong.card.CardID + "/delete").says("가져온 뒤 아직 결제된 적이 없는")

	w.jumpTo("03-17 10:00")
	w.addFault(fakepg.Fault{Kind: fakepg.LostReply, Op: fakepg.OpCharge, Times: 2})
	w.injectFaultAlways(fakepg.LostRequest, fakepg.OpLookUp)
	w.tick(0)
	require.NotEmpty(t, right.read().OpenCharge)
	w.gateway.Heal()
	w.pass(31 * time.Minute)
	right.hasStatusAndCharges("ACTIVE", "03-17")

	w.tick(6 * time.Hour)
	wrong.hasStatusAndCharges("PAST_DUE", "03-17")
	require.Empty(t, w.openCasesOf(wrong.card.CardID))
}
