package fakekakaopay_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	kakao "hanbeon/sandbox/fakekakaopay"
	"hanbeon/sandbox/fakepg"
)

type object = map[string]any

// merchant calls the simulated gateway about one payment.
type merchant struct {
	*fakepg.Gateway
	t          *testing.T
	now        time.Time
	key        string
	tid, token string
}

func newMerchant(t *testing.T, quirks ...fakepg.Quirk) *merchant {
	m := &merchant{t: t, now: time.Date(2024, 7, 30, 20, 50, 27, 0, fakepg.KST), key: "SECRET_KEY " + kakao.SecretKey}
	m.Gateway = fakepg.New(kakao.Protocol{}, func() time.Time { return m.now }, func() uint64 { return 7 })
	m.SetQuirks(quirks...)
	return m
}

func (m *merchant) wait(d time.Duration) { m.now = m.now.Add(d) }

// start sends a call, and returns the function that lets the gateway finish it. A nil value removes a field.
func (m *merchant) start(path string, fault fakepg.Fault, bodies ...object) func() object {
	body := object{"cid": "TC0ONETIME", "tid": m.tid}
	for _, more := range bodies {
		maps.Copy(body, more)
	}
	maps.DeleteFunc(body, func(_ string, value any) bool { return value == nil })
	encoded := fakepg.JSON(0, body).Body
	r := httptest.NewRequestWithContext(m.t.Context(), http.MethodPost, "/online/v1/payment/"+path, bytes.NewReader(encoded))
	r.Header = http.Header{"Authorization": {m.key}, "Content-Type": {"application/json"}}
	finish := m.Receive(m.Parse(m.Gateway, r, encoded), fault)
	return func() (reply object) {
		sent := finish()
		require.NoError(m.t, json.Unmarshal(sent.Body, &reply))
		require.Equal(m.t, sent.Status == http.StatusOK, reply["error_code"] == nil, "an error never has HTTP 200")
		return reply
	}
}

func (m *merchant) ready(more ...object) object {
	reply := m.start("ready", fakepg.Fault{}, append([]object{{
		"partner_order_id": "ORDER_1", "partner_user_id": "ORDER", "item_name": "감귤 & 한라봉", "quantity": 1, "total_amount": 1_100_000, "tax_free_amount": 0,
		"approval_url": "https://shop.example/back?amount=1100000", "cancel_url": "https://shop.example/left", "fail_url": "https://shop.example/failed",
	}}, more...)...)()
	m.tid, _ = reply["tid"].(string)
	return reply
}

func (m *merchant) authenticate(funding fakepg.Funding) *merchant {
	m.token = m.Callback(m.Authenticate(fakepg.Purchase{OrderID: "ORDER_1", Funding: funding}))["pg_token"]
	return m
}

func (m *merchant) authenticated() *merchant {
	m.ready()
	return m.authenticate(fakepg.FundedByCard)
}

func (m *merchant) startApproval(fault fakepg.FaultKind, more ...object) func() object {
	return m.start("approve", fakepg.Fault{Kind: fault}, append([]object{{"partner_order_id": "ORDER_1", "partner_user_id": "ORDER", "pg_token": m.token}}, more...)...)
}

func (m *merchant) approve(more ...object) object { return m.startApproval("", more...)() }

func (m *merchant) paid() *merchant {
	require.Contains(m.t, m.authenticated().approve(), "aid")
	return m
}

func (m *merchant) order() object { return m.start("order", fakepg.Fault{})() }

func (m *merchant) cancel(amount int, more ...object) object {
	return m.start("cancel", fakepg.Fault{}, append([]object{{"cancel_amount": amount, "cancel_tax_free_amount": 0, "payload": "r1"}}, more...)...)()
}

func (m *merchant) held() int64 { return m.Entries("").Net() }

func (m *merchant) lastRow() object {
	rows := m.order()["payment_action_details"].([]any)
	return rows[len(rows)-1].(object)
}

// outcome is a reply's error code, or else its status. An approval has neither.
func outcome(reply object) any {
	if code, failed := reply["error_code"].(float64); failed {
		return int(code)
	}
	if status, has := reply["status"]; has {
		return status
	}
	return "approved"
}

func fieldsOf(value any) []string { return slices.Collect(maps.Keys(value.(object))) }

func amount(total, vat, point float64) object {
	return object{"total": total, "tax_free": 0.0, "vat": vat, "point": point, "discount": 0.0, "green_deposit": 0.0}
}

// The fields, sums and times are those of an approval and a partial cancel that an integrator recorded in 2024.
func TestReplies_HaveTheShapeOfRecordedOnes(t *testing.T) {
	t.Parallel()
	m := newMerchant(t).authenticated()
	m.wait(33 * time.Second)
	approved := m.approve()
	require.ElementsMatch(t, strings.Fields(`aid tid cid sid partner_order_id partner_user_id item_name item_code payload quantity amount
		payment_method_type card_info sequential_payment_methods created_at approved_at`), fieldsOf(approved))
	require.ElementsMatch(t, strings.Fields(`kakaopay_purchase_corp kakaopay_purchase_corp_code kakaopay_issuer_corp kakaopay_issuer_corp_code bin
		card_type install_month approved_id card_mid interest_free_install card_item_code installment_type`), fieldsOf(approved["card_info"]))
	require.Subset(t, approved, object{
		"amount": amount(1_100_000, 100_000, 0), "payment_method_type": "CARD", "sid": nil, "payload": nil,
		"created_at": "2024-07-30T20:50:27", "approved_at": "2024-07-30T20:51:00",
	})
	require.Regexp(t, `^T[0-9a-f]{19}$`, approved["tid"])
	require.Regexp(t, `^A[0-9a-f]{19}$`, approved["aid"])

	m.wait(12*time.Minute + 45*time.Second)
	canceled := m.cancel(1100)
	require.ElementsMatch(t, strings.Fields(`tid cid status partner_order_id partner_user_id payment_method_type item_name aid quantity amount
		canceled_amount cancel_available_amount approved_cancel_amount created_at approved_at canceled_at`), fieldsOf(canceled))
	require.Subset(t, canceled, object{
		"status": "PART_CANCEL_PAYMENT", "canceled_amount": amount(1100, 100, 0), "approved_cancel_amount": amount(1100, 100, 0),
		"cancel_available_amount": amount(1_098_900, 99_900, 0), "approved_at": "2024-07-30T20:51:01", "canceled_at": "2024-07-30T21:03:45",
	})
	require.NotEqual(t, approved["aid"], canceled["aid"])
}

// The one recorded look-up is from 2023, of a payment by wallet money. Its row has no amount.
func TestLookUp_HasTheShapeOfTheRecordedOne(t *testing.T) {
	t.Parallel()
	m := newMerchant(t, kakao.RowsLackAmount)
	m.ready(object{"total_amount": "270600", "quantity": "123"}) // the vendor's sample sends numbers as strings
	m.authenticate(fakepg.FundedByMoney).approve()
	seen := m.order()
	require.ElementsMatch(t, strings.Fields(`tid cid status partner_order_id partner_user_id payment_method_type item_name quantity amount
		cancel_available_amount canceled_amount created_at approved_at payment_action_details`), fieldsOf(seen))
	require.ElementsMatch(t, strings.Fields(`aid approved_at point_amount discount_amount payment_action_type`), fieldsOf(m.lastRow()))
	require.Subset(t, seen, object{
		"status": "SUCCESS_PAYMENT", "payment_method_type": "MONEY", "quantity": 123.0,
		"amount": amount(270_600, 24_600, 0), "cancel_available_amount": amount(270_600, 24_600, 0), "canceled_amount": amount(0, 0, 0),
	})
}

func TestReady_LeadsToTheSimulatedWindow(t *testing.T) {
	t.Parallel()
	m := newMerchant(t)
	address := m.ready()["next_redirect_mobile_url"]
	require.Equal(t, m.WindowURL+"/"+m.tid+"?method=kakaopay&device=mobile", address)

	first := m.tid
	m.ready()
	require.Equal(t, m.tid, m.Authenticate(fakepg.Purchase{OrderID: "ORDER_1"}).Key, "the newest payment is the default")
	require.Equal(t, first, m.Authenticate(fakepg.Purchase{OrderID: "ORDER_1", Key: first}).Key)
	require.NotEqual(t, first, m.tid)
	_, err := m.TryAuthenticate(fakepg.Purchase{OrderID: "ORDER_2", Key: first})
	require.ErrorIs(t, err, fakepg.ErrNotBegun)

	m.ready()
	m.wait(15*time.Minute + time.Second)
	require.Equal(t, map[string]string{"orderId": "ORDER_1", "code": "PAYMENT_FAILED"}, m.Callback(m.Authenticate(fakepg.Purchase{OrderID: "ORDER_1"})))
}

func TestFunding(t *testing.T) {
	t.Parallel()
	for funding, want := range map[fakepg.Funding]struct {
		method string
		points float64
	}{"card": {"CARD", 0}, "money": {"MONEY", 0}, "points": {"MONEY", 1_100_000}, "mixed": {"CARD", 220_000}} {
		m := newMerchant(t)
		m.ready()
		approved := m.authenticate(funding).approve()
		require.Subset(t, approved, object{"payment_method_type": want.method, "amount": amount(1_100_000, 100_000, want.points)}, funding)
		require.Equal(t, want.method == "CARD", approved["card_info"] != nil, funding)
		m.cancel(1_000_001)
		require.Subset(t, m.cancel(99_999), object{"status": "CANCEL_PAYMENT", "canceled_amount": approved["amount"], "cancel_available_amount": amount(0, 0, 0)}, funding)
	}
}

func TestRefusals_MoveNoMoney(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		paid         bool
		call         func(*merchant) object
		own, general int
	}{
		"no header":             {false, func(m *merchant) object { m.key = ""; return m.approve() }, -400, -400},
		"a wrong key":           {false, func(m *merchant) object { m.key += "x"; return m.approve() }, -401, -401},
		"a wrong cid":           {false, func(m *merchant) object { return m.approve(object{"cid": "TCSUBSCRIP"}) }, -731, -731},
		"a net-cancel":          {true, func(m *merchant) object { return m.start("netcancel", fakepg.Fault{})() }, -404, -404},
		"no tax-free amount":    {false, func(m *merchant) object { return m.ready(object{"tax_free_amount": nil}) }, -400, -400},
		"a name too long":       {false, func(m *merchant) object { return m.ready(object{"item_name": strings.Repeat("귤", 101)}) }, -400, -400},
		"an address too long":   {false, func(m *merchant) object { return m.ready(object{"fail_url": "https://" + strings.Repeat("a", 248)}) }, -400, -400},
		"an unknown tid":        {false, func(m *merchant) object { m.tid = "T0"; return m.order() }, -721, -400},
		"no authentication":     {false, func(m *merchant) object { m.ready(); return m.approve() }, -701, -780},
		"a wrong token":         {false, func(m *merchant) object { return m.approve(object{"pg_token": "x"}) }, -705, -780},
		"a wrong amount":        {false, func(m *merchant) object { return m.approve(object{"total_amount": 100}) }, -703, -400},
		"a wrong user":          {false, func(m *merchant) object { return m.approve(object{"partner_user_id": "x"}) }, -703, -400},
		"an expired tid":        {false, func(m *merchant) object { m.wait(15*time.Minute + time.Second); return m.approve() }, -708, -780},
		"a second approval":     {true, func(m *merchant) object { return m.approve() }, -702, -702},
		"a cancel of no charge": {false, func(m *merchant) object { return m.cancel(100) }, -713, -781},
		"too large a cancel":    {true, func(m *merchant) object { return m.cancel(1_100_001) }, -710, -781},
		"a stale guard":         {true, func(m *merchant) object { return m.cancel(100, object{"cancel_available_amount": 200}) }, -711, -781},
		"a cancel of no amount": {true, func(m *merchant) object { return m.cancel(0, object{"cancel_amount": nil}) }, -400, -400},
	} {
		for quirk, want := range map[fakepg.Quirk]int{"": test.own, kakao.OtherCodes: test.general} {
			m := newMerchant(t, quirk).authenticated()
			if test.paid {
				m.approve()
			}
			before := m.held()
			require.Equal(t, want, outcome(test.call(m)), name)
			require.Equal(t, before, m.held(), name)
		}
	}
}

func TestCancel_IsPaidAgainWhenSentAgain(t *testing.T) {
	t.Parallel()
	m := newMerchant(t).paid()
	m.cancel(550_000)
	require.Equal(t, "CANCEL_PAYMENT", outcome(m.cancel(550_000)))
	require.Equal(t, -712, outcome(m.cancel(550_000)))
	require.Zero(t, m.held())
}

func TestConsoleRefund_ShowsInALookUp(t *testing.T) {
	t.Parallel()
	m := newMerchant(t).paid()
	m.Notify = func(fakepg.Webhook) { t.Error("Kakao Pay has no webhooks") }
	_, err := m.ConsoleRefund(m.tid, 2200)
	require.NoError(t, err)
	require.Equal(t, amount(2200, 200, 0), m.order()["canceled_amount"])
	require.NotContains(t, m.lastRow(), "payload")
}

func TestFaults(t *testing.T) {
	t.Parallel()
	for kind, want := range map[fakepg.FaultKind]struct {
		code   int
		status string
	}{
		fakepg.Decline: {-780, "FAIL_PAYMENT"}, fakepg.Fail: {-500, "AUTH_PASSWORD"}, fakepg.FailAfter: {-500, "SUCCESS_PAYMENT"},
		fakepg.Throttle: {-429, "AUTH_PASSWORD"}, fakepg.RefuseKeys: {-401, "AUTH_PASSWORD"},
	} {
		m := newMerchant(t, kakao.BusyDuringApproval).authenticated() // an approval that has ended leaves nothing busy
		require.Equal(t, want.code, outcome(m.startApproval(kind)()), kind)
		require.Equal(t, want.status, outcome(m.order()), kind)
	}
	m := newMerchant(t)
	require.Subset(t, m.start("approve", fakepg.Fault{Kind: fakepg.Fail, Code: "USER_LOCKED"})()["extras"], object{"method_result_code": "USER_LOCKED"})
}

func TestQuirks_GiveTheOtherAnswer(t *testing.T) {
	t.Parallel()
	type answers = []any
	expired := func(m *merchant) any {
		m.authenticated().wait(15*time.Minute + time.Second)
		return outcome(m.order())
	}
	shownBy := func(m *merchant) any {
		first := outcome(m.order())
		m.wait(fakepg.DefaultLag)
		return answers{first, outcome(m.order())}
	}
	tests := map[fakepg.Quirk]struct {
		ask           func(*merchant) any
		without, with any
	}{
		kakao.IgnoresBalanceGuard: {func(m *merchant) any { m.paid().cancel(100, object{"cancel_available_amount": 200}); return m.held() }, 1_100_000, 1_099_900},
		kakao.RowsLackAmount:      {func(m *merchant) any { m.paid().cancel(100); return m.lastRow()["amount"] }, 100, nil},
		kakao.RowsLackPayload:     {func(m *merchant) any { m.paid().cancel(100); return m.lastRow()["payload"] }, "r1", nil},
		kakao.HidesCancelRows:     {func(m *merchant) any { m.paid().cancel(100); return m.lastRow()["payment_action_type"] }, "CANCEL", "PAYMENT"},
		kakao.LagsBehindCancel: {
			func(m *merchant) any { m.paid().cancel(1_100_000); return shownBy(m) },
			answers{"CANCEL_PAYMENT", "CANCEL_PAYMENT"}, answers{"SUCCESS_PAYMENT", "CANCEL_PAYMENT"},
		},
		kakao.LagsBehindApproval: {
			func(m *merchant) any { return shownBy(m.paid()) }, answers{"SUCCESS_PAYMENT", "SUCCESS_PAYMENT"}, answers{"AUTH_PASSWORD", "SUCCESS_PAYMENT"},
		},
		kakao.ApprovesAfterError: {
			func(m *merchant) any { m.authenticated().startApproval(fakepg.Fail)(); return shownBy(m) },
			answers{"AUTH_PASSWORD", "AUTH_PASSWORD"}, answers{"AUTH_PASSWORD", "SUCCESS_PAYMENT"},
		},
		kakao.UndoesLateApproval: {func(m *merchant) any {
			finish := m.authenticated().startApproval("")
			m.wait(12 * time.Second)
			return answers{outcome(finish()), outcome(m.order())}
		}, answers{"approved", "SUCCESS_PAYMENT"}, answers{-500, "CANCEL_PAYMENT"}},
		kakao.RetriesFailedApproval: {func(m *merchant) any { m.authenticated().startApproval(fakepg.Decline)(); return outcome(m.approve()) }, -708, "approved"},
		kakao.BusyDuringApproval:    {func(m *merchant) any { m.authenticated().startApproval(""); return outcome(m.order()) }, "AUTH_PASSWORD", -780},
		fakepg.FailureIsNotFinal: {func(m *merchant) any {
			m.ready()
			_, _ = m.Leave(fakepg.Purchase{OrderID: "ORDER_1"})
			left, finish := outcome(m.order()), m.authenticate("card").startApproval("")
			return answers{left, outcome(m.order()), outcome(finish())}
		}, answers{"QUIT_PAYMENT", "QUIT_PAYMENT", -400}, answers{"QUIT_PAYMENT", "FAIL_PAYMENT", "approved"}},
		fakepg.PaysOrderIDOnce:       {func(m *merchant) any { return outcome(m.paid().authenticated().approve()) }, "approved", -709},
		kakao.BareBeforeApproval:     {func(m *merchant) any { m.ready(); return m.order()["partner_order_id"] }, "ORDER_1", nil},
		kakao.KeepsStatusAfterExpiry: {expired, "FAIL_PAYMENT", "AUTH_PASSWORD"},
		kakao.ForgetsExpired:         {expired, "FAIL_PAYMENT", -721},
		kakao.OtherCodes:             {func(m *merchant) any { return outcome(m.paid().cancel(2_000_000)) }, -710, -781},
		kakao.OmitsNulls:             {func(m *merchant) any { return slices.Contains(fieldsOf(m.authenticated().approve()), "sid") }, true, false},
		kakao.WritesUTC:              {func(m *merchant) any { return m.ready()["created_at"] }, "2024-07-30T20:50:27", "2024-07-30T11:50:27"},
		kakao.RefusalEndsPayment: {
			func(m *merchant) any { m.authenticated().approve(object{"pg_token": "x"}); return outcome(m.approve()) }, "approved", -708,
		},
		kakao.RefusesOldCancels:      {func(m *merchant) any { m.paid().wait(91 * 24 * time.Hour); return outcome(m.cancel(100)) }, "PART_CANCEL_PAYMENT", -714},
		kakao.IgnoresToken:           {func(m *merchant) any { return outcome(m.authenticated().approve(object{"pg_token": "x"})) }, -705, "approved"},
		fakepg.ChargesInWindow:       {func(m *merchant) any { return m.authenticated().held() }, 0, 1_100_000},
		fakepg.ApprovesTwice:         {func(m *merchant) any { m.paid().approve(); return m.held() }, 1_100_000, 2_200_000},
		fakepg.ChargesDespiteRefusal: {func(m *merchant) any { m.authenticated().approve(object{"total_amount": 1}); return m.held() }, 0, 1_100_000},
		fakepg.HidesPayments:         {func(m *merchant) any { return outcome(m.paid().order()) }, "SUCCESS_PAYMENT", -721},
	}
	require.ElementsMatch(t, kakao.Protocol{}.Quirks().All(), slices.Collect(maps.Keys(tests)))
	for quirk, test := range tests {
		t.Run(string(quirk), func(t *testing.T) {
			t.Parallel()
			require.EqualValues(t, test.without, test.ask(newMerchant(t)))
			require.EqualValues(t, test.with, test.ask(newMerchant(t, quirk)))
		})
	}
}
