package fakepg

import (
	"encoding/json"
	"net/http"
)

// Op is a kind of call, by which faults are aimed.
type Op string

// The kinds of call.
const (
	OpBegin       Op = "begin"
	OpApprove     Op = "approve"
	OpLookUp      Op = "lookup"
	OpCancel      Op = "cancel"
	OpNetCancel   Op = "netcancel"
	OpList        Op = "list"
	OpSettlements Op = "settlements"
	OpIssue       Op = "issue"
	OpCharge      Op = "charge"
	OpDeleteKey   Op = "delete"

	OpReceiptIssue       Op = "receipt_issue"
	OpReceiptCancel      Op = "receipt_cancel"
	OpReceiptList        Op = "receipt_list"
	OpReceiptLookUp      Op = "receipt_lookup"
	OpEscrowLookUp       Op = "escrow_lookup"
	OpDelivery           Op = "delivery"
	OpDeliveryCorrection Op = "delivery_correction"
)

// Protocol is one gateway's protocol over the book.
type Protocol interface {
	Name() string
	Quirks() Behaviours
	Traits() Traits
	// Parse reads a request, without acting on it.
	Parse(g *Gateway, r *http.Request, body []byte) Call
	// Error is the gateway's reply for a code. A zero status means the usual one.
	Error(code string, status int) Reply
	// Codes are the defaults of injected faults.
	Codes() Codes
	// Callback is what the payment window hands the browser.
	Callback(p Payment) map[string]string
	Webhooks(g *Gateway, p Payment, e Entry) []Webhook
}

// Codes are a gateway's words for common errors. Later is empty at a gateway
// that has no code for "try again later", and Throttled at a gateway whose HTTP 429 has no code.
type Codes struct{ Declined, Unclear, Refused, Busy, Later, BadKeys, Throttled string }

// Call is a parsed request.
type Call struct {
	Op         Op
	OrderID    string
	PaymentKey string
	// ReplayKey, if set, is the idempotency key: every repeat under it gets the first call's reply.
	ReplayKey string
	// Ref is the id that a cancel was sent under.
	Ref string
	// Partial is set on a cancel that names an amount. Where every cancel does, the amount is not the whole payment.
	Partial bool
	Do      func() Reply
	// Begin, if set, runs as soon as the gateway starts on the call, which may be long before Do.
	Begin func()
	// Failed, if set, runs in place of Do when a fault makes the call fail with a code.
	Failed func(code string)
	// Declined, if set, runs in place of Do when a fault declines the card with a code.
	Declined func(code string) Reply
	// Refusal, if set, replaces [Codes.Refused] for this call.
	Refusal string
	// Reshape, if set, rewrites every reply, for an API whose errors have another form than [Protocol.Error] gives.
	Reshape func(Reply) Reply
}

// Reply is a response.
type Reply struct {
	Status int
	Body   []byte
}

// JSON builds a reply.
func JSON(status int, body any) Reply {
	encoded, err := json.Marshal(body)
	if err != nil {
		panic(err)
	}
	return Reply{Status: status, Body: encoded}
}

// Webhook is a notice for the merchant.
type Webhook struct {
	Header http.Header
	Body   []byte
}
