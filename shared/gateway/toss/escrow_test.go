package toss_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit"
)

func TestReadEscrow_ReadsEachShapeOfReply(t *testing.T) {
	t.Parallel()
	const escrow = `{"id":"e1","status":"CANCEL_REQUESTED","products":[{"id":"p1"},{"id":2}],"deliveryIds":["d1"]}`
	whole := &payment.EscrowState{Status: payment.EscrowCancelRequested, Products: []string{"p1", "2"}, Deliveries: []string{"d1"}}
	for body, want := range map[string]*payment.EscrowState{
		escrow: whole, `{"version":"2022-11-16","entityType":"escrow","entityBody":` + escrow + `}`: whole,
		`{"id":"e1","status":"NEW","products":null,"deliveryIds":null}`: {},
		`{"entityBody":null,"error":{"code":"X"}}`:                      nil, `{"entityBody":{}}`: nil, "[]": nil, escrow[:20]: nil,
	} {
		g, _ := answering(http.StatusOK, body)
		state, answer := g.ReadEscrow(t.Context(), "e1")
		if require.Equal(t, want != nil, answer.Verdict == payment.Found, body); want != nil {
			require.Equal(t, *want, state, body)
		}
	}
}

func TestDelivery_AnUnlistedCodeIsARefusalButAServerErrorIsNot(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status int
		body   string
		want   payment.Verdict
	}{
		{400, `{"error":{"code":"NEW_CODE"}}`, payment.Refused}, {400, `{"code":"NEW_CODE"}`, payment.Refused},
		{500, `{"error":{"code":"NEW_CODE"}}`, payment.Unknown}, {400, `{"error":{"code":"PROVIDER_ERROR"}}`, payment.Unknown},
		{409, `{"error":{"code":"IDEMPOTENT_REQUEST_PROCESSING"}}`, payment.Unknown}, {404, `{"error":"Not Found"}`, payment.Unknown},
	} {
		g, canned := answering(c.status, c.body)
		require.Equal(t, c.want, g.RegisterDelivery(t.Context(), "p1", "ref", payment.Delivery{Courier: "CJ", TrackingNumber: "123456"}, testkit.Epoch).Verdict, c.body)
		require.Regexp(t, `^\{"targetType":"ESCROW_PRODUCT","targetId":"p1","deliveryMethod":"SHIPMENT",`+
			`"shipment":\{"carrierCode":"CJ","trackingNumber":"123456","shippedAt":"[\d-]+T[\d:]+\+09:00"\}\}`, string(canned.Sent))
	}
}
