package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit/short"
)

// releasedCommit is the release that a failed update rolls back to.
const releasedCommit = "ea9ce18"

// timeToSettle is long enough for the locks of a dead function to expire and for reconcile to take over.
const timeToSettle = 10 * time.Minute

// rollbackScenario starts some work with today's code in w, calls rollBack, and checks that the released
// code finishes the work. To add a scenario, write one such function and list it in TestRollback.
type rollbackScenario func(t *testing.T, w *world, rollBack func() *releasedStack)

// CloudFormation rolls a failed update back, and runs old and new functions side by side during a good one.
// So the released code must settle, read and list whatever today's code starts, unless that uses a new feature.
func TestRollback(t *testing.T) {
	short.SkipOutsideCI(t, "runs the released code")
	t.Parallel()
	binary := buildReleased(t)
	both, tossOnly := []string{"toss", "nicepay"}, []string{"toss"}
	for _, c := range []struct {
		name     string
		gateways []string
		run      rollbackScenario
	}{
		{"a confirm that died after its approval is net-canceled", both, rollBackDeadConfirm},
		{"a refund whose reply was lost is settled once", both, rollBackLostRefund},
		{"a paid order is replayed and refunded", both, rollBackPaidOrder},
		{"a deposit of another sum keeps its case until it is returned", both, rollBackUnderpaidAccount},
		{"a renewal that died in mid-charge is settled once, and the next is charged", tossOnly, rollBackDeadRenewal},
		{"a card with a card_account case is charged, and hides no other case", tossOnly, rollBackCardCase},
		{"a refund that was taken back is made again, and stays so after rolling forward", tossOnly, rollBackTakenBackRefund},
		{"a return that an operator vouched for gets a case, and is corrected after rolling forward", tossOnly, rollBackVouchedReturn},
		{"rolling forward shows what was shown before", both, rollForwardUnchanged},
		{"rolling forward offers no transfer while a cancel may be in flight", tossOnly, rollForwardCancelInFlight},
		{"rolling forward offers no transfer while a deposit can be undone", tossOnly, rollForwardUndoableDeposit},
		{"rolling forward replays an order that lost its buyer, and lists the release's refunds and failures", tossOnly, rollForwardLists},
		{"both releases take turns at one payment and its refunds", both, alternateOverPayment},
		{"both releases take turns at one subscription", tossOnly, alternateOverSubscription},
		{"an accountant and a member with a limit gain no rights, and a request is not paid twice", tossOnly, rollBackStaff},
		{"records of a newer format fail alone, under an alarm", tossOnly, rollBackNewerFormat},
		{"orders with an attempt there fail alone, and are settled after rolling forward", []string{"kakaopay"}, rollBackKakaoPay},
		{"an order with methods and a wallet's split is settled, replayed and refunded", both, rollBackWalletPayment},
		{"our cash receipt and an escrow fail alone, and the gateway's receipt does not", both, rollBackReceiptsAndEscrow},
		{"subscriptions that use no new feature are renewed", tossOnly, rollBackPlainMembers},
		{"subscriptions that use a new feature, and a credited order, fail alone and go on after rolling forward", tossOnly, rollBackNewFeatures},
		{"a same_account that was disproved fails no card", tossOnly, rollBackWrongSameAccount(true)},
		{"a same_account that was taken back fails no card", tossOnly, rollBackWrongSameAccount(false)},
		{"a rotation that was proven stops no renewal", tossOnly, rollBackProvenRotation},
		{"today's roles allow its payments, deposits and refunds", both, releasedTakesPayments},
		{"today's roles allow its cards and renewals, and deny only a webhook's read of a card", tossOnly, releasedBillsCards},
	} {
		for _, gateway := range c.gateways {
			t.Run(c.name+" at "+gateway, func(t *testing.T) {
				t.Parallel()
				w := startNearRealTime(t, gateway)
				c.run(t, w, func() *releasedStack { return startReleased(w, binary) })
			})
		}
	}
	t.Run("events of new types are delivered", func(t *testing.T) {
		t.Parallel()
		rollBackUndeliveredEvents(t, binary)
	})
	t.Run("subscriptions that it stored carry on to the same dates and amounts after the upgrade", func(t *testing.T) {
		t.Parallel()
		upgradeStoredMembers(t, binary)
	})
}

func rollBackDeadConfirm(_ *testing.T, w *world, rollBack func() *releasedStack) {
	a := w.stuck()
	a.ends("PROCESSING", price)

	old := rollBack()
	a = a.in(old.world)
	old.lists(a.sale, "PROCESSING")
	old.advance(timeToSettle)
	a.ends("OPEN", price, -price)
	a.is("NET_CANCELED")
	old.lists(a.sale, "OPEN")
}

func rollBackLostRefund(t *testing.T, w *world, rollBack func() *releasedStack) {
	a := w.paid()
	a.inject(fakepg.LostReply, fakepg.OpCancel)
	a.injectAlways(fakepg.LostRequest, fakepg.OpLookUp) // or today's code would settle the refund at once
	a.refund("r1", 4000).is(http.StatusGatewayTimeout, "outcome_unknown")
	a.ends("PAID", price, -4000)
	w.gateway.Heal()

	old := rollBack()
	a = a.in(old.world)
	old.lists(a.sale, "PROCESSING") // this filter also finds an order whose refund is unsettled
	old.advance(timeToSettle)
	a.ends("PARTIALLY_REFUNDED", price, -4000)
	require.True(t, a.refund("r1", 4000).is(http.StatusOK).Replayed())
	a.ends("PARTIALLY_REFUNDED", price, -4000)
	require.EqualValues(t, 4000, a.read().Refunded)
	old.lists(a.sale, "PARTIALLY_REFUNDED")
}

func rollBackPaidOrder(t *testing.T, w *world, rollBack func() *releasedStack) {
	a := w.order().authenticate()
	answer := a.confirm().is(http.StatusOK)

	old := rollBack()
	a = a.in(old.world)
	require.JSONEq(t, string(answer.Body), string(a.confirm().is(http.StatusOK).Body), "the replayed answer")
	old.advance(timeToSettle)
	a.ends("PAID", price)
	a.emitted("payment.completed")
	old.lists(a.sale, "PAID")
	a.refund("r1", price).is(http.StatusOK)
	a.ends("REFUNDED", price, -price)
}

func rollBackDeadRenewal(t *testing.T, w *world, rollBack func() *releasedStack) {
	m := w.member(object{"interval": "week"})
	w.pass(week)
	w.injectFault(fakepg.Crash, fakepg.OpCharge)
	require.Error(t, w.Bill(), "the billing function must die")
	m.latest().ends("PROCESSING", fee)

	old := rollBack()
	m = &membership{old.world, m.id, m.card}
	old.advance(timeToSettle)
	m.latest().ends("PAID", fee)
	old.hasCharged(m, 2)
	old.advance(week)
	old.hasCharged(m, 3)
	old.lists(m.latest(), "PAID")
}

func rollBackCardCase(t *testing.T, w *world, rollBack func() *releasedStack) {
	m := w.member(object{"interval": "week"})
	w.redeployed(withOnlyAnotherAccount).tick(week)
	overdue := w.stuck()
	overdue.silenceUntilOverdue()
	require.Equal(t, []string{"card_account"}, w.openCasesOf(m.card.CardID))

	// The released code has the card's own keys again. It knows no cases of cards, and must still list the order's.
	old := rollBack()
	m = &membership{old.world, m.id, m.card}
	require.Equal(t, []string{"overdue"}, old.openCasesOf(overdue.OrderNo))
	cards := decode[wire.Cards](old.call(get, "/cards?customerId="+customerID, nil).is(http.StatusOK)).Cards
	require.Len(t, cards, 1)
	require.EqualValues(t, "ACTIVE", cards[0].Status)

	w.gateway.Heal()
	old.advance(day)
	overdue.in(old.world).ends("EXPIRED", price, -price)
	old.hasCharged(m, 2)
}
