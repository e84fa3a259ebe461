package probe_test

import (
	"context"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/probe"
	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/gateway/nicepay"
	"hanbeon/shared/gateway/toss"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/short"
)

// runCash also asserts, by the gateway's ledgers, that all the money went back, and that the report names each of the
// run's receipts that still stands.
func (f *fixture) runCash(ctx context.Context) probe.Report {
	f.t.Helper()
	earlier := len(f.gateway.Receipts(""))
	report := probe.RunCash(ctx, f.Options)
	require.Zero(f.t, f.gateway.Entries("").Net(), "%+v", report.Unreturned)
	require.Empty(f.t, report.Unreturned)
	for _, receipt := range f.gateway.Receipts("")[earlier:] {
		standing, _ := receipt.Standing()
		named := slices.ContainsFunc(report.LeftReceipts, func(left probe.Unreturned) bool { return left.OrderID == receipt.OrderID })
		require.True(f.t, standing == 0 || named, "%s stands for %d won: %+v", receipt.OrderID, standing, report.Findings)
	}
	return report
}

func onEachWithCash(t *testing.T, test func(t *testing.T, f *fixture, name payment.GatewayName)) {
	t.Helper()
	t.Parallel()
	for _, name := range []payment.GatewayName{toss.Name, nicepay.Name} {
		t.Run(string(name), func(t *testing.T) {
			t.Parallel()
			test(t, setUp(t, name), name)
		})
	}
}

func TestRunCash_EverythingHoldsAtAPlainGateway(t *testing.T) {
	onEachWithCash(t, func(t *testing.T, f *fixture, name payment.GatewayName) {
		untried := map[payment.GatewayName][]string{toss.Name: {"tax_office", "confirmed_escrow", "escrow_webhook"}, nicepay.Name: {"tax_office"}}[name]
		report := f.runCash(t.Context())
		require.Equal(t, untried, with(report, probe.NotTried), "%+v", report.Findings)
		require.Equal(t, len(report.Findings)-len(untried), report.Count(probe.Held), "%+v", report.Findings)
		require.Empty(t, report.Stopped)
		require.Empty(t, report.LeftReceipts)
		require.EqualValues(t, 10_000, report.Charged)

		saved := string(fakepg.JSON(0, report.Exchanges).Body)
		require.Regexp(t, "IN_PROGRESS|issueRequested", saved)
		for _, receipt := range f.gateway.Receipts("") {
			for _, secret := range []string{receipt.Key, receipt.IssueNumber(), "0100001234", f.gateway.Entries("")[2].Key} {
				require.NotContains(t, saved, secret)
			}
		}
	})
}

func TestRunCash_TellsEachQuirkApart(t *testing.T) {
	// These need the buyer's confirmation, or an address that a webhook can reach.
	unseen := []fakepg.Quirk{fakepg.RefusesPartialAfterConfirmation, faketoss.SendsNoEscrowWebhook}
	onEachWithCash(t, func(t *testing.T, f *fixture, _ payment.GatewayName) {
		for _, quirk := range slices.Concat(f.gateway.Quirks().Receipts, f.gateway.Quirks().Escrow) {
			want := []fakepg.Quirk{quirk}
			if slices.Contains(unseen, quirk) {
				want = nil
			}
			f.gateway.SetQuirks(quirk)
			report := f.runCash(t.Context())
			assert.Equal(t, want, report.Quirks(), "%+v", report.Findings)
			assert.Empty(t, with(report, probe.Broken), "%s: %+v", quirk, report.Findings)
			assert.Empty(t, report.Stopped, quirk)
			assert.Equal(t, quirk == fakepg.KeepsReceiptOnRefund || quirk == fakepg.RefusesEarlyReceiptCancel, len(report.LeftReceipts) > 0, quirk)
		}
	})
}

func TestRunCash_FailsOnEachBrokenAssumption(t *testing.T) {
	defects := map[payment.GatewayName]map[fakepg.Quirk]string{
		toss.Name: {
			fakepg.IssuesReceiptTwice: "receipt_issued_once", faketoss.IgnoresIdempotencyKey: "receipt_cancelled_once", faketoss.RefusesReceiptList: "receipt_shown",
		},
		nicepay.Name: {fakepg.IssuesReceiptTwice: "receipt_issued_once", fakenicepay.ReusesCancelID: "receipt_cancelled_once"},
	}
	onEachWithCash(t, func(t *testing.T, f *fixture, name payment.GatewayName) {
		for quirk, breaks := range defects[name] {
			f.gateway.SetQuirks(quirk)
			report := f.runCash(t.Context())
			require.Equal(t, []string{breaks}, with(report, probe.Broken), "%s: %+v", quirk, report.Findings)
			require.Zero(t, f.gateway.Receipts("").Standing(), quirk)
		}
		f.gateway.SetQuirks()
		refusals := map[fakepg.Op]string{fakepg.OpReceiptIssue: "receipt_issued"}
		if f.gateway.Traits().TracksEscrow {
			refusals[fakepg.OpEscrowLookUp], refusals[fakepg.OpDelivery] = "escrow_readable", "delivery"
		}
		for op, breaks := range refusals {
			f.gateway.Inject(fakepg.Fault{Kind: fakepg.Decline, Op: op, Times: fakepg.Always})
			require.Equal(t, []string{breaks}, with(f.runCash(t.Context()), probe.Broken), op)
			f.gateway.Heal()
		}
	})
}

func TestRunCash_InterruptedStillCancelsItsReceipt(t *testing.T) {
	onEachWithCash(t, func(t *testing.T, f *fixture, _ payment.GatewayName) {
		ctx, interrupt := context.WithCancel(t.Context())
		f.Transport = testkit.RoundTripFunc(func(req *http.Request) (*http.Response, error) {
			if f.opOf(req) == fakepg.OpReceiptIssue {
				interrupt()
			}
			return http.DefaultTransport.RoundTrip(req)
		})
		require.Equal(t, "it was interrupted", f.runCash(ctx).Stopped)
		require.Len(t, f.gateway.Receipts(""), 1)
		require.Zero(t, f.gateway.Receipts("").Standing())
	})
}

func TestRunCash_WithAWidgetKeySaysWhichSettingIsMissing(t *testing.T) {
	t.Parallel()
	f := setUp(t, toss.Name)
	f.Config.ClientKey, f.Config.SecretKey = faketoss.WidgetClientKey, faketoss.WidgetSecretKey
	report := f.runCash(t.Context())
	require.Contains(t, report.Findings[0].Observed, "TOSS_API_SECRET_KEY")
	require.Equal(t, []string{"own_receipt_shown", "own_receipt_follows", "escrow_shown", "escrow_is_whole"}, with(report, probe.Held))
	require.Empty(t, with(report, probe.Broken))
}

func TestRunCash_APassingFaultBreaksNothingAndHidesNoReceipt(t *testing.T) {
	short.Skip(t, "repeats one flow many times")
	onEachWithCash(t, func(t *testing.T, f *fixture, _ payment.GatewayName) {
		allCalls := len(f.runCash(t.Context()).Exchanges)
		for _, kind := range []fakepg.FaultKind{fakepg.LostRequest, fakepg.LostReply, fakepg.Fail, fakepg.Throttle} {
			for struck := range allCalls {
				require.NoError(t, f.Host.Sleep(t.Context(), 48*time.Hour)) // the list then shows nothing of the last run
				calls := 0
				var fault *fakepg.Injected
				f.Transport = testkit.RoundTripFunc(func(req *http.Request) (*http.Response, error) {
					if calls++; calls == struck+1 {
						fault = f.gateway.Inject(fakepg.Fault{Kind: kind, Status: http.StatusInternalServerError})
					}
					return http.DefaultTransport.RoundTrip(req)
				})
				report := f.runCash(t.Context())
				<-fault.Struck
				require.Empty(t, with(report, probe.Broken), "%s at call %d: %+v", kind, struck, report.Findings)
				require.Empty(t, report.Quirks(), "%s at call %d: %+v", kind, struck, report.Findings)
			}
		}
	})
}
