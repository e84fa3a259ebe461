package tests

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
)

func TestAuthorization(t *testing.T) {
	t.Parallel()
	w := start(t, "toss", env("API_KEY", "sandbox-api-key the-next-key"))
	a, other := w.paid(), w.order()
	fill := strings.NewReplacer("{orderNo}", a.OrderNo, "{pgOrderId}", a.id, "{number}", "1", "{day}", "2090-03-13", "{month}", "2090-03")
	for path, item := range spec().Paths.Map() {
		for method, operation := range item.Operations() {
			wrong := []string{"", "wrong", a.OrderNo, other.CheckoutToken}
			if operation.Security == nil {
				wrong = append(wrong, a.CheckoutToken)
			} else if len(*operation.Security) == 0 {
				continue
			}
			body := a.fields
			switch path {
			case "/payments/prepare", "/payments/cash-receipt":
				body = object{"orderNo": a.OrderNo}
			case "/subscriptions/{subscriptionId}/page":
				body = object{"action": "cancel", "stamp": "1", "requestId": "request-1"}
			}
			for _, credential := range wrong {
				w.callAs(client.Client{Credential: credential}, method, fill.Replace(path), body).is(http.StatusUnauthorized)
			}
		}
	}
	const absent = "/payments/SHOP-900314090000-0000_1"
	require.Equal(t, other.asBuyer(get, "/payments/"+a.id, nil).Body, other.asBuyer(get, absent, nil).Body, "existence leaks")
	w.call(get, absent, nil).is(http.StatusNotFound, "not_found")
	w.callAs(client.Client{Credential: "the-next-key"}, get, a.path(""), nil).is(http.StatusOK)
}
