package webhookfn

import (
	"context"
	"net/http"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/httpapi"
)

func (a api) receive(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	name := payment.GatewayName(r.Path("gateway"))
	driver, ok := a.Webhooks.Gateways.Find(name).(gateway.WebhookDriver)
	if !ok {
		return httpapi.Response{}, apperr.Errorf(apperr.CodeNotFound, "no such gateway sends webhooks")
	}
	header := http.Header{}
	for key, value := range r.Event.Headers {
		header.Set(key, value)
	}
	contentType, body := driver.WebhookReply()
	return httpapi.Text(http.StatusOK, contentType, body), a.Webhooks.Receive(ctx, name, header, r.Body)
}
