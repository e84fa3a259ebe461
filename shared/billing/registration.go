package billing

import (
	"cmp"
	"strings"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/payments/payment"
)

const (
	// registerWithin is how long a buyer has to finish in the gateway's card window.
	registerWithin = time.Hour
	// maxIssueErrors stops the retries early. They share one idempotency key, so the gateway replays the same
	// error to each of them.
	maxIssueErrors = 3
	maxAuthKey     = 300
)

// CardTerms are the fields of a shop's request to create a card.
type CardTerms struct{ Reference, CustomerID, ReturnURL string }

// Check validates the terms. The error names the first invalid field.
func (t CardTerms) Check() error {
	return cmp.Or(payment.CheckReference(t.Reference), payment.CheckCustomerID(t.CustomerID), payment.CheckReturnURL(t.ReturnURL))
}

// CheckSameTerms returns nil if the terms are a retry of the request that created this card.
func (c *Card) CheckSameTerms(t CardTerms) error {
	if imported := c.CheckoutToken == ""; imported || c.CustomerID != t.CustomerID || c.ReturnURL != t.ReturnURL {
		return apperr.Errorf(apperr.CodeIdempotencyMismatch, "reference belongs to card %s, which is %s and has other terms", c.CardID, c.Status)
	}
	return nil
}

// HoldsReference reports whether the card's reference is still taken. A card that can never be charged frees
// its reference, so that the buyer can register again.
func (c *Card) HoldsReference() bool { return c.Status == CardPending || c.Status == CardActive }

// Authorization is what the gateway's card window returns to the browser.
type Authorization struct{ AuthKey, CustomerKey string }

// Check validates the authorization. The error names the first invalid field.
func (a Authorization) Check() error {
	switch {
	case strings.TrimSpace(a.AuthKey) == "":
		return apperr.Invalidf("authKey is required")
	case len(a.AuthKey) > maxAuthKey || !isVisibleASCII(a.AuthKey):
		return apperr.Invalidf("authKey must be the one that the gateway's window gave, unchanged")
	case a.CustomerKey == "":
		return apperr.Invalidf("customerKey is required")
	}
	return nil
}

func isVisibleASCII(key string) bool {
	return !strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' })
}

// Issue records that we are asking the gateway for a billing key. It is stored before the call, so that the
// call can be retried after a crash.
type Issue struct {
	AuthKey string    `store:"authKey"`
	Since   time.Time `store:"since"`
	// Errors counts the tries that the gateway answered with an error code.
	Errors int `store:"errors,omitempty"`
}

// Issued is the gateway's answer to a request for a billing key. If the verdict is Found, BillingKey and
// Details are set.
type Issued struct {
	payment.Answer
	BillingKey string
	Details    payment.Details
}

// CheckAuthorization checks that the authorization belongs to this card, and matches any earlier confirm.
func (c *Card) CheckAuthorization(auth Authorization) error {
	switch {
	case auth.CustomerKey != c.CustomerKey:
		return apperr.Invalidf("customerKey is not the one of this card's window")
	case c.AuthKeyDigest != "" && c.AuthKeyDigest != Digest(auth.AuthKey):
		return apperr.Errorf(apperr.CodeIdempotencyMismatch, "this card was confirmed with another authKey; another card takes a new reference")
	}
	return nil
}

// CheckRegistered returns the answer to a confirm request: nil if the card was registered, even if it has
// failed or been deleted since.
func (c *Card) CheckRegistered() error {
	switch {
	case !c.RegisteredAt.IsZero():
		return nil
	case c.Status == CardPending:
		return apperr.ErrUnknown
	case c.Failure == nil:
		return apperr.Errorf(apperr.CodeCardUnusable, "the card was deleted before it was registered")
	}
	return &apperr.Error{Code: apperr.CodeRegistrationFailed, Detail: "the card was not registered; create it again to retry", Gateway: *c.Failure}
}

// ShouldExpire reports whether the buyer has not come back from the window in time.
func (c *Card) ShouldExpire(now time.Time) bool {
	return c.Status == CardPending && c.Issue == nil && clock.Reached(c.WorkAt(), now)
}

// Expire marks the card FAILED if the buyer's time for the window is over, and reports whether it did.
func (c *Card) Expire(at clock.Moment) bool {
	if !c.ShouldExpire(at.Now) {
		return false
	}
	c.Failure = &apperr.Reason{Code: "EXPIRED", Message: "카드 등록 시간이 지났습니다."}
	c.move(CardFailed, at)
	return true
}

// StartIssue is phase 1 of a confirm, before the gateway is called. It stores the authKey and schedules a
// retry, so that the registration continues after a crash.
func (c *Card) StartIssue(auth Authorization, at clock.Moment) {
	if c.Issue == nil {
		c.Issue, c.AuthKeyDigest = &Issue{AuthKey: auth.AuthKey, Since: at.Now}, Digest(auth.AuthKey)
	}
	c.TryAt = at.Now.Add(at.LockLease)
}

// IssueAnswered is phase 2 of a confirm: it applies the gateway's answer.
//
// The gateway has no way to look up or list billing keys. So if the retries do not return the key, the card
// fails. The gateway may have issued a key, but nobody knows it, so nobody can charge it.
func (c *Card) IssueAnswered(answer Issued, keys payment.Keys, at clock.Moment) {
	if c.Issue == nil {
		return // our lock expired, and its next holder has finished the registration
	}
	if answer.IsError() {
		c.Issue.Errors++
	}
	switch {
	case answer.Verdict == payment.Found:
		c.Issue, c.TryAt = nil, time.Time{}
		c.BillingKey, c.Merchant, c.Livemode = answer.BillingKey, keys.Merchant, keys.Livemode
		if c.Status == CardPending {
			c.Details, c.RegisteredAt = answer.Details.Sanitized(0, false), at.Now
			c.move(CardActive, at)
		} else {
			c.TryAt = at.Now // the card was deleted meanwhile, so the new key is to be deleted at the gateway
		}
	case answer.Verdict == payment.Refused || c.Issue.Errors >= maxIssueErrors || at.Now.Sub(c.Issue.Since) >= at.StuckAfter:
		c.Issue, c.TryAt = nil, time.Time{}
		if c.Status == CardPending {
			c.Failure = cmp.Or(answer.Reason, apperr.Reason{Code: "NO_ANSWER", Message: "결제사의 응답을 받지 못했습니다."}).Truncated()
			c.move(CardFailed, at)
		}
	}
}
