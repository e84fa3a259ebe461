package gateway

import (
	"context"
	"time"

	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/payment"
)

// ReceiptIssuer is a [Gateway] that issues cash receipts after a payment. It is also a [ReceiptLister] or a [ReceiptReader].
type ReceiptIssuer interface {
	// ReceiptCapabilities fails if our keys may not make these calls. The error names the setting to add.
	ReceiptCapabilities() (cashreceipt.Capabilities, error)
	// IssueReceipt and CancelReceipt must act at most once for each Ref.
	IssueReceipt(ctx context.Context, call cashreceipt.Outgoing, orderName string) cashreceipt.Reply
	CancelReceipt(ctx context.Context, call cashreceipt.Outgoing) cashreceipt.Reply
}

// ReceiptLister is a [ReceiptIssuer] that lists the issues and cancels of a day.
type ReceiptLister interface {
	// ReceiptsOn lists a KST day, given as yyyy-mm-dd. The verdict is Found only if the list is complete, and
	// Refused only if the merchant's contract has no receipts.
	ReceiptsOn(ctx context.Context, day string) ([]cashreceipt.Row, payment.Answer)
}

// ReceiptReader is a [ReceiptIssuer] that looks a receipt up by the gateway's id for it.
type ReceiptReader interface {
	ReadReceipt(ctx context.Context, key string) cashreceipt.Sighting
}

// EscrowTracker is a [Gateway] with calls for an escrow. They are made only for a payment whose snapshot says that its
// escrow is tracked. A call that succeeds has the verdict Found.
type EscrowTracker interface {
	ReadEscrow(ctx context.Context, key string) (payment.EscrowState, payment.Answer)
	// RegisterDelivery gives one of the escrow's products its delivery. ref is the idempotency key.
	RegisterDelivery(ctx context.Context, product, ref string, d payment.Delivery, shippedAt time.Time) payment.Answer
	// CorrectDelivery replaces the parcel of one of the escrow's deliveries.
	CorrectDelivery(ctx context.Context, delivery string, d payment.Delivery, shippedAt time.Time) payment.Answer
}
