package tests

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
)

const (
	unknownKey  = "INVALID_BILL_KEY_REQUEST"
	issuerError = "FAILED_CARD_COMPANY_RESPONSE"
)

func TestRenewal_AnUnclearErrorIsUnknownForHalfAnHour(t *testing.T) {
	t.Parallel()
	for code, then := range map[string]string{
		"A_CODE_THAT_NO_LIST_HAS":           "PAST_DUE",
		issuerError:                         "PAST_DUE",
		"FAILED_INTERNAL_SYSTEM_PROCESSING": "ACTIVE",
	} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			m := start(t, "toss").member()
			m.addFault(fakepg.Fault{Kind: fakepg.Fail, Op: fakepg.OpCharge, Code: code, Times: fakepg.Always})
			m.tickAt("04-14 09:00")
			m.tickAt("04-14 09:29")
			m.hasStatusAndCharges("ACTIVE", "03-14")
			require.NotEmpty(t, m.read().OpenCharge)

			m.tickAt("04-14 09:31")
			m.hasStatusAndCharges(then, "03-14")
			require.Empty(t, m.read().OpenCharge)
			require.Equal(t, code, m.read().GatewayCode)
			m.card.is("ACTIVE")
		})
	}
}

func TestRenewal_AChargeThatLandedBehindAnIssuersErrorIsKept(t *testing.T) {
	t.Parallel()
	m := start(t, "toss").member()
	m.addFault(fakepg.Fault{Kind: fakepg.FailAfter, Op: fakepg.OpCharge, Code: issuerError})
	m.tickAt("04-14 09:00")
	m.hasStatusAndCharges("ACTIVE", "03-14", "04-14")
	m.emitted("renewed", "renewed")
}

func TestRenewal_AFailureThatOnlyALookUpShows(t *testing.T) {
	t.Parallel()
	for code, then := range map[string][2]string{
		"A_CODE_THAT_NO_LIST_HAS":  {"PAST_DUE", "ACTIVE"},
		unknownKey:                 {"PAST_DUE", "ACTIVE"},
		stoppedCard:                {"PAST_DUE", "FAILED"},
		"NOT_MATCHES_CUSTOMER_KEY": {"ACTIVE", "ACTIVE"},
	} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			m := start(t, "toss").member()
			m.gateway.SetQuirks(faketoss.ShowsDeclinedCharges)
			m.card.declines(code)
			m.injectFault(fakepg.LostReply, fakepg.OpCharge)
			m.tickAt("04-14 09:00")
			m.hasStatusAndCharges(then[0], "03-14")
			require.Equal(t, code, m.read().GatewayCode)
			m.card.is(then[1])
		})
	}
}

func TestRenewal_AnHourOfUnknownKeysCostsOneTry(t *testing.T) {
	t.Parallel()
	m := start(t, "toss").member()
	m.addFault(fakepg.Fault{Kind: fakepg.Fail, Op: fakepg.OpCharge, Code: unknownKey, Times: fakepg.Always})
	m.tickAt("04-14 09:00")
	m.hasStatusAndCharges("PAST_DUE", "03-14")
	m.card.is("ACTIVE")

	m.gateway.Heal()
	m.tickAt("04-15 09:01")
	m.hasStatusAndCharges("ACTIVE", "03-14", "04-15")
}

// Toss reports a problem with a card or a bank account under many codes. Each must count as a decline. If it
// counted as our own fault, the member would stay ACTIVE without paying, and be charged every six hours.
func TestSubscription_ARefusalThatBlamesTheCardEndsIt(t *testing.T) {
	t.Parallel()
	// The first charge is paid. A monthly renewal is then sent when due, and retried 1, 3, 5 and 7 days later.
	const withRetries, withoutRetries = 6, 2
	for code, charges := range map[string]int{
		"REJECT_TOSSPAY_INVALID_ACCOUNT": withRetries,
		"INVALID_CARD_PASSWORD":          withRetries,
		"EXCEED_UNKNOWN_CASE":            withRetries,
		"INVALID_ACCOUNT_NUMBER":         withoutRetries,
	} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			w := start(t, "toss")
			m := w.member()
			m.card.declines(code)

			w.tickAt("04-14 09:00")
			m.hasStatusAndCharges("PAST_DUE", "03-14")
			require.Equal(t, code, m.read().GatewayCode)

			w.tickInSteps(10*day, 12*time.Hour)
			m.hasStatusAndCharges("ENDED payment_failed", "03-14")
			require.Equal(t, charges, w.sent(fakepg.OpCharge))
		})
	}
}
