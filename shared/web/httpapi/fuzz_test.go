package httpapi_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"
	"github.com/stretchr/testify/require"

	"hanbeon/functions/confirm/confirmfn"
	"hanbeon/functions/orders/ordersfn"
	"hanbeon/functions/prepare/preparefn"
	"hanbeon/functions/webhook/webhookfn"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/app"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit"
)

func send(t *testing.T, s *testkit.InMemory, function func(app.Core) httpapi.Function, order *payment.Order, event events.APIGatewayV2HTTPRequest) events.APIGatewayV2HTTPResponse {
	t.Helper()
	event.Headers = map[string]string{"authorization": "Bearer " + s.Settings.APIKey}
	event.PathParameters = map[string]string{
		"orderNo": order.OrderNo, "pgOrderId": testkit.PGOrderID, "token": order.CheckoutToken, "gateway": string(order.Attempts[0].Gateway),
	}
	resp, err := function(s.Core).Handle(t.Context(), event)
	require.NoError(t, err)
	require.NotEqual(t, http.StatusServiceUnavailable, resp.StatusCode, "input caused an internal error")
	return resp
}

// sendUnpaid sends one request to a stack whose gateways are down, and checks that the order is not paid.
func sendUnpaid(t *testing.T, function func(app.Core) httpapi.Function, route string, name payment.GatewayName, query, body string) events.APIGatewayV2HTTPResponse {
	t.Helper()
	s := testkit.NewInMemory(t)
	s.Clock.Rand = func() uint64 { return 1 } // so that the seeds can name the order
	order, _ := s.Authenticated(name, fakepg.Card)
	s.Clock.Rand = nil
	s.Lose("")
	resp := send(t, s, function, order, events.APIGatewayV2HTTPRequest{RouteKey: route, RawQueryString: query, Body: body})
	require.Contains(t, []payment.OrderStatus{payment.OrderOpen, payment.OrderProcessing}, s.Reread(order).Status())
	return resp
}

// For any body, sent any number of times, the gateway refunds exactly the amount in our response.
func FuzzRefund(f *testing.F) {
	f.Add(`{"refundId":"r","amount":1,"reason":"x","refundAccount":{"bank":"20","accountNumber":"1-2","holderName":"h"}}`)
	f.Add(`{"refundId":"r","amount":15000.0,"reason":" [hanbeon:x]"}`)
	f.Add(`{"refundId":"r","amount":15001,"reason":"x"}`)
	f.Add(`{"refundId":"r","amount":500,"taxFreeAmount":-1,"reason":"x"}`)
	f.Add(`{"refundId":"r","amount":500,"reason":"x","manual":true,"operator":"finance"}`)
	f.Fuzz(func(t *testing.T, body string) {
		for _, name := range gateways.All.Names() {
			s := testkit.NewInMemory(t)
			order, event := s.Confirmed(name, fakepg.Card), events.APIGatewayV2HTTPRequest{RouteKey: "POST /orders/{orderNo}/refunds", Body: body}
			first, again := send(t, s, ordersfn.New, order, event), send(t, s, ordersfn.New, order, event)
			require.Equal(t, first.Body, again.Body)

			var said wire.Refund
			if first.StatusCode == http.StatusOK {
				require.NoError(t, json.Unmarshal([]byte(first.Body), &said))
				require.Positive(t, said.Amount)
			}
			require.Equal(t, said.Amount, s.Reread(order).Refunded())
			if said.Source == payment.SourceManual {
				said.Amount = 0
			}
			require.EqualValues(t, testkit.Amount-said.Amount, s.Simulated[name].Entries("").Net())
		}
	})
}

func FuzzRequest(f *testing.F) {
	f.Add(`{"reference":"a","amount":15000.0,"orderName":"감귤","returnUrl":"https://shop.example","metadata":{"k":"v"}}`)
	f.Add(`{"orderNo":"SHOP-900314090000-0001","gateway":"nicepay","abandonDeposit":true}`)
	f.Add(`{"orderId":"` + testkit.PGOrderID + `","amount":"15000","paymentKey":"key1","status":"DONE"}`)
	f.Add(`{"amount":1e999999}`)
	f.Fuzz(func(t *testing.T, body string) {
		sendUnpaid(t, ordersfn.New, "POST /orders", "toss", "", body)
		sendUnpaid(t, preparefn.New, "POST /payments/prepare", "toss", "", body)
		require.NotEqual(t, http.StatusOK, sendUnpaid(t, confirmfn.New, "POST /payments/confirm", "toss", "", body).StatusCode)
	})
}

func FuzzReturnPage(f *testing.F) {
	f.Add("paymentKey=</script><script>alert(1)</script>&amount=1", "")
	f.Add("code=<!--&message=%3Cb%3E{{script}}", "")
	f.Add("", "authResultCode=0000&tid=%ff&authToken=<")
	f.Fuzz(func(t *testing.T, query, form string) {
		const route = "POST /return/{gateway}/{pgOrderId}/{token}"
		for _, name := range gateways.All.Names() {
			if page := sendUnpaid(t, confirmfn.New, route, name, query, form); len(form) <= httpapi.MaxBody {
				require.Equal(t, http.StatusOK, page.StatusCode)
				plain := sendUnpaid(t, confirmfn.New, route, name, "", "")
				require.Equal(t, strings.Count(plain.Body, "<"), strings.Count(page.Body, "<"), "the input added markup")
			}
		}
	})
}

func FuzzWebhook(f *testing.F) {
	f.Add(`{"eventType":"PAYMENT_STATUS_CHANGED","data":{"orderId":"` + testkit.PGOrderID + `","paymentKey":"key1","status":"DONE","totalAmount":15000}}`)
	f.Add(`{"orderId":"` + testkit.PGOrderID + `","secret":"s","status":"DONE"}`)
	f.Add(`{"resultCode":"0000","tid":"key1","orderId":"` + testkit.PGOrderID + `","status":"paid","amount":15000}`)
	f.Fuzz(func(t *testing.T, body string) {
		for _, driver := range gateways.All {
			resp := sendUnpaid(t, webhookfn.New, "POST /webhooks/{gateway}", driver.Name(), "", body)
			if _, sendsWebhooks := driver.(gateway.WebhookDriver); len(body) <= httpapi.MaxBody {
				require.Equal(t, sendsWebhooks, resp.Body == "OK", resp.Body)
			}
		}
	})
}
