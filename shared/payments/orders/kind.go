package orders

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/base/version"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

const kindName = "ORDER"

// Kind describes how an order is stored.
//
// An item has room for one entry in the search index, and a further item costs three write units. So
// the search terms are spread over items that are written anyway:
//
//	the order                its amount
//	its reference claim      its reference
//	a charge's CHARGE item   that charge's approval number
//
// A customer id, each part of a buyer, a virtual account, and the amount of a late charge need a TERM item of their own.
var Kind = &engine.Kind[*payment.Order]{
	Name: kindName,
	New:  func() *payment.Order { return new(payment.Order) },

	Format:       version.Format,
	FormatOf:     formatOf,
	Upgrade:      upgradeOrder,
	UpgradeTimer: payment.Format1Timers,

	Listing: func(o *payment.Order) engine.Listing {
		listing := termListing(o, AmountTerm(o.Amount), o.CreatedAt)
		listing.List = statusList(o.Status())
		return listing
	},
	ClaimListing: func(o *payment.Order, claim engine.Key) engine.Listing {
		if claim != ReferenceKey(o.Reference) {
			return engine.Listing{}
		}
		return termListing(o, TermOf(FieldReference, o.Reference), o.CreatedAt)
	},
	IndexItems: indexItems,

	CreatedAt: func(o *payment.Order) time.Time { return o.CreatedAt },
	Due:       (*payment.Order).Due,
	Events: engine.EventKind[*payment.Order]{
		Name: "EVENT", Format: plainFormat, Decode: engine.DecodeEvent[payment.Event], LogFields: eventLogFields,
		Pending: func(o *payment.Order) []record.Event { return engine.EventsAs[record.Event](withSales(o)) },
	},

	Busy: (*payment.Order).BusyError,
	WithID: func(ctx context.Context, id string) context.Context {
		if orderNo, isAttempt := payment.OrderNoOf(id); isAttempt {
			return telemetry.With(telemetry.With(ctx, "orderNo", orderNo), "pgOrderId", id)
		} else if payment.ValidOrderNo(id) {
			return telemetry.With(ctx, "orderNo", id)
		}
		return ctx
	},
}

// plainFormat is the format of every event, and of an order that needs no newer one.
const plainFormat = 2

// formatOf returns the newest format for an order that the last release would get wrong, so that it refuses to read the
// order after a rollback. That release would:
//   - let a credit be refunded as well
//   - drop the session that names the only payment which an attempt may approve
//   - resend a refund that is not idempotent
//   - refund without cancelling our cash receipt, and forget an escrow that waits for its delivery
func formatOf(o *payment.Order) int64 {
	usesNewFeature := func(a payment.Attempt) bool { return a.Session != nil || a.OwnReceipt != nil || a.Escrow != nil }
	sendOnce := func(r payment.Refund) bool { return r.SendOnce }
	if o.Credit != nil || slices.ContainsFunc(o.Attempts, usesNewFeature) || slices.ContainsFunc(o.Refunds, sendOnce) {
		return version.Format
	}
	return plainFormat
}

// eventLogFields also emits the metrics that count events.
func eventLogFields(o *payment.Order, event record.Event) []slog.Attr {
	e := event.(payment.Event)
	fields := []slog.Attr{slog.String("orderStatus", string(e.OrderStatus))}
	if e.Type == payment.EventRefundFailed {
		fields = append(fields, slog.String("gatewayCode", e.Failure.Code), telemetry.RefundsRefused.Of(1))
	}
	// Only a renewal's first try is counted, because retries after a decline are expected to fail more often.
	failed := e.Type == payment.EventPaymentFailed
	if o.SubscriptionID != "" && (failed || e.Type == payment.EventPaymentCompleted) && e.PGOrderID == o.Attempts[0].PGOrderID {
		fields = append(fields, telemetry.Renewals.Of(1), telemetry.RenewalsFailed.If(failed))
	}
	return fields
}
