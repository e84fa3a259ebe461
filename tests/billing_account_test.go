package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/support"
)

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
