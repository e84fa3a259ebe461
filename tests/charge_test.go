package tests

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support"
)

// chargeLease is how long the sender of a charge holds the order.
const chargeLease = payment.ChargeTimeout + lockLease

func TestCharge_MovesMoneyOnceAndIsAnOrdinaryPayment(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	c := w.registered()
	s := w.order(object{"customerId": customerID, "taxFreeAmount": 3000})
	for _, r := range together(8, func(int) reply { return s.charge("first", c) }) {
		require.True(t, r.Status == http.StatusOK || !r.Final(), "%s", r.Body)
	}
	require.True(t, s.charge("first", c).is(http.StatusOK).Replayed())
	s.charge("first", w.registered()).is(http.StatusUnprocessableEntity, "idempotency_mismatch")
	s.charge("second", c).is(http.StatusGone, "order_paid")
	require.Equal(t, 1, w.sent(fakepg.OpCharge))

	paid := w.gateway.Entries(s.OrderNo)[0]
	require.EqualValues(t, 3000, paid.TaxFree)
	require.Equal(t, []string{s.OrderNo}, w.list("paymentKey="+paid.Key))
	s.refund("r1", 5000, object{"taxFreeAmount": 0}).is(http.StatusOK)
	s.ends("PARTIALLY_REFUNDED", price, -5000)
	s.emitted("payment.completed", "refund.completed")
}

func TestCharge_ThatRacesAConfirmAChargeOrACancelLeavesOnePayment(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c := w.registered()

	s := c.bill()
	buyer, slow := s.authenticate(), s.inject(fakepg.Late, fakepg.OpCharge)
	charged := inBackground(func() reply { return s.charge("first", c) })
	<-slow.Struck
	for _, rival := range []reply{buyer.confirm(), s.charge("second", c), w.call(post, s.path("/cancel"), nil)} {
		rival.is(http.StatusConflict, "in_progress")
	}
	slow.Release()
	charged().is(http.StatusOK)
	buyer.confirm().is(http.StatusGone, "order_paid")
	s.ends("PAID", price)

	// Here the charge has passed its checks when the rival gets in.
	for status, rival := range map[string]func(s *sale){
		"PAID":     func(s *sale) { s.authenticate().confirm().is(http.StatusOK) },
		"CANCELED": func(s *sale) { w.call(post, s.path("/cancel"), nil).is(http.StatusOK) },
		"OPEN":     func(*sale) { c.delete().is(http.StatusOK) },
	} {
		s, c := c.bill(), c
		arrival, release := w.aws.hold(writing("IN_PROGRESS"))
		charged = inBackground(func() reply { return s.charge("first", c) })
		arrival()
		rival(s)
		release()
		charged().is(http.StatusGone)
		require.Equal(t, status, string(s.read().Status))
		require.Zero(t, s.calls(fakepg.OpCharge), status)
		*c = *w.registered()
	}
}

// underEachBillingQuirk runs a test with no quirk. Unless -short is set, it also runs the test under each of Toss's
// billing quirks.
func underEachBillingQuirk(t *testing.T, test func(t *testing.T, w *world)) {
	t.Helper()
	var quirkSets [][]fakepg.Quirk
	if !testing.Short() {
		quirkSets = slices.Collect(slices.Chunk(faketoss.Protocol{}.Quirks().Billing, 1))
	}
	underQuirks(t, "toss", quirkSets, test, withWebhooks, withBillingAccount)
}

func TestCharge_ThatLandedIsKeptWhateverBecameOfItsReply(t *testing.T) {
	underEachBillingQuirk(t, func(t *testing.T, w *world) {
		c := w.registered()
		for _, kind := range []fakepg.FaultKind{fakepg.LostReply, fakepg.FailAfter, fakepg.Garbage, fakepg.Crash} {
			s := c.bill()
			fault := s.inject(kind, fakepg.OpCharge)
			s.charge("first", c)
			<-fault.Struck
			w.pass(chargeLease)
			s.ends("PAID", price)
			require.Equal(t, 1, s.calls(fakepg.OpCharge), kind)
		}
		c.delete().is(http.StatusOK)
	})
}

func TestCharge_ThatNeverArrivedIsResentForFiveMinutesAndFailsAfterThirty(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c := w.registered()
	early, late := c.bill(), c.bill()
	for _, s := range []*sale{early, late} {
		s.inject(fakepg.LostRequest, fakepg.OpCharge)
		s.charge("first", c).is(http.StatusGatewayTimeout, "outcome_unknown")
	}
	w.pass(4 * time.Minute)
	early.charge("first", c).is(http.StatusOK)
	early.ends("PAID", price)

	w.pass(time.Minute)
	late.charge("first", c).is(http.StatusGatewayTimeout)
	w.passInSteps(24*time.Minute, time.Minute)
	late.charge("second", c).is(http.StatusConflict)
	w.pass(time.Minute)
	late.charge("first", c).is(http.StatusPaymentRequired)
	late.hasOpenCases()
	require.Empty(t, w.gateway.Entries(late.OrderNo))
}

func TestCharge_ThatLandsAfterItHasFailedIsReturned(t *testing.T) {
	underEachBillingQuirk(t, func(_ *testing.T, w *world) {
		c := w.registered()
		s := w.order(object{"customerId": customerID, "expiresInSeconds": 86400})
		slow := s.inject(fakepg.Late, fakepg.OpCharge)
		charged := inBackground(func() reply { return s.charge("first", c) })
		<-slow.Struck
		w.clock.Advance(payment.ChargeTimeout)
		charged().is(http.StatusGatewayTimeout)
		w.passInSteps(35*time.Minute, 5*time.Minute)
		s.charge("second", c).is(http.StatusOK)
		slow.Release()
		w.passInSteps(watchFor, 10*time.Minute)
		s.ends("PAID", price, price, -price)
	})
}

func TestCharge_AResendsRefusalSaysNothingOfTheFirstSend(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.gateway.SetQuirks(faketoss.ForgetsCharges)
	c := w.registered()
	s := c.bill()
	slow := s.inject(fakepg.Late, fakepg.OpCharge)
	charged := inBackground(func() reply { return s.charge("first", c) })
	<-slow.Struck
	w.clock.Advance(payment.ChargeTimeout)
	charged().is(http.StatusGatewayTimeout)
	s.inject(fakepg.Decline, fakepg.OpCharge)
	s.charge("first", c).is(http.StatusGatewayTimeout)
	require.Equal(t, 2, s.calls(fakepg.OpCharge))
	slow.Release()
	s.charge("first", c).is(http.StatusOK)
	s.ends("PAID", price)
}

func TestCharge_IsNotResentAfterItsCardsDeletion(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	c := w.registered()
	s := c.bill()
	s.inject(fakepg.LostRequest, fakepg.OpCharge)
	s.charge("first", c).is(http.StatusGatewayTimeout)
	c.delete().is(http.StatusConflict, "in_progress")
	s.charge("first", c).is(http.StatusGatewayTimeout)
	w.tickInSteps(40*time.Minute, 10*time.Minute)
	s.ends("EXPIRED")
	require.True(t, c.atGateway().Deleted)
}

func TestBillingAccount_ServesRefundsTheAuditAndTheStatement(t *testing.T) {
	underEachBillingQuirk(t, func(t *testing.T, w *world) {
		m := w.member()
		w.paid()
		period := m.latest()
		period.refund("r1", 900).is(http.StatusOK)
		w.succeedsAtGateway(w.gateway.ConsoleRefund(period.Attempts[0].PaymentKey, 1000))
		w.pass(time.Minute)
		period.recorded("charge 9900", "refund -900", "refund -1000")
		require.Equal(t, !w.gateway.Has(faketoss.OneMerchant), w.gateway.Entries(period.OrderNo)[0].Merchant == "billing")

		report, summary := w.audit(today)
		require.Equal(t, audit.Clean, report.Status)
		require.Equal(t, 4, summary.Matched)
		w.runDailyJobOn("04-10")
		month := w.statement("2090-03")
		require.Len(t, entriesOf(t, month), 4)
		for _, entry := range entriesOf(t, month) {
			require.NotEmpty(t, entry["fee"], "%v", entry)
		}
	})
}

func TestBillingAccount_IsCheckedByTheDoctor(t *testing.T) {
	t.Parallel()
	health := func(w *world) support.Health { return w.doctorsCheck("billing").Health }
	require.Equal(t, support.Skipped, health(start(t, "toss")))
	require.Equal(t, support.Healthy, health(start(t, "toss", withBillingAccount)))
	require.Equal(t, support.Failing, health(start(t, "toss", withBillingAccount, env("TOSS_BILLING_SECRET_KEY", "test_sk_wrong"))))
}

func TestBillingAccount_ACardIsNeitherChargedNorJudgedDeadUnderOtherKeys(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m := w.member()
	other := w.redeployed(withOnlyAnotherAccount)
	other.tickAt("04-14 09:00")
	other.tickInSteps(10*day, day)
	m.hasStatusAndCharges("ACTIVE", "03-14")
	m.card.is("ACTIVE")
	m.latest().hasOpenCases()
	require.Equal(t, []string{"card_account"}, w.openCasesOf(m.card.CardID))
	require.Equal(t, 1, w.sent(fakepg.OpCharge))

	// The right keys are back.
	w.tick(time.Hour)
	m.hasStatusAndCharges("ACTIVE", "03-14", "04-24")
	require.Empty(t, w.openCasesOf(m.card.CardID))
}

func TestBillingAccount_WithNoUsableKeysNothingIsSentAndNothingEnds(t *testing.T) {
	t.Parallel()
	for name, keys := range map[string]option{
		"none": withGatewaySecret(t, "", ""), "widget keys": withGatewaySecret(t, "test_gck_a", "test_gsk_a"), "no secret": env("GATEWAY_SECRET_ID", "missing-GatewaySecret"),
	} {
		w := start(t, "toss")
		m, pending := w.member(), w.newCard()
		broken := w.redeployed(keys)
		(&sale{broken, m.card.bill().Order}).charge("first", m.card).is(http.StatusServiceUnavailable, "unavailable")
		require.False(t, (&savedCard{broken, pending.Card, pending.authKey}).confirm().Final(), name)
		broken.tickAt("04-14 09:00")
		broken.tickInSteps(10*day, day)
		m.hasStatusAndCharges("ACTIVE", "03-14")
		require.Greater(t, broken.published(telemetry.GatewayRefusedSetup), 10, name)
		require.NotContains(t, broken.log.String(), "panic", name)
		w.tick(time.Hour)
		m.hasStatusAndCharges("ACTIVE", "03-14", "04-24")
	}
}
