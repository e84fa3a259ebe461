package gateway

import (
	"context"
	"net/http"
	"time"

	"hanbeon/shared/payments/payment"
)

// Beginner is a [Gateway] at which a payment begins with a call, before the buyer sees a window.
type Beginner interface {
	// Begin registers a payment, which moves no money. Prepare stores the session on the attempt before the browser
	// sees its window, so a session that was not stored can never be paid. The verdict is Found with a session, and
	// only then.
	Begin(ctx context.Context, order *payment.Order, pgOrderID, returnURL string) (*payment.Session, payment.Answer)
}

// NetCanceler is a [Gateway] with a call for a net-cancel (망취소). Its capabilities have a NetCancelWindow.
type NetCanceler interface {
	// NetCancel undoes any approval that was made under the query's order id.
	NetCancel(ctx context.Context, query Query) payment.Answer
}

// TransactionLister is a [Gateway] that lists its transactions. Any other is audited by looking our own payments up.
type TransactionLister interface {
	// Transactions lists the merchant account's transactions between two times. A row that moved no money has
	// a zero amount. If the list is incomplete, it returns the rows that it could read and an error, which
	// [GapsOf] explains. A cancel that another program made can have the id of that cancel as its PGOrderID.
	Transactions(ctx context.Context, from, to time.Time) ([]payment.Movement, error)
	// ListMayMerge reports whether the transaction list may show a payment and its cancel as a single row.
	// That row can be on the day of the payment or on the day of the cancel.
	ListMayMerge() bool
}

// SettlementLister is a [Gateway] that lists its fees and payouts.
type SettlementLister interface {
	// Settlements lists the settlement rows that the gateway has for a KST day. It treats an incomplete
	// list, and another program's cancel, as [TransactionLister.Transactions] does.
	Settlements(ctx context.Context, day time.Time) ([]Settlement, error)
}

// WebhookDriver is the [Driver] of a gateway that sends webhooks. Its [Gateway] is a [WebhookReader].
type WebhookDriver interface {
	// WebhookReply is the response that acknowledges a webhook, so that the gateway stops retrying it.
	WebhookReply() (contentType, body string)
}

// WebhookReader is a [Gateway] that sends webhooks.
type WebhookReader interface {
	// ReadWebhook verifies and parses a webhook. It returns false if the signature is wrong, or if the
	// webhook is about neither a payment nor a billing key.
	ReadWebhook(header http.Header, body []byte) (Notice, bool)
}

// Notice is the content of a webhook. It is never trusted as proof: a look-up or a charge must confirm it.
type Notice struct {
	PGOrderID  string
	PaymentKey string
	// If HasSecret is true, the caller must compare Secret with the secret of the attempt's virtual account.
	Secret    string
	HasSecret bool
	// PlainApproval is true if the webhook only reports that a payment was approved.
	PlainApproval bool
	// DeletedKey is set if the webhook reports that this billing key was deleted. The other fields are then
	// empty.
	DeletedKey string
}

// KeyDoubter is a [Gateway] whose keys can pass every call that the doctor makes, and still be of the wrong kind.
type KeyDoubter interface {
	// DoubtAboutKeys says what looks wrong with the keys, and what to do. Both are empty if nothing does.
	DoubtAboutKeys() (doubt, fix string)
}
