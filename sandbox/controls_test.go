package sandbox_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/kakaopay"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit"
)

// atKakaoPay calls a sandbox's simulated Kakao Pay over HTTP.
type atKakaoPay struct {
	gateway.Gateway
	t         *testing.T
	simulated *fakepg.Gateway
	controls  client.Client
}

func startAtKakaoPay(t *testing.T) atKakaoPay {
	clock := new(testkit.Clock)
	s, err := sandbox.Start(t.Context(), sandbox.Options{Host: clock})
	require.NoError(t, err)
	t.Cleanup(s.Close)
	config := s.Settings.Gateways[kakaopay.Name]
	return atKakaoPay{kakaopay.Driver{}.Connect(config, http.DefaultTransport, clock), t, s.Gateways["kakaopay"], client.Client{URL: config.URL}}
}

func (k atKakaoPay) begin(orderID string) gateway.Query {
	session, _ := k.Gateway.(gateway.Beginner).Begin(k.t.Context(), &payment.Order{Name: "녹차", Amount: 5000}, orderID, "https://shop.example/return")
	require.NotNil(k.t, session)
	return gateway.Query{PaymentKey: session.PaymentKey, PGOrderID: orderID, Session: session}
}

func (k atKakaoPay) control(path, body string) string {
	resp, err := k.controls.Once(k.t.Context(), http.MethodPost, path, []byte(body))
	require.NoError(k.t, err)
	return string(resp.Body)
}

func TestControls_OfAGatewayThatBeginsPayments(t *testing.T) {
	t.Parallel()
	k := startAtKakaoPay(t)
	const purchase = `{"orderId":"A_1","amount":5000}`
	require.Contains(t, k.control("/authenticate", purchase), "prepare one first")
	require.Contains(t, k.control("/leave", purchase), "prepare one first")

	k.begin("A_1")
	require.Contains(t, k.control("/authenticate", `{"orderId":"A_1","amount":5000,"method":"virtual_account"}`), "no virtual accounts")
	k.control("/leave", `{"orderId":"A_1"}`)
	require.JSONEq(t, `{"orderId":"A_1","code":"PAYMENT_FAILED"}`, k.control("/authenticate", purchase))

	k.begin("A_1")
	first := k.control("/authenticate", purchase)
	require.Contains(t, first, "pg_token")
	k.control("/leave", `{"orderId":"A_1"}`)
	require.Equal(t, first, k.control("/authenticate", purchase), "a second tab changes nothing once the buyer is authenticated")
}

func TestFaults_EachKindWorksAtKakaoPay(t *testing.T) {
	t.Parallel()
	k := startAtKakaoPay(t)
	wants := map[fakepg.FaultKind]struct{ acts, answers bool }{
		fakepg.Decline: {}, fakepg.Fail: {}, fakepg.Throttle: {}, fakepg.RefuseKeys: {}, fakepg.LostRequest: {}, fakepg.Hang: {},
		fakepg.FailAfter: {acts: true}, fakepg.Garbage: {acts: true}, fakepg.LostReply: {acts: true}, fakepg.Timeout: {acts: true},
		fakepg.Late: {acts: true}, fakepg.Crash: {acts: true, answers: true}, // only a function's own transport acts on a crash
	}
	for _, kind := range fakepg.FaultKinds() {
		want, known := wants[kind]
		require.True(t, known, kind)
		// under sends a call that meets the fault, and hangs up on a gateway that stays silent.
		under := func(op fakepg.Op, send func(context.Context) payment.Answer) {
			fault := k.simulated.Inject(fakepg.Fault{Kind: kind, Op: op})
			ctx, hangUp := context.WithCancel(t.Context())
			defer hangUp()
			if kind == fakepg.Hang || kind == fakepg.Timeout || kind == fakepg.Late {
				go func() { <-fault.Struck; hangUp() }()
			}
			require.Equal(t, want.answers, send(ctx).Verdict == payment.Found, "%s at %s", kind, op)
			if <-fault.Struck; kind == fakepg.Late {
				fault.Release()
			}
		}
		orderID := string(kind) + "-order"
		held := func() int64 { return k.simulated.Entries(orderID).Net() }
		under(fakepg.OpBegin, func(ctx context.Context) payment.Answer {
			_, answer := k.Gateway.(gateway.Beginner).Begin(ctx, &payment.Order{Name: "녹차", Amount: 5000}, orderID, "https://shop.example/return")
			return answer
		})
		_, err := k.simulated.TryAuthenticate(fakepg.Purchase{OrderID: orderID})
		require.Equal(t, want.acts, err == nil, kind)

		query := k.begin(orderID)
		token := k.simulated.Authenticate(fakepg.Purchase{OrderID: orderID}).Session.Token
		under(fakepg.OpApprove, func(ctx context.Context) payment.Answer { return k.Approve(ctx, query, token, 5000) })
		require.Equal(t, want.acts, held() == 5000, kind)

		query, before := k.begin(orderID), held()
		k.Approve(t.Context(), query, k.simulated.Authenticate(fakepg.Purchase{OrderID: orderID}).Session.Token, 5000)
		under(fakepg.OpLookUp, func(ctx context.Context) payment.Answer { return k.LookUp(ctx, query) })
		under(fakepg.OpCancel, func(ctx context.Context) payment.Answer { return k.Refund(ctx, query, payment.Refund{Amount: 1000}) })
		require.Equal(t, map[bool]int64{true: 4000, false: 5000}[want.acts], held()-before, kind)
	}
}
