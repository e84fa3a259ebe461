package probe_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/probe"
	"hanbeon/sandbox/fakekakaopay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/kakaopay"
	"hanbeon/tests/testkit"
)

var kakaoPayExpectation = expectation{
	charged: 25_000,
	untried: []string{"late_approval", "decline_is_final", "error_is_final", "late_approval_stands", "cancel_deadline", "quota", "caller_address"},
	// The first four show only if an approval is slow or fails, as in the test below. The last needs an old payment.
	unseen: []fakepg.Quirk{
		fakekakaopay.BusyDuringApproval, fakekakaopay.RetriesFailedApproval, fakekakaopay.ApprovesAfterError, fakekakaopay.UndoesLateApproval,
		fakekakaopay.RefusesOldCancels,
	},
	defects: map[string][][]fakepg.Quirk{
		// Only a general code counts as a refusal. After any other, hanbeon finds the charge by a look-up.
		"refusals": {{fakepg.ChargesDespiteRefusal, fakekakaopay.OtherCodes}}, "token_checked": {{fakekakaopay.IgnoresToken}},
	},
	kept: []string{`"total":5000`, `"tid":"id-2"`, `"pg_token":"[hidden]"`, `"error_code":-702`, `"payload":"probe-`, `"payment_action_type":"CANCEL"`},
}

// watchedBuyer calls ready once the buyer has authenticated the payment whose approval the probe watches.
type watchedBuyer struct {
	probe.Buyer
	ready func()
}

func (b watchedBuyer) Pay(ctx context.Context, purchase probe.Purchase) (gateway.Fields, error) {
	fields, err := b.Buyer.Pay(ctx, purchase)
	if strings.Contains(purchase.Purpose, "during an approval") {
		b.ready()
	}
	return fields, err
}

// troubleWatchedApproval makes that approval meet a fault. The look-up beside it arrives after it. A late approval
// lands 12 seconds after that look-up.
func (f *fixture) troubleWatchedApproval(kind fakepg.FaultKind) {
	var fault *fakepg.Injected
	var beside sync.Once
	f.Buyer = watchedBuyer{f.Buyer, func() { fault = f.gateway.Inject(fakepg.Fault{Kind: kind, Op: fakepg.OpApprove}) }}
	f.Transport = testkit.RoundTripFunc(func(req *http.Request) (*http.Response, error) {
		if fault != nil && f.opOf(req) == fakepg.OpLookUp {
			<-fault.Struck
			defer beside.Do(func() {
				if kind == fakepg.Late {
					_ = f.Host.Sleep(req.Context(), 12*time.Second)
					fault.Release()
				}
			})
		}
		return http.DefaultTransport.RoundTrip(req)
	})
}

func TestRun_TellsHowATroubledApprovalEndsAtKakaoPay(t *testing.T) {
	t.Parallel()
	for quirk, test := range map[fakepg.Quirk]struct {
		fault    fakepg.FaultKind
		question string
	}{
		fakekakaopay.BusyDuringApproval:    {fakepg.Late, "during_approval"},
		fakepg.FailureIsNotFinal:           {fakepg.Late, "during_approval"},
		fakekakaopay.UndoesLateApproval:    {fakepg.Late, "late_approval_stands"},
		fakekakaopay.RetriesFailedApproval: {fakepg.Decline, "decline_is_final"},
		fakekakaopay.ApprovesAfterError:    {fakepg.Fail, "error_is_final"},
	} {
		t.Run(string(quirk), func(t *testing.T) {
			t.Parallel()
			plain, quirky := setUp(t, kakaopay.Name), setUp(t, kakaopay.Name, quirk)
			plain.troubleWatchedApproval(test.fault)
			report := plain.run(t.Context())
			require.Contains(t, with(report, probe.Held), test.question, "%+v", report.Findings)
			require.Empty(t, report.Quirks())

			quirky.troubleWatchedApproval(test.fault)
			report = quirky.run(t.Context())
			require.Contains(t, with(report, probe.Noted), test.question, "%+v", report.Findings)
			require.Equal(t, []fakepg.Quirk{quirk}, report.Quirks())
			require.Empty(t, report.Stopped)
		})
	}
}

// A lagging look-up must hide no other answer, and must not keep money from being returned.
func TestRun_TellsKakaoPaysQuirksApartTogether(t *testing.T) {
	t.Parallel()
	quirks := slices.DeleteFunc(fakekakaopay.Protocol{}.Quirks().Open, func(q fakepg.Quirk) bool {
		// With no row there is no payload to miss, and a payment that is forgotten has no status to keep.
		return slices.Contains(kakaoPayExpectation.unseen, q) || q == fakekakaopay.HidesCancelRows || q == fakekakaopay.ForgetsExpired
	})
	report := setUp(t, kakaopay.Name, quirks...).run(t.Context())
	require.ElementsMatch(t, quirks, report.Quirks(), "%+v", report.Findings)
	require.Empty(t, with(report, probe.Broken))
	require.Empty(t, report.Stopped)
}

func TestRun_InterruptedAtALaggingKakaoPayStillReturnsTheMoney(t *testing.T) {
	t.Parallel()
	for entries := 1; entries <= 6; entries++ {
		f := setUp(t, kakaopay.Name, fakekakaopay.LagsBehindApproval, fakekakaopay.LagsBehindCancel, fakekakaopay.IgnoresBalanceGuard)
		ctx, interrupt := context.WithCancel(t.Context())
		f.Transport = testkit.RoundTripFunc(func(req *http.Request) (*http.Response, error) {
			resp, err := http.DefaultTransport.RoundTrip(req)
			if len(f.gateway.Entries("")) == entries {
				interrupt()
			}
			return resp, err
		})
		require.Equal(t, "it was interrupted", f.run(ctx).Stopped)
	}
}

func TestRun_FailsIfHanbeonMisreadsKakaoPay(t *testing.T) {
	t.Parallel()
	for question, replacer := range map[string]*strings.Replacer{
		"refusal_codes": strings.NewReplacer(`"error_code":-710`, `"error_code":-403`),
		"time_zone":     strings.NewReplacer(`"approved_at":"20`, `"approved_at":"19`),
	} {
		f := setUp(t, kakaopay.Name)
		f.Transport = testkit.Rewriting(func(body []byte) []byte { return []byte(replacer.Replace(string(body))) })
		require.Equal(t, []string{question}, with(f.run(t.Context()), probe.Broken))
	}
}
