package fakepg

import (
	"net/http"
)

// SlowCanceler is the [Protocol] of a gateway that can accept a cancel, and pay or abort it hours later.
type SlowCanceler interface {
	// ShowsSlowCancels reports whether the gateway's replies can show such a cancel, under its present quirks.
	ShowsSlowCancels(g *Gateway) bool
	// AcceptCancel answers a cancel's request with the unchanged payment, and returns what the request asked for.
	AcceptCancel(g *Gateway, r *http.Request, body []byte) (SlowCancel, Reply)
	// WithSlowCancel adds the cancel to a reply that shows its payment. It leaves any other reply as it is.
	WithSlowCancel(reply Reply, cancel SlowCancel) Reply
}

// SlowCancel is a cancel that was accepted, and has moved no money.
type SlowCancel struct {
	Amount  int64
	Reason  string
	Aborted bool
}
