package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/merchants"
	"hanbeon/tests/testkit"
)

// rollBackWrongSameAccount has the released code's own same_account withdrawn, by a look-up if the card has paid
// before, and otherwise by a take-back. The released code would fail the card if it still read the finding.
func rollBackWrongSameAccount(paidBefore bool) rollbackScenario {
	return func(t *testing.T, w *world, rollBack func() *releasedStack) {
		terms := object{"interval": "week"}
		if !paidBefore {
			terms["startsAt"] = w.Now().Add(week).Format(time.RFC3339)
		}
		m := w.redeployed(withBillingAccount).member(terms)
		claim := merchants.PairClaim("toss", secondAccount.hash(), firstAccount.hash())
		require.NoError(t, testkit.TablesOver(w.store).Put(t.Context(), engine.Item{Key: claim.Key, Value: struct {
			Target string `store:"target"`
		}{claim.Holder}}))
		if !paidBefore {
			w.takeBackSameAccount(object{"oldKeys": secondAccount.hash(), "newKeys": firstAccount.hash()}).is(http.StatusOK)
		}
		charges := w.sent(fakepg.OpCharge)
		w.tick(week)

		old := rollBack()
		old.advance(time.Hour)
		m.card.in(old.world).is("ACTIVE")
		require.Equal(t, charges, w.sent(fakepg.OpCharge))
	}
}

func rollBackProvenRotation(t *testing.T, w *world, rollBack func() *releasedStack) {
	t.Helper()
	m := w.redeployed(firstAccount.rotated(1).forPayments).member(object{"interval": "week"})
	(&sale{w, m.latest().Order}).refund("r1", 900).is(http.StatusOK)

	old := rollBack()
	old.advance(week)
	(&membership{old.world, m.id, m.card}).latest().ends("PAID", fee)
}
