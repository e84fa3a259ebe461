package sandbox_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/tests/testkit"
)

func TestControls_PlayTheTaxOfficeAndAnEscrowsBuyer(t *testing.T) {
	t.Parallel()
	s, err := sandbox.Start(t.Context(), sandbox.Options{Host: new(testkit.Clock), NoWebhooks: true})
	require.NoError(t, err)
	defer s.Close()
	type object = map[string]any
	for _, name := range []string{"toss", "nicepay"} {
		g := s.Gateways[name]
		post := func(status int, route string, body object) (ledger sandbox.Ledger) {
			t.Helper()
			resp, err := client.Client{URL: s.URL + "/sandbox/" + name}.Once(t.Context(), http.MethodPost, route, body)
			require.NoError(t, err)
			require.Equal(t, status, resp.Status, "%s: %s", route, resp.Body)
			require.NoError(t, json.Unmarshal(resp.Body, &ledger))
			return ledger
		}
		post(http.StatusBadRequest, "/authenticate", object{"orderId": "order_1", "amount": 9000, "method": "phone", "escrow": true})
		p := g.Authenticate(fakepg.Purchase{OrderID: "order_1", Amount: 9000, Method: fakepg.Transfer, CashReceipt: true, Escrow: true, EscrowProducts: 2})
		_, err := g.Approve(p.Key, "", 9000)
		require.NoError(t, err)

		receipt := post(http.StatusOK, "/receipts/answer", object{"orderId": "order"}).Receipts[0]
		require.Equal(t, fakepg.TaxAccepted, receipt.Issue().Answer)
		post(http.StatusBadRequest, "/receipts/reject", object{"receiptKey": receipt.Key})
		post(http.StatusOK, "/receipts/reject", object{"orderId": "order", "cancel": true})
		require.EqualValues(t, 7000, post(http.StatusOK, "/receipts/console-cancel", object{"receiptKey": receipt.Key, "amount": 2000}).Receipted)
		require.EqualValues(t, 9000, post(http.StatusOK, "/receipts/answer", object{}).Receipted)
		post(http.StatusOK, "/receipts/console-cancel", object{"receiptKey": receipt.Key, "amount": 1000})
		post(http.StatusOK, "/receipts/reject", object{"orderId": "order", "cancel": true})
		require.EqualValues(t, 9000, post(http.StatusOK, "/receipts/answer", object{}).Receipted, "a cancel that was already pending is rejected too")

		key := object{"paymentKey": p.Key}
		post(http.StatusBadRequest, "/escrow/confirm", key)
		require.Equal(t, fakepg.EscrowCancelRequested, post(http.StatusOK, "/escrow/request-cancel", key).Escrows[p.Key].Status)
		require.Equal(t, fakepg.EscrowInProgress, post(http.StatusOK, "/escrow/withdraw-cancel", key).Escrows[p.Key].Status)
		require.Len(t, post(http.StatusOK, "/escrow/console-delivery", key).Escrows[p.Key].Deliveries, 2)
		require.Equal(t, fakepg.EscrowConfirmed, post(http.StatusOK, "/escrow/confirm", key).Escrows[p.Key].Status)
	}
}

func TestSimulatedToss_RefusesAWidgetKeyForReceiptsAndEscrow(t *testing.T) {
	t.Parallel()
	g := testkit.NewInMemory(t).Simulated["toss"]
	for _, path := range []string{"/v1/cash-receipts?requestDate=2090-03-14", "/v2/escrows/nobodys"} {
		for _, key := range []string{faketoss.SecretKey, faketoss.WidgetSecretKey} {
			req := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil)
			req.SetBasicAuth(key, "")
			reply := g.Receive(g.Parse(g, req, nil), fakepg.Fault{})()
			require.Equal(t, key == faketoss.WidgetSecretKey, bytes.Contains(reply.Body, []byte("NOT_FOUND_MERCHANT")), "%s: %s", path, reply.Body)
		}
	}
}
