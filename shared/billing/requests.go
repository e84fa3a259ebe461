package billing

import (
	"slices"
	"strings"
	"time"

	"hanbeon/shared/base/apperr"
)

const (
	// maxRequests limits the size of a subscription's record.
	maxRequests = 30

	// These prefixes keep the kinds of request apart.
	planPrefix   = "plan-"
	retryPrefix  = "retry-"
	pricePrefix  = "price-"
	extendPrefix = "extend-"
)

// Request is a change of plan or price, free time or a manual retry that has taken effect, or whose charge has begun.
type Request struct {
	// ID is derived from the shop's id for the request, or else from its terms. It is also the chargeId of the request's charge.
	ID string `store:"id"`
	// Terms is the hash of what a change of plan asked for.
	Terms string `store:"terms,omitempty"`
	// OrderNo is the order that has the request's charge. Other requests have none.
	OrderNo string    `store:"order,omitempty"`
	At      time.Time `store:"at,omitempty"`
}

// isRetryID reports whether a chargeId is that of a manual retry.
func isRetryID(chargeID string) bool { return strings.HasPrefix(chargeID, retryPrefix) }

func (r Request) changesPlan() bool { return strings.HasPrefix(r.ID, planPrefix) }

// isRecentPurchase reports whether the request is a change of plan now that was charged in the last day. Its consent
// may still be valid, so a repeat would be charged again if the request were forgotten.
func (r Request) isRecentPurchase(now time.Time) bool {
	return r.changesPlan() && r.OrderNo != "" && now.Sub(r.At) <= consentNowValidFor+clockTolerance
}

// FindRequest returns the stored request that req repeats, or nil if req is new.
func (s *Subscription) FindRequest(req Request) (*Request, error) {
	switch i := slices.IndexFunc(s.Requests, func(r Request) bool { return r.ID == req.ID }); {
	case i < 0:
		return nil, nil
	case s.Requests[i].Terms != req.Terms:
		return nil, apperr.Errorf(apperr.CodeIdempotencyMismatch, "changeId was already used for a different change")
	default:
		return new(s.Requests[i]), nil
	}
}

// remember stores a request as the newest. At the limit it forgets the oldest request whose repeat would do the
// least harm.
func (s *Subscription) remember(req Request, now time.Time) {
	s.Requests = slices.DeleteFunc(s.Requests, func(r Request) bool { return r.ID == req.ID })
	if len(s.Requests) >= maxRequests {
		oldest := slices.IndexFunc(s.Requests, func(r Request) bool { return !r.changesPlan() })
		if oldest < 0 {
			oldest = slices.IndexFunc(s.Requests, func(r Request) bool { return !r.isRecentPurchase(now) })
		}
		s.Requests = slices.Delete(s.Requests, oldest, oldest+1)
	}
	req.At = now
	s.Requests = append(s.Requests, req)
}
