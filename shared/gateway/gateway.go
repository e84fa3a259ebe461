// Package gateway defines the interfaces that hanbeon needs from a payment gateway. Each gateway has an
// adapter in a subpackage, and is registered by one line in package gateways.
package gateway

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// Config holds the URL and the API keys with which a shop calls one gateway.
type Config struct {
	// URL overrides the gateway's API address. It is normally empty.
	URL                  string
	ClientKey, SecretKey string
	// WebhookKey verifies webhook signatures, if the gateway has a separate key for that.
	WebhookKey string
	// ExtrasKey is a second secret key of the same merchant account, if SecretKey may not make the calls for cash
	// receipts and escrow.
	ExtrasKey string
	// Billing is set if the shop has a second merchant account for saved cards.
	Billing BillingKeys
}

// SetUp reports whether the shop has given any key.
func (c Config) SetUp() bool { return c.SecretKey != "" || c.ClientKey != "" }

// Driver is the part of an adapter that makes no calls: names, settings, key validation, and reading what the
// browser brings back. Connect turns it into a [Gateway].
type Driver interface {
	Name() payment.GatewayName
	// Title is the gateway's display name.
	Title() (korean, english string)
	// Settings returns the name of the setting that holds the URL, and maps the name of each key's setting to
	// the field of c that receives the value.
	Settings(c *Config) (url string, keys map[string]*string)
	// BaseURL is the API address that calls are sent to.
	BaseURL(c Config) string
	// Livemode reports whether the keys move real money.
	Livemode(c Config) bool
	// Check validates the keys. If they cannot be used safely, the error names the settings to fix.
	Check(c Config) error
	// CheckTestKeys returns an error unless the keys are clearly test keys.
	CheckTestKeys(c Config) error
	// Connect returns a client of the gateway. The config must have passed Check.
	Connect(c Config, transport http.RoundTripper, h clock.Host) Gateway

	// Methods lists the ways to pay whose window the gateway can open directly.
	Methods() []payment.Method
	// ReturnFields lists the fields that the payment window gives to the browser and that confirm needs,
	// besides orderId and amount.
	ReturnFields() []string
	// ReadReturn reads the result of the payment window. If the buyer was not authenticated, failure is the
	// gateway's reason, if the gateway gave one.
	ReadReturn(fields Fields) (authenticated bool, failure apperr.Reason)
	// BuyerCanceled reports whether a failure code from the window means that the buyer chose to leave.
	BuyerCanceled(code string) bool
	// Authorization returns the value in the fields that lets the payment be approved, or a validation error. The
	// value is also the payment key, unless the gateway is a [Beginner].
	Authorization(fields Fields) (string, error)
	// MethodKind translates the gateway's name for a payment method. It returns "" for an unknown name.
	MethodKind(method string) payment.MethodKind
	// SetupAdvice is the advice that `hanbeon doctor` prints when the gateway refuses our calls.
	SetupAdvice() string
}

// Gateway is a client of one merchant account at a gateway. No method retries a request that can move money.
// A method that returns a [payment.Answer] reports every failure in that answer, timeouts included.
//
// What only some gateways do is in the optional interfaces of optional.go, methods.go, receipts.go and billing.go.
type Gateway interface {
	Capabilities() payment.Capabilities
	// Window returns what a page needs to open the attempt's payment window. It does not call the gateway.
	Window(order *payment.Order, attempt *payment.Attempt, returnURL string) Window
	// Verify validates what the browser brought back from the payment window. It does not call the gateway.
	Verify(auth Authentication) error

	// Approve asks the gateway to charge an authenticated payment, or to issue its virtual account (승인).
	Approve(ctx context.Context, query Query, authorization string, amount money.Won) payment.Answer
	// LookUp reads a payment's current state. It moves no money.
	LookUp(ctx context.Context, query Query) payment.Answer
	// CancelAll gives the payment's whole balance back, or closes a virtual account that has no deposit.
	CancelAll(ctx context.Context, query Query, ref string) payment.Answer
	// RefundForm decides how a refund of this attempt must be sent, or returns an error if the gateway would
	// not accept the refund. It does not call the gateway.
	RefundForm(order *payment.Order, attempt *payment.Attempt, req payment.RefundRequest) (payment.RefundForm, error)
	// Refund gives back at most the refund's amount. If the gateway's capabilities have ResendsRefund, the refund's
	// Key identifies the request, so that a resend cannot pay twice.
	Refund(ctx context.Context, query Query, refund payment.Refund) payment.Answer
}

// Query identifies a payment to its gateway: by its payment key if that is known, and otherwise by our order id.
type Query struct {
	PaymentKey string
	PGOrderID  string
	// SentAt is when the approval or the charge was sent. Some gateways need that date to find an order id.
	SentAt time.Time
	// Session is what [Beginner.Begin] returned for the attempt, or nil.
	Session *payment.Session
}

// QueryFor returns the query for an attempt's payment.
func QueryFor(a *payment.Attempt) Query {
	return Query{PaymentKey: a.PaymentKey, PGOrderID: a.PGOrderID, SentAt: a.StartedAt, Session: a.Session}
}

// Window is what a page needs to open the gateway's payment window. That is either a redirect, or the arguments of
// a call to the gateway's browser SDK.
type Window struct {
	Redirect *Redirect `json:"redirect,omitempty"`

	ClientKey string `json:"clientKey,omitempty"`
	// Amount and Request are in the shape that the gateway's SDK takes.
	Amount  any `json:"amount,omitempty"`
	Request any `json:"request,omitempty"`
}

// Redirect has the address of a payment window for each kind of browser. App is for the web view of a shop's own app.
type Redirect struct {
	Desktop string `json:"desktop"`
	Mobile  string `json:"mobile"`
	App     string `json:"app,omitempty"`
}

// Fields are the values that a payment window gave to the browser, under the gateway's own field names.
type Fields map[string]string

// FieldsOf takes the first value of each field in a query or a form.
func FieldsOf(form url.Values) Fields {
	fields := Fields{}
	for name := range form {
		fields[name] = form.Get(name)
	}
	return fields
}

// Authentication is what the browser brings back after the buyer has authenticated in the payment window.
type Authentication struct {
	PGOrderID string
	// Authorization is what [Driver.Authorization] has read from Fields.
	Authorization string
	Amount        money.Won
	Fields        Fields
}
