package toss

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway/gatewayhttp"
	"hanbeon/shared/payments/payment"
)

// We know the calls in this file only from integrators' code, and not from Toss's own guide. The quirks in
// sandbox/faketoss/escrow.go list what is in doubt.

// entity is an object of Toss's v2 API: an escrow or a delivery. It has only the fields that we use.
type entity struct {
	ID       gatewayhttp.Text `json:"id"`
	Status   string           `json:"status"`
	Products []struct {
		ID gatewayhttp.Text `json:"id"`
	} `json:"products"`
	Deliveries []gatewayhttp.Text `json:"deliveryIds"`
}

var escrowStatuses = map[string]payment.EscrowStatus{
	"IN_PROGRESS": payment.EscrowInProgress, "CANCEL_REQUESTED": payment.EscrowCancelRequested,
	"CONFIRMED": payment.EscrowConfirmed, "CANCELED": payment.EscrowCanceled,
}

// shownEscrow returns nil unless the payment is in escrow. Only useEscrow tells: a virtual account has no escrowKey
// before its deposit.
func (g *Gateway) shownEscrow(p paymentObject) *payment.ShownEscrow {
	if p.UseEscrow != "true" {
		return nil
	}
	return &payment.ShownEscrow{Key: string(p.EscrowKey), Tracked: extrasKey(g.config) != ""}
}

// sendV2 calls Toss's v2 API. The reply has its object either under entityBody or at the top level.
func (g *Gateway) sendV2(ctx context.Context, call column, request gatewayhttp.Request) (entity, payment.Answer) {
	reply := g.extras.Send(ctx, request)
	var body struct {
		entity
		Wrapped *entity `json:"entityBody"`
	}
	if reply.Status == http.StatusOK && reply.Decode(&body) {
		if body.Wrapped != nil {
			body.entity = *body.Wrapped
		}
		if body.ID != "" {
			return body.entity, payment.Answer{Verdict: payment.Found}
		}
	}
	answer := readError(call, reply)
	if reply.Status >= http.StatusInternalServerError {
		answer.Verdict = payment.Unknown // we do not know this API's codes, so a server error is never a refusal
	}
	return entity{}, answer
}

// ReadEscrow implements [gateway.EscrowTracker].
func (g *Gateway) ReadEscrow(ctx context.Context, key string) (payment.EscrowState, payment.Answer) {
	escrow, answer := g.sendV2(ctx, onList, gatewayhttp.Request{Method: http.MethodGet, Path: "/v2/escrows/" + url.PathEscape(key)})
	state := payment.EscrowState{Status: escrowStatuses[escrow.Status]}
	for _, product := range escrow.Products {
		state.Products = append(state.Products, string(product.ID))
	}
	for _, id := range escrow.Deliveries {
		state.Deliveries = append(state.Deliveries, string(id))
	}
	return state, answer
}

type deliveryRequest struct {
	TargetType string `json:"targetType,omitempty"`
	TargetID   string `json:"targetId,omitempty"`
	Method     string `json:"deliveryMethod"`
	Shipment   struct {
		Carrier        string `json:"carrierCode"`
		TrackingNumber string `json:"trackingNumber"`
		ShippedAt      string `json:"shippedAt"`
	} `json:"shipment"`
}

// RegisterDelivery implements [gateway.EscrowTracker].
func (g *Gateway) RegisterDelivery(ctx context.Context, product, ref string, d payment.Delivery, shippedAt time.Time) payment.Answer {
	body := shipment(d, shippedAt)
	body.TargetType, body.TargetID = "ESCROW_PRODUCT", product
	return g.postDelivery(ctx, gatewayhttp.Request{Path: "/v2/deliveries", IdempotencyKey: ref, Body: body})
}

// CorrectDelivery implements [gateway.EscrowTracker].
func (g *Gateway) CorrectDelivery(ctx context.Context, delivery string, d payment.Delivery, shippedAt time.Time) payment.Answer {
	return g.postDelivery(ctx, gatewayhttp.Request{Path: "/v2/deliveries/" + url.PathEscape(delivery), Body: shipment(d, shippedAt)})
}

func shipment(d payment.Delivery, shippedAt time.Time) deliveryRequest {
	body := deliveryRequest{Method: "SHIPMENT"}
	body.Shipment.Carrier, body.Shipment.TrackingNumber = d.Courier, d.TrackingNumber
	body.Shipment.ShippedAt = shippedAt.In(clock.KST).Format(time.RFC3339)
	return body
}

func (g *Gateway) postDelivery(ctx context.Context, request gatewayhttp.Request) payment.Answer {
	request.Method = http.MethodPost
	_, answer := g.sendV2(ctx, onDelivery, request)
	return answer
}
