package tests

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/telemetry"
)

// onTrial is a subscription whose card is first charged on 14 April.
var onTrial = object{"startsAt": "2090-04-14T09:00:00+09:00"}

func (w *world) hasNoCases() {
	w.t.Helper()
	require.Empty(w.t, decode[struct{ Cases []object }](w.call(get, "/cases", nil).is(http.StatusOK)).Cases)
}

// keyChanges returns the changes of keys that the API lists, and their statuses.
func (w *world) keyChanges() (changes []object, statuses []any) {
	w.t.Helper()
	changes = decode[struct{ Changes []object }](w.call(get, "/merchant-accounts", nil).is(http.StatusOK)).Changes
	for _, change := range changes {
		statuses = append(statuses, change["status"])
	}
	return changes, statuses
}

func (w *world) takeBackSameAccount(change object, overrides ...object) reply {
	w.t.Helper()
	body := object{"gateway": "toss", "oldKeys": change["oldKeys"], "newKeys": change["newKeys"], "operator": "on-call", "reason": "다른 계정"}
	return w.call(post, "/merchant-accounts/take-back", body.with(overrides...))
}

func TestKeys_ARotationNeedsNobodyAndIsProvenOnce(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	members := []*membership{w.member(), w.member(), w.member(), w.member(), w.member(onTrial)}
	rotated := w.redeployed(firstAccount.rotated(1).forPayments)
	rotated.tickAt("04-14 09:00")
	for _, m := range members {
		m.latest().ends("PAID", fee)
	}
	require.EqualValues(t, 9*fee, w.gateway.Entries("").Net())
	require.Equal(t, 1, w.sent(fakepg.OpLookUp))
	require.Zero(t, rotated.published(telemetry.CasesOpened))
}

func TestKeys_ARotationSettlesAnAttemptThatTheGatewayNeverSaw(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.paid()
	lost := w.neverApproved()
	rotated := w.redeployed(firstAccount.rotated(1).forPayments)
	rotated.pass(stuckAfter)
	lost.is("NET_CANCELED")
	require.Zero(t, rotated.published(telemetry.CasesOpened))
}

func TestKeys_ARecordIsServedByItsOwnAccount(t *testing.T) {
	t.Parallel()
	first, second := firstAccount, secondAccount
	apart := []option{second.forCards}
	for name, c := range map[string]struct {
		before, after []option
		// cardsAt is the simulated account that the cards are saved at.
		cardsAt string
	}{
		"billing keys are added":                   {after: apart},
		"billing keys are added, with a rotation":  {after: []option{first.rotated(1).forPayments, second.forCards}},
		"the two are swapped":                      {before: apart, after: []option{second.forPayments, first.forCards}, cardsAt: "billing"},
		"the two are swapped and rotated":          {before: apart, after: []option{second.rotated(1).forPayments, first.rotated(1).forCards}, cardsAt: "billing"},
		"billing keys of the same MID are removed": {before: []option{first.rotated(1).forCards}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := start(t, "toss", c.before...)
			m, spare, unconfirmed := w.member(), w.registered(), w.newCard()
			oldCharge, oneOff := m.latest(), w.paid()
			lostCharge := spare.bill()
			lostCharge.inject(fakepg.LostReply, fakepg.OpCharge)
			lostCharge.inject(fakepg.LostRequest, fakepg.OpLookUp)
			lostCharge.charge("first", spare).is(http.StatusGatewayTimeout)
			stuck := w.stuck()

			after := w.redeployed(c.after...)
			unconfirmed.in(after).confirm().is(http.StatusOK)
			if !strings.Contains(name, "rotat") { // nothing tells which rotated keys a card with no billing key was meant for
				require.Equal(t, c.cardsAt, unconfirmed.atGateway().Merchant)
			}
			after.pass(5 * time.Minute)
			lostCharge.ends("PAID", price)
			stuck.ends("OPEN", price, -price)
			(&sale{after, oldCharge.Order}).refund("r1", 900).is(http.StatusOK)
			oldCharge.ends("PARTIALLY_REFUNDED", fee, -900)

			w.succeedsAtGateway(w.gateway.ConsoleRefund(oneOff.key, 1000))
			after.notify(oneOff.webhooks()...)
			after.pass(time.Minute)
			oneOff.ends("PARTIALLY_REFUNDED", price, -1000)

			spare.in(after).delete().is(http.StatusOK)
			require.True(t, spare.atGateway().Deleted)
			after.tickAt("04-14 09:00")
			m.latest().ends("PAID", fee)
			require.Equal(t, c.cardsAt, w.gateway.Entries(m.read().OrderNo)[0].Merchant)
			require.Zero(t, after.published(telemetry.CasesOpened))
		})
	}
}

func TestKeys_TwoRotationsInARow(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	paid := w.paid()
	// The second keys make no payment. They only refund a payment of the first keys, and save a card.
	second := w.redeployed(firstAccount.rotated(1).forPayments)
	paid.in(second).refund("r1", 1000).is(http.StatusOK)
	m := second.member(onTrial)
	third := second.redeployed(firstAccount.rotated(2).forPayments, env("TOSS_API_URL", w.URL+"/sandbox/toss"))
	third.tickAt("04-14 09:00")
	m.latest().ends("PAID", fee)
	third.hasNoCases()
}

func TestKeys_ALookUpWithNoAnswerDecidesNothing(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m := w.member()
	rotated := w.redeployed(firstAccount.rotated(1).forPayments)
	w.injectFaultAlways(fakepg.LostRequest, fakepg.OpLookUp)
	rotated.tickAt("04-14 09:00")
	rotated.tick(15 * day)
	m.hasStatusAndCharges("ACTIVE", "03-14")
	m.card.is("ACTIVE")
	rotated.hasNoCases()
	_, statuses := rotated.keyChanges()
	require.Equal(t, []any{"unknown"}, statuses)

	w.gateway.Heal()
	rotated.tick(15 * time.Minute)
	m.hasStatusAndCharges("ACTIVE", "03-14", "04-29")
}

func TestKeys_ALookUpThatOnlyGetsErrorsOpensACaseAndFailsNoCard(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m := w.member()
	rotated := w.redeployed(firstAccount.rotated(1).forPayments)
	w.injectFaultAlways(fakepg.Fail, fakepg.OpLookUp)
	rotated.tickAt("04-14 09:00")
	rotated.tick(day)
	rotated.tick(15 * day)
	m.card.is("ACTIVE")

	rotated.resolveAt(m.card.path(""), 1, "same_account").is(http.StatusOK)
	rotated.tick(15 * time.Minute)
	m.hasStatusAndCharges("ACTIVE", "03-14", "04-30")
}

func TestKeys_SameAccountIsRefusedForAnotherAccount(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	members := []*membership{w.member(), w.member(), w.member(), w.member(), w.member()}
	wrong := w.redeployed(withOnlyAnotherAccount)
	wrong.tickAt("04-14 09:00")
	wrong.resolveAt(members[0].card.path(""), 1, "same_account").is(http.StatusBadRequest)
	wrong.tick(15 * time.Minute)
	wrong.tick(10 * day)

	w.tick(15 * time.Minute)
	for _, m := range members {
		m.card.emitted("card.registered")
		m.latest().ends("PAID", fee)
	}
	require.Equal(t, 10, w.sent(fakepg.OpCharge))
	w.hasNoCases()
}

func TestKeys_SameAccountIsRefusedOnAnOrderToo(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	stuck := w.stuck()
	wrong := w.redeployed(withOnlyAnotherAccount)
	wrong.pass(stuckAfter)
	// The case offers same_account, since the old keys' first payment comes only afterwards.
	w.paid()
	require.Contains(t, stuck.in(wrong).resolve("same_account").is(http.StatusBadRequest).Problem().Detail, "do not show payment")
	wrong.pass(5 * time.Minute)
	stuck.is("NET_CANCELING")
	stuck.hasOpenCases("merchant_changed")

	w.pass(5 * time.Minute)
	stuck.ends("OPEN", price, -price)
	w.hasNoCases()
}

func TestKeys_AWrongSameAccountKillsNoCardAndIsTakenBack(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	members := []*membership{w.member(onTrial), w.member(onTrial)}
	spare, lost := w.registered(), w.neverApproved()
	wrong := w.redeployed(withOnlyAnotherAccount)
	wrong.tickAt("04-14 09:00")
	wrong.resolveAt(members[0].card.path(""), 1, "same_account").is(http.StatusOK)
	for range 2 {
		wrong.tick(day)
	}
	require.Equal(t, 2, w.sent(fakepg.OpCharge), "each card is tried once")
	require.Equal(t, []string{"card_account"}, w.openCasesOf(members[0].card.CardID))
	lost.is("NET_CANCELED")
	spare.in(wrong).delete().is(http.StatusGatewayTimeout)

	changes, statuses := wrong.keyChanges()
	require.Equal(t, []any{"declared"}, statuses)
	for field, bad := range map[string]any{"gateway": "other", "oldKeys": faketoss.SecretKey, "newKeys": changes[0]["oldKeys"], "operator": "", "reason": " "} {
		require.Contains(t, wrong.takeBackSameAccount(changes[0], object{field: bad}).is(http.StatusBadRequest).Problem().Detail, field)
	}
	wrong.takeBackSameAccount(changes[0], object{"oldKeys": "0123456789ab"}).is(http.StatusNotFound)
	require.False(t, wrong.takeBackSameAccount(changes[0]).is(http.StatusOK).Replayed())
	require.True(t, wrong.takeBackSameAccount(changes[0]).is(http.StatusOK).Replayed())
	wrong.resolveAt(members[0].card.path(""), 1, "same_account").is(http.StatusOK) // a repeat must not declare it again
	_, statuses = wrong.keyChanges()
	require.Equal(t, []any{"unproven"}, statuses)
	wrong.staff(actor.Finance).get("/log").says("API key on-call", "같은 계정 확인 철회", "다른 계정")

	w.tick(6 * time.Hour)
	for _, m := range members {
		m.card.emitted("card.registered")
		m.latest().ends("PAID", fee)
	}
	require.True(t, spare.atGateway().Deleted)
	w.hasNoCases()
}

func TestKeys_APaidChargeTurnsSameAccountIntoProof(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m, stolen := w.member(onTrial), w.registered()
	stolen.declines(stoppedCard)
	rotated := w.redeployed(firstAccount.rotated(1).forPayments)
	stolen.in(rotated).bill().charge("first", stolen).is(http.StatusGone, "needs_review")
	rotated.resolveAt(stolen.path(""), 1, "same_account").is(http.StatusOK)
	stolen.in(rotated).bill().charge("first", stolen).is(http.StatusPaymentRequired)
	stolen.is("ACTIVE")

	rotated.tickAt("04-14 09:00")
	m.hasStatusAndCharges("ACTIVE", "04-14")
	changes, statuses := rotated.keyChanges()
	require.Equal(t, []any{"proven"}, statuses)
	rotated.takeBackSameAccount(changes[0]).is(http.StatusBadRequest)
	stolen.in(rotated).bill().charge("first", stolen).is(http.StatusPaymentRequired)
	stolen.is("FAILED")
}

func TestKeys_CasesCloseByThemselvesOnceThereIsProof(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	card, lost := w.registered(), w.neverApproved()
	rotated := w.redeployed(firstAccount.rotated(1).forPayments)
	card.in(rotated).bill().charge("first", card).is(http.StatusGone, "needs_review")
	rotated.pass(stuckAfter)
	lost.hasOpenCases("merchant_changed")

	// A function that still has the old keys in its cache takes the first payment.
	w.paid()
	rotated.tick(15 * time.Minute)
	lost.is("NET_CANCELED")
	rotated.hasNoCases()
}

// accountGone returns a member whose card has just failed, 14 days after its billing keys were removed.
func accountGone(t *testing.T) (m *membership, without *world) {
	t.Helper()
	w := start(t, "toss", withBillingAccount)
	m, without = w.member(), w.redeployed()
	without.tickAt("04-14 09:00")
	without.tickAt("04-28 08:59")
	m.card.is("ACTIVE")
	without.tickAt("04-28 09:00")
	without.tickAt("04-28 09:15")
	m.card.emitted("card.registered", "card.failed")
	m.hasStatusAndCharges("PAST_DUE", "03-14")
	require.Equal(t, "MERCHANT_ACCOUNT_GONE", m.read().GatewayCode)
	require.Equal(t, "05-05 09:15", inKorea(m.read().EndsAt))
	without.hasNoCases()
	return m, without
}

func TestKeys_ACardWhoseAccountIsGoneFails(t *testing.T) {
	t.Parallel()
	t.Run("and a new card pays", func(t *testing.T) {
		t.Parallel()
		m, without := accountGone(t)
		(&membership{without, m.id, nil}).change("/card", object{"cardId": without.registered().CardID}).is(http.StatusOK)
		m.hasStatusAndCharges("ACTIVE", "03-14", "04-28")
	})
	t.Run("and the subscription ends with no new card", func(t *testing.T) {
		t.Parallel()
		m, without := accountGone(t)
		without.tickAt("05-05 09:15")
		m.hasStatusAndCharges("ENDED payment_failed", "03-14")
	})
	t.Run("and is restored if its keys come back", func(t *testing.T) {
		t.Parallel()
		m, _ := accountGone(t)
		m.tickAt("05-01 09:00")
		m.card.emitted("card.registered", "card.failed", "card.restored")
		m.hasStatusAndCharges("ACTIVE", "03-14", "05-01")
	})
}

func TestKeys_ABillingKeyIsNotReportedDeletedUnderAnotherAccount(t *testing.T) {
	t.Parallel()
	w := start(t, "toss", withBillingAccount)
	waits, givenUp := w.member().card, w.registered()
	without := w.redeployed()
	for _, c := range []*savedCard{waits, givenUp} {
		c.in(without).delete().is(http.StatusGatewayTimeout)
	}
	without.tick(8 * day)
	waits.in(without).delete().is(http.StatusGatewayTimeout)
	require.Equal(t, []string{"key_not_deleted"}, w.openCasesOf(waits.CardID))
	without.staff(actor.Support).post(givenUp.path("/cases/1"), "finding", "noted", "reason", "계정 해지").followed().says("계정 해지")
	givenUp.in(without).delete().is(http.StatusOK)

	w.tick(6 * time.Hour)
	require.True(t, waits.atGateway().Deleted)
	waits.delete().is(http.StatusOK)
	w.hasNoCases()
}
