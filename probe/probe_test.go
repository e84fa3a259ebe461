package probe_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/probe"
	"hanbeon/sandbox"
	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/sandbox/twins"
	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/gateway/kakaopay"
	"hanbeon/shared/gateway/nicepay"
	"hanbeon/shared/gateway/toss"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/short"
)

type fixture struct {
	probe.Options
	t       *testing.T
	gateway *fakepg.Gateway
}

func setUp(t *testing.T, name payment.GatewayName, quirks ...fakepg.Quirk) *fixture {
	t.Helper()
	box, err := sandbox.Start(t.Context(), sandbox.Options{Host: new(testkit.Clock), NoWebhooks: true})
	require.NoError(t, err)
	t.Cleanup(box.Close)
	clock := box.HurriedClock()
	f := &fixture{t: t, gateway: box.Gateways[string(name)], Options: probe.Options{
		Driver: gateways.All.Find(name), Config: box.Settings.Gateways[name], Transport: http.DefaultTransport, Host: clock, Prefix: "SHOP",
		Buyer: probe.SimulatedBuyer{URL: box.URL + "/sandbox/" + string(name), Clock: clock}, Account: payment.NewBankAccount("신한", "110222333444", "예금주"),
	}}
	f.gateway.SetQuirks(quirks...)
	return f
}

// run also asserts, by the gateway's ledger, that all the money went back.
func (f *fixture) run(ctx context.Context) probe.Report {
	f.t.Helper()
	report := probe.Run(ctx, f.Options)
	require.Zero(f.t, f.gateway.Entries("").Net(), "%+v", report.Unreturned)
	require.Empty(f.t, report.Unreturned)
	return report
}

func with(report probe.Report, result probe.Result) (ids []string) {
	for _, f := range report.Findings {
		if f.Result == result {
			ids = append(ids, f.ID)
		}
	}
	return ids
}

func onEach(t *testing.T, test func(t *testing.T, name payment.GatewayName)) {
	t.Helper()
	t.Parallel()
	for _, name := range gateways.All.Names() {
		t.Run(string(name), func(t *testing.T) {
			t.Parallel()
			test(t, name)
		})
	}
}

// expectation is what the tests expect of the probe at one simulated gateway.
type expectation struct {
	charged money.Won
	// untried are the questions that have no answer unless something fails by chance.
	untried []string
	// unseen are the quirks that an ordinary run cannot tell. alsoSeen are defects that are only noted.
	unseen, alsoSeen []fakepg.Quirk
	// defects maps a question to each set of quirks that must break it, besides those of any gateway.
	defects map[string][][]fakepg.Quirk
	// kept are texts that the saved exchanges must have.
	kept []string
}

var expectations = map[payment.GatewayName]expectation{
	toss.Name: {
		charged: 20_000, untried: []string{"late_approval"},
		unseen:   []fakepg.Quirk{faketoss.KeepsLapsedAccounts}, // an account's shortest life is an hour
		alsoSeen: []fakepg.Quirk{faketoss.IgnoresExpectedBalance},
		defects: map[string][][]fakepg.Quirk{
			"refusals": {{fakepg.ChargesDespiteRefusal}}, "deposit_needs_account": {{fakepg.CancelsDepositWithoutAccount}},
			"refunded_once": {{faketoss.IgnoresIdempotencyKey, faketoss.IgnoresExpectedBalance}, {faketoss.IgnoresExpectedBalance, fakepg.ForgetsServerErrors}},
		},
		kept: []string{"5000.0", "test money [hanbeon:", `/v1/payments/id-2"`, "startDate=20"},
	},
	nicepay.Name: {
		charged: 20_000, untried: []string{"late_approval"},
		defects: map[string][][]fakepg.Quirk{
			"refusals": {{fakepg.ChargesDespiteRefusal}}, "deposit_needs_account": {{fakepg.CancelsDepositWithoutAccount}},
			"refunded_once": {{fakenicepay.ReusesCancelID}},
		},
		kept: []string{"5000.0", "test money [hanbeon:", `/v1/payments/id-2"`},
	},
	kakaopay.Name: kakaoPayExpectation,
}

func TestRun_EverythingHoldsAtAPlainGateway(t *testing.T) {
	onEach(t, func(t *testing.T, name payment.GatewayName) {
		report, want := setUp(t, name).run(t.Context()), expectations[name]
		require.Equal(t, want.untried, with(report, probe.NotTried), "%+v", report.Findings)
		require.Equal(t, len(report.Findings)-len(want.untried), report.Count(probe.Held), "%+v", report.Findings)
		require.Empty(t, report.Stopped)
		require.Equal(t, want.charged, report.Charged)
	})
}

// unknownDriver is a gateway that the probe has no profile for.
type unknownDriver struct{ gateway.Driver }

func (unknownDriver) Name() payment.GatewayName { return "fourth" }

func TestRun_AsksAGatewayWithNoProfileTheCommonQuestions(t *testing.T) {
	onEach(t, func(t *testing.T, name payment.GatewayName) {
		f := setUp(t, name)
		f.Driver = unknownDriver{f.Driver}
		report := f.run(t.Context())
		require.Empty(t, report.Stopped)
		require.Empty(t, with(report, probe.Broken))
		require.Subset(t, with(report, probe.Held), []string{"server_approval", "look_up", "approved_once", "partial_refund", "full_refund", "net_cancel"})
		saved := string(fakepg.JSON(0, report.Exchanges).Body)
		for _, entry := range f.gateway.Entries("") {
			require.NotContains(t, saved, entry.Key)
		}
	})
}

func TestRun_TellsEachQuirkApart(t *testing.T) {
	onEach(t, func(t *testing.T, name payment.GatewayName) {
		all, expected := twins.All[name].Protocol.Quirks(), expectations[name]
		for _, quirk := range slices.Concat(all.Open, all.Restrictions, expected.alsoSeen) {
			want := []fakepg.Quirk{quirk}
			if slices.Contains(expected.unseen, quirk) {
				want = nil
			}
			f := setUp(t, name, quirk)
			f.lookUpAfterApprovals()
			report := f.run(t.Context())
			assert.Equal(t, want, report.Quirks(), "%+v", report.Findings)
			assert.Empty(t, with(report, probe.Broken), "%s: %+v", quirk, report.Findings)
			assert.Empty(t, report.Stopped, quirk)
		}
	})
}

// lookUpAfterApprovals lets the gateway take one call at a time, so that no look-up meets a running approval by chance.
func (f *fixture) lookUpAfterApprovals() {
	var oneAtATime sync.Mutex
	f.Transport = testkit.RoundTripFunc(func(req *http.Request) (*http.Response, error) {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		return http.DefaultTransport.RoundTrip(req)
	})
}

func TestRun_FailsOnEachBrokenAssumption(t *testing.T) {
	onEach(t, func(t *testing.T, name payment.GatewayName) {
		defects := map[string][][]fakepg.Quirk{
			"server_approval": {{fakepg.ChargesInWindow}}, "approved_once": {{fakepg.ApprovesTwice}}, "look_up": {{fakepg.HidesPayments}},
		}
		maps.Copy(defects, expectations[name].defects)
		for breaks, sets := range defects {
			for _, quirks := range sets {
				f := setUp(t, name, quirks...)
				report := f.run(t.Context())
				require.Equal(t, []string{breaks}, with(report, probe.Broken), "%v: %+v", quirks, report.Findings)
				var charged int64
				for _, entry := range f.gateway.Entries("") {
					charged += max(entry.Amount, 0)
				}
				require.EqualValues(t, charged, report.Charged, "%v: the report differs from the gateway's ledger", quirks)
			}
		}
	})
}

// A passing fault proves nothing about the gateway, and must not strand money.
func TestRun_APassingFaultBreaksNothingAndStrandsNothing(t *testing.T) {
	short.Skip(t, "repeats one flow many times")
	onEach(t, func(t *testing.T, name payment.GatewayName) {
		f := setUp(t, name)
		allCalls := len(f.run(t.Context()).Exchanges)
		for _, kind := range []fakepg.FaultKind{fakepg.LostRequest, fakepg.LostReply, fakepg.Fail, fakepg.Throttle} {
			for call := range allCalls {
				// Starting a sandbox costs more than a run. Two days on, the list shows nothing of the last run.
				require.NoError(t, f.Host.Sleep(t.Context(), 48*time.Hour))
				var calls atomic.Int64
				var fault *fakepg.Injected
				f.Transport = testkit.RoundTripFunc(func(req *http.Request) (*http.Response, error) {
					if calls.Add(1) == int64(call+1) {
						fault = f.gateway.Inject(fakepg.Fault{Kind: kind, Status: http.StatusInternalServerError})
					}
					return http.DefaultTransport.RoundTrip(req)
				})
				report := f.run(t.Context())
				<-fault.Struck
				require.Empty(t, with(report, probe.Broken), "%s at call %d: %+v", kind, call, report.Findings)
			}
		}
	})
}

// opOf returns the kind of call that a request is.
func (f *fixture) opOf(req *http.Request) fakepg.Op {
	seen := req.Clone(req.Context())
	seen.URL.Path = strings.TrimPrefix(seen.URL.Path, "/sandbox/"+f.gateway.Name())
	return f.gateway.Parse(f.gateway, seen, []byte("{}")).Op
}

func TestRun_InterruptedStillReturnsTheMoney(t *testing.T) {
	onEach(t, func(t *testing.T, name payment.GatewayName) {
		f := setUp(t, name)
		ctx, interrupt := context.WithCancel(t.Context())
		f.Transport = testkit.RoundTripFunc(func(req *http.Request) (*http.Response, error) {
			resp, err := http.DefaultTransport.RoundTrip(req)
			if f.gateway.Entries("").Net() > 0 {
				interrupt()
			}
			return resp, err
		})
		require.Equal(t, "it was interrupted", f.run(ctx).Stopped)
		require.NotEmpty(t, f.gateway.Entries(""))
	})
}

func TestRun_WaitsForAnApprovalThatLandsLate(t *testing.T) {
	onEach(t, func(t *testing.T, name payment.GatewayName) {
		f := setUp(t, name)
		var land func() (*http.Response, error)
		var landsAt time.Time
		f.Transport = testkit.RoundTripFunc(func(req *http.Request) (*http.Response, error) {
			switch {
			case landsAt.IsZero() && f.opOf(req) == fakepg.OpApprove:
				landsAt = f.Host.Now().Add(30 * time.Second)
				land = func() (*http.Response, error) { return http.DefaultTransport.RoundTrip(req.WithContext(t.Context())) }
				return nil, io.ErrUnexpectedEOF
			case land != nil && f.Host.Now().After(landsAt):
				resp, err := land()
				require.NoError(t, err)
				require.NoError(t, resp.Body.Close())
				land = nil
			}
			return http.DefaultTransport.RoundTrip(req)
		})
		require.EqualValues(t, 5000, f.run(t.Context()).Charged)
		require.Len(t, f.gateway.Entries(""), 2)
	})
}

func TestRun_ARepeatThatMetAnErrorProvesNothing(t *testing.T) {
	t.Parallel()
	f := setUp(t, toss.Name, faketoss.IgnoresIdempotencyKey, faketoss.IgnoresExpectedBalance)
	f.Transport = testkit.RoundTripFunc(func(req *http.Request) (*http.Response, error) {
		if len(f.gateway.Entries("")) == 2 && strings.HasSuffix(req.Header.Get("Idempotency-Key"), "_r1") {
			f.gateway.Inject(fakepg.Fault{Kind: fakepg.Fail, Status: http.StatusInternalServerError})
		}
		return http.DefaultTransport.RoundTrip(req)
	})
	require.Contains(t, with(f.run(t.Context()), probe.NotTried), "refunded_once")
}

func TestRun_NamesWhatItCouldNotReturn(t *testing.T) {
	onEach(t, func(t *testing.T, name payment.GatewayName) {
		f := setUp(t, name)
		f.gateway.Inject(fakepg.Fault{Kind: fakepg.Decline, Op: fakepg.OpCancel, Times: fakepg.Always})
		report := probe.Run(t.Context(), f.Options)
		named := slices.DeleteFunc(f.gateway.Entries(""), func(e fakepg.Entry) bool {
			return !slices.ContainsFunc(report.Unreturned, func(left probe.Unreturned) bool { return left.OrderID == e.OrderID })
		}).Net()
		require.Positive(t, named)
		require.Equal(t, f.gateway.Entries("").Net(), named)
		require.Contains(t, with(report, probe.Broken), "full_refund")
	})
}

func TestRun_AsksForNoPaymentIfTheKeysAreRefused(t *testing.T) {
	onEach(t, func(t *testing.T, name payment.GatewayName) {
		f := setUp(t, name)
		f.gateway.Inject(fakepg.Fault{Kind: fakepg.RefuseKeys})
		require.Contains(t, f.run(t.Context()).Stopped, "refuses these keys")
		require.Len(t, f.gateway.Calls(""), 1)
	})
}

func TestExchanges_HoldNoKeyAndNothingPersonal(t *testing.T) {
	onEach(t, func(t *testing.T, name payment.GatewayName) {
		f := setUp(t, name, fakepg.LooseJSON)
		lists := f.gateway.Traits().ListsTransactions
		if lists {
			_, err := f.gateway.Approve(f.gateway.Authenticate(fakepg.Purchase{OrderID: "SHOP-somebody", Amount: 777}).Key, "", 777)
			require.NoError(t, err)
		}
		const personal = `{"buyerName":"구매자","buyerTel":1012345678,"card":{"number":"4330-12**-****-1234"},"metadata":{"buyer@example.com":"x"},` +
			`"failure":{"message":"예금주 110-222-333444 확인 실패"},`
		f.Transport = testkit.Rewriting(func(body []byte) []byte { return regexp.MustCompile(`^\{`).ReplaceAllLiteral(body, []byte(personal)) })

		report := probe.Run(t.Context(), f.Options)
		require.Equal(t, lists, slices.Contains(with(report, probe.Noted), "prefix"))
		saved, err := json.Marshal(report.Exchanges)
		require.NoError(t, err)
		secrets := []string{f.Config.SecretKey, "Basic", "ps_", "구매자", "1012345678", "4330", "buyer@", "예금주", "333444", "somebody"}
		for _, entry := range f.gateway.Entries("") {
			p, err := f.gateway.Payment(entry.Key)
			require.NoError(t, err)
			secrets = append(secrets, p.Key, p.Key[3:14], f.gateway.Callback(p)[f.gateway.Traits().AuthorizationField])
		}
		for _, secret := range secrets {
			require.NotContains(t, string(saved), secret)
		}
		for _, kept := range append([]string{`"buyerName":"[hidden]"`, `"message":"[hidden]"`}, expectations[name].kept...) {
			require.Contains(t, string(saved), kept)
		}
	})
}

func TestRunBilling_TellsWhatHoldsAndLeavesNeitherMoneyNorAKey(t *testing.T) {
	t.Parallel()
	for quirk, want := range map[fakepg.Quirk][]string{
		"plain": nil, faketoss.ForgetsIssues: {"repeated_issue"}, faketoss.ForgetsCharges: {"repeated_charge"}, fakepg.HidesPayments: {"broken", "charge_look_up"},
	} {
		f := setUp(t, toss.Name, quirk)
		report := probe.RunBilling(t.Context(), f.Options)
		got := with(report, probe.Noted)
		if broken := with(report, probe.Broken); broken != nil {
			got = append([]string{"broken"}, broken...)
		}
		require.Equal(t, want, got, "%+v", report.Findings)
		require.Empty(t, report.Stopped, quirk)
		require.Zero(t, f.gateway.Entries("").Net(), "%s: money was left at the gateway", quirk)
		require.True(t, f.gateway.Cards()[0].Deleted, "%s: the billing key was left at the gateway", quirk)
		require.NotContains(t, fmt.Sprintf("%+v", report), fakepg.BillingKeyPrefix)
	}
}

func TestRunBilling_NotesAndDeletesASecondBillingKey(t *testing.T) {
	t.Parallel()
	const secondKey = fakepg.BillingKeyPrefix + "-second"
	f, issues := setUp(t, toss.Name), 0
	billingKey := regexp.MustCompile(`"billingKey":"[^"]+"`)
	f.Transport = testkit.Rewriting(func(body []byte) []byte {
		if !billingKey.Match(body) {
			return body
		}
		if issues++; issues == 1 {
			return body
		}
		faketoss.SeedKey(f.gateway, f.Config.SecretKey, secondKey, f.gateway.Cards()[0].CustomerKey)
		return billingKey.ReplaceAllLiteral(body, []byte(`"billingKey":"`+secondKey+`"`))
	})
	report := probe.RunBilling(t.Context(), f.Options)
	assert.Equal(t, []string{"repeated_issue"}, with(report, probe.Noted), "%+v", report.Findings)
	require.Len(t, f.gateway.Cards(), 2)
	for _, card := range f.gateway.Cards() {
		assert.True(t, card.Deleted, "%s was left at the gateway", card.BillingKey)
	}
}
