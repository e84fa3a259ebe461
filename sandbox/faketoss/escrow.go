package faketoss

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"hanbeon/sandbox/fakepg"
)

// Toss's escrow API is known only from integrators' code. The error codes in this file are made up, as is the webhook's body.

// What is not known about that API.
const (
	// BareEscrowReplies sends the object with no envelope, and FlatEscrowErrors sends errors as the v1 API does.
	BareEscrowReplies fakepg.Quirk = "bare_escrow_replies"
	FlatEscrowErrors  fakepg.Quirk = "flat_escrow_errors"
	// RefusesDeliveryCorrection refuses to change a delivery, even while its parcel is in transit.
	RefusesDeliveryCorrection fakepg.Quirk = "refuses_delivery_correction"
	// SendsNoEscrowWebhook tells the merchant nothing when an escrow's status changes.
	SendsNoEscrowWebhook fakepg.Quirk = "sends_no_escrow_webhook"
)

func escrowQuirks() []fakepg.Quirk {
	return []fakepg.Quirk{
		BareEscrowReplies, FlatEscrowErrors, RefusesDeliveryCorrection, SendsNoEscrowWebhook,
		fakepg.AllowsPartialBeforeDelivery, fakepg.RefusesPartialAfterConfirmation, fakepg.AcceptsSecondDelivery, fakepg.EscrowNotContracted,
	}
}

var carriers = []string{"CJ", "HJ", "PO", "LOTTE", "LG", "KD", "DS", "IY", "CI", "HA", "CN"}

type deliveryRequest struct {
	TargetType string `json:"targetType"`
	TargetID   string `json:"targetId"`
	Method     string `json:"deliveryMethod"`
	Shipment   struct {
		Carrier        string `json:"carrierCode"`
		TrackingNumber string `json:"trackingNumber"`
		ShippedAt      string `json:"shippedAt"`
	} `json:"shipment"`
}

func (r deliveryRequest) parcel() (_ fakepg.Parcel, valid bool) {
	s := r.Shipment
	_, err := time.Parse("2006-01-02T15:04:05+09:00", s.ShippedAt)
	return fakepg.Parcel{Courier: s.Carrier, TrackingNumber: s.TrackingNumber},
		r.Method == "SHIPMENT" && err == nil && slices.Contains(carriers, s.Carrier) && s.TrackingNumber != ""
}

const v2Path = "/v2/"

// parseV2 reads a request under [v2Path].
func parseV2(g *fakepg.Gateway, r *http.Request, req deliveryRequest) fakepg.Call {
	resource, id, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, v2Path), "/")
	call := fakepg.Call{PaymentKey: fakepg.PaymentKeyOf(id), Ref: r.Header.Get("Idempotency-Key"), Refusal: "INVALID_REQUEST"}
	call.Reshape = func(reply fakepg.Reply) fakepg.Reply { return nestError(g, reply) }
	switch get := r.Method == http.MethodGet; {
	case get && resource == "escrows":
		call.Op, call.Do = fakepg.OpEscrowLookUp, func() fakepg.Reply { return readEscrow(g, id) }
	case !get && resource == "deliveries" && id == "":
		call.Op, call.PaymentKey = fakepg.OpDelivery, fakepg.PaymentKeyOf(req.TargetID)
		call.Do = func() fakepg.Reply { return registerDelivery(g, req, r.Header.Get("Idempotency-Key")) }
	case !get && resource == "deliveries":
		call.Op, call.Do = fakepg.OpDeliveryCorrection, func() fakepg.Reply { return correctDelivery(g, id, req) }
	default:
		call.Do = func() fakepg.Reply { return fail("NOT_FOUND") }
	}
	return call
}

const v2Version, traceID = "2022-11-16", "00000000000000000000000000000000"

func nestError(g *fakepg.Gateway, reply fakepg.Reply) fakepg.Reply {
	if reply.Status == http.StatusOK || !json.Valid(reply.Body) || g.Has(FlatEscrowErrors) {
		return reply
	}
	return fakepg.JSON(reply.Status, object{"version": v2Version, "traceId": traceID, "error": json.RawMessage(reply.Body)})
}

func entityReply(g *fakepg.Gateway, entityType string, body object) fakepg.Reply {
	if g.Has(BareEscrowReplies) {
		return g.OK(body)
	}
	return g.OK(object{"version": v2Version, "traceId": traceID, "entityType": entityType, "entityBody": body})
}

func readEscrow(g *fakepg.Gateway, id string) fakepg.Reply {
	p, _ := g.Payment(fakepg.PaymentKeyOf(id))
	if p.Status != fakepg.Paid || p.Held.Key != id {
		return fail("NOT_FOUND_ESCROW")
	}
	return entityReply(g, "escrow", showEscrow(p))
}

func showEscrow(p fakepg.Payment) object {
	products, deliveries := []object{}, []string{}
	for _, id := range p.Held.Products {
		products = append(products, object{"id": id})
	}
	for _, d := range p.Held.Deliveries {
		deliveries = append(deliveries, d.ID)
	}
	cancelTypes := map[fakepg.EscrowStatus]any{fakepg.EscrowCancelRequested: "CUSTOMER", fakepg.EscrowCanceled: "TARGET_CANCELED"}
	return object{
		"id": p.Held.Key, "targetType": "PAYMENT", "targetId": p.Key, "status": strings.ToUpper(string(p.Held.Status)),
		"cancelType": cancelTypes[p.Held.Status], "products": products, "deliveryIds": deliveries,
	}
}

func registerDelivery(g *fakepg.Gateway, req deliveryRequest, ref string) fakepg.Reply {
	parcel, valid := req.parcel()
	if !valid || req.TargetType != "ESCROW_PRODUCT" {
		return fail("INVALID_REQUEST")
	}
	p, err := g.RegisterDelivery(req.TargetID, parcel, ref)
	if err != nil {
		return refuseDelivery(err)
	}
	return showDelivery(g, p.Held.Deliveries[len(p.Held.Deliveries)-1])
}

func correctDelivery(g *fakepg.Gateway, id string, req deliveryRequest) fakepg.Reply {
	parcel, valid := req.parcel()
	switch {
	case !valid:
		return fail("INVALID_REQUEST")
	case g.Has(RefusesDeliveryCorrection):
		return refuseDelivery(fakepg.ErrArrived)
	}
	corrected, err := g.CorrectDelivery(id, parcel)
	if err != nil {
		return refuseDelivery(err)
	}
	return showDelivery(g, corrected)
}

func refuseDelivery(err error) fakepg.Reply {
	switch {
	case errors.Is(err, fakepg.ErrDelivered):
		return fail("ALREADY_REGISTERED_DELIVERY")
	case errors.Is(err, fakepg.ErrArrived):
		return fail("NOT_UPDATABLE_DELIVERY")
	case errors.Is(err, fakepg.ErrEscrowState):
		return fail("INVALID_ESCROW_STATUS")
	default:
		return fail("NOT_FOUND_ESCROW")
	}
}

func showDelivery(g *fakepg.Gateway, d fakepg.Delivery) fakepg.Reply {
	return entityReply(g, "delivery", object{
		"id": d.ID, "targetType": "ESCROW_PRODUCT", "targetId": d.Product, "deliveryMethod": "SHIPMENT", "status": "IN_TRANSIT",
		"shipment": object{"carrierCode": d.Courier, "trackingNumber": d.TrackingNumber, "shippedAt": stamp(d.At)},
	})
}

// EscrowChanged implements [fakepg.EscrowNotifier].
func (Protocol) EscrowChanged(g *fakepg.Gateway, p fakepg.Payment) []fakepg.Webhook {
	if g.Has(SendsNoEscrowWebhook) {
		return nil
	}
	return []fakepg.Webhook{Sign(g.Now(), object{
		"eventType": "escrow.changed", "createdAt": stamp(g.Now()), "version": v2Version, "entityType": "escrow", "entityBody": showEscrow(p),
	})}
}
