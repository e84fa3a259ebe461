package tests

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox"
	"hanbeon/shared/web/wire"
)

func TestBadInput_NamesTheFieldAndWritesNothing(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	open, paid := w.order().authenticate(), w.paid()
	korean := func(n int) string { return strings.Repeat("감", n) }
	amounts := []any{nil, 0, -1, 1.5, 1_000_000_001, json.Number("99999999999999999999"), json.Number("1e400"), "15,000", true, []int{1}}
	manyKeys := object{}
	for i := range 21 {
		manyKeys[fmt.Sprint(i)] = ""
	}
	account := func(number string) object {
		return object{"bank": "20", "accountNumber": number, "holderName": "예금주"}
	}

	routes := []struct {
		path string
		body object
		bad  map[string][]any
	}{
		{"/orders", orderBody(), map[string][]any{
			"amount": append(amounts, "15000"), "taxFreeAmount": {-1, price + 1, 0.5}, "expiresInSeconds": {0, -1, 1 << 62, "60"},
			"reference": {nil, "", " ", 7, korean(129), "A-1 ", "A\n1", "A\u200b1", "\u110c\u116e"}, "orderName": {nil, "", 7, korean(101)},
			"returnUrl": {"javascript:alert(1)", "ftp://shop.example", "/done", "https://", "https://shop.example/" + korean(1000)},
			"metadata":  {"x", object{"n": 1}, object{korean(41): ""}, object{"k": korean(501)}, manyKeys}, "return_url": {"https://shop.example"},
		}},
		{"/payments/prepare", object{"orderNo": open.OrderNo}, map[string][]any{"orderNo": {nil, "", 7}, "gateway": {"x", 7}, "abandonDeposit": {"yes"}}},
		{"/payments/confirm", open.fields, map[string][]any{
			"amount": append(amounts, "", "1.5", "-1"), "orderId": {nil, 7, open.OrderNo}, "paymentKey": {nil, "", 7, "a/b", "..", "키", strings.Repeat("k", 201)},
		}},
		{paid.path("/refunds"), object{"refundId": "r1", "amount": 1000, "reason": "고객 요청"}, map[string][]any{
			"amount": amounts, "refundId": {nil, 7, korean(65), "gateway:1", " r1"}, "reason": {nil, korean(201)}, "taxFreeAmount": {-1, 1001},
			"manual": {"yes", true}, "manul": {true}, "refundAccount": {"x", object{}, account("12x3"), account("")},
		}},
	}
	calls := w.aws.during(func() {
		for _, route := range routes {
			for field, values := range route.bad {
				for _, value := range values {
					r := w.call(post, route.path, route.body.with(object{field: value}))
					require.Equal(t, http.StatusBadRequest, r.Status, "%s: %s = %v", route.path, field, value)
					require.Contains(t, r.Problem().Detail, field)
				}
			}
			for _, body := range []string{"{", "[]", `"x"`, "reference=1", `{"a":1}{`, "{\"orderName\":\"\xb0\xa8\"}"} {
				w.call(post, route.path, []byte(body)).is(http.StatusBadRequest, "invalid_request")
			}
			w.call(post, route.path, route.body.with(object{"x": strings.Repeat(" ", 64<<10)})).is(http.StatusRequestEntityTooLarge, "too_large")
		}
		for _, query := range []string{"status=paid_out", "from=someday", "limit=0", "cursor=%21", "ref=1", "reference=", "reference=a&pgOrderId=b", "from=2090-02-02&to=2090-01-01"} {
			w.call(get, "/orders?"+query, nil).is(http.StatusBadRequest, "invalid_request")
		}
	})
	require.Zero(t, writes(calls))
	require.Len(t, w.gateway.Calls(""), 1)
}

func TestInput_AsPeopleSendIt(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	name := strings.Repeat("귤", 100)
	clean := w.call(post, "/orders", object{"reference": "주문 #1/2", "amount": price, "orderName": name}).is(http.StatusCreated)

	// curl's default content type makes API Gateway encode the body in base64.
	asCurl := client.Client{Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Authorization": {"bearer  " + sandbox.APIKey}}}
	untidy := "\uFEFF{\r\n\"reference\": \"\\uc8fc\\ubb38 #1/2\", \"amount\": 15000.0, \"orderName\": \"" + name + "\", \"returnUrl\": null, \"taxFreeAmount\": null}\r\n"
	require.Equal(t, string(clean.Body), string(w.callAs(asCurl, post, "/orders", []byte(untidy)).Body))

	order := decode[wire.Order](clean)
	require.Equal(t, name, order.Name)
	require.Equal(t, []string{order.OrderNo}, w.list("reference=%EC%A3%BC%EB%AC%B8+%231%2F2"))
	require.Equal(t, []string{order.OrderNo}, w.list("status=open&from=2090-03-14T09:00:00+09:00&to=2090-03-14"))
}

func TestBilling_BadInputNamesItsField(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	m := w.member(object{"startsAt": "2090-04-01T00:00:00+09:00", "taxFreeAmount": 900})
	c, pending, long := m.card, w.newCard(), strings.Repeat("가", 1001)
	unknown := "card_" + strings.Repeat("A", 26)
	for _, route := range []struct {
		path string
		good object
		bad  map[string][]any
	}{
		{"/cards", cardBody(), map[string][]any{
			"reference": {nil, "", long, 7}, "customerId": {nil, " ", long}, "returnUrl": {"javascript:alert(1)", "/done"}, "cardNumber": {"4111"},
		}},
		{pending.path("/confirm"), object{"authKey": pending.authKey, "customerKey": pending.Window.CustomerKey}, map[string][]any{
			"authKey": {nil, " ", long, "a b"}, "customerKey": {nil, "other"},
		}},
		{c.bill().path("/charge"), object{"chargeId": "first", "cardId": c.CardID}, map[string][]any{
			"chargeId": {nil, "", long}, "cardId": {nil, "7", unknown, m.id}, "amount": {1},
		}},
		{"/subscriptions", c.terms(), map[string][]any{
			"reference": {nil, long}, "cardId": {nil, unknown}, "amount": {nil, 0, 99, -fee, 9900.5, "많이", 1e12}, "taxFreeAmount": {-1, fee + 1},
			"orderName": {nil, long}, "interval": {nil, "monthly", "day", 1}, "metadata": {"text", object{"a": long}},
			"startsAt": {"tomorrow", "2090-03-13T00:00:00+09:00", "2099-01-01T00:00:00Z", "2090-02-30", "2090-05", 1}, "trialDays": {7},
		}},
		{m.path("/cancel"), object{}, map[string][]any{"when": {nil, "later", true}}},
		{m.path("/card"), object{}, map[string][]any{"cardId": {nil, unknown, w.registered(object{"customerId": "another"}).CardID}}},
		{m.path("/price"), object{"amount": fee + 1000, "taxFreeAmount": 0, "consentedAt": "2090-03-14T08:00:00+09:00"}, map[string][]any{
			"amount": {nil, 99}, "taxFreeAmount": {nil, 2 * fee}, "consentedAt": {nil, "yes", "2090-03-20T00:00:00+09:00"},
		}},
	} {
		for field, values := range route.bad {
			for _, value := range values {
				var r reply
				require.Zero(t, writes(w.aws.during(func() { r = w.call(post, route.path, route.good.with(object{field: value})) })), "%s %v", field, value)
				require.Contains(t, r.is(http.StatusBadRequest).Problem().Detail, field, "%s %.20v", route.path, value)
			}
		}
	}
	for path, field := range map[string]string{"/cards": "customerId", "/subscriptions?status=frozen": "status", "/subscriptions?customerId=": "customerId"} {
		require.Contains(t, w.call(get, path, nil).is(http.StatusBadRequest).Problem().Detail, field)
	}
	w.call(get, "/cards/"+unknown, nil).is(http.StatusNotFound)
	w.call(get, "/subscriptions/"+c.CardID, nil).is(http.StatusNotFound)
	w.call(post, "/subscriptions", pending.terms()).is(http.StatusGone, "card_unusable")
}
