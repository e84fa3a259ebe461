package billing

import (
	"slices"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/payments/payment"
)

const (
	linkValidFor = time.Hour
	// maxLinks limits the size of a subscription's record.
	maxLinks = 8
)

// LinkTerms are the fields of a request for a link to the member's page.
type LinkTerms struct {
	ReturnURL  string `store:"returnUrl,omitempty"`
	AllowPause bool   `store:"allowPause,omitempty"`
}

// Check validates the terms.
func (t LinkTerms) Check() error { return payment.CheckReturnURL(t.ReturnURL) }

// Link opens the member's page of one subscription. Only the hash of its token is stored.
type Link struct {
	LinkTerms
	TokenHash string    `store:"hash"`
	ExpiresAt time.Time `store:"expiresAt"`
	// Cards counts the card windows that were opened with the link.
	Cards int `store:"cards,omitempty"`
}

// AddLink stores a new link and returns when it expires. It forgets the expired links, and at the limit the oldest.
func (s *Subscription) AddLink(token string, terms LinkTerms, now time.Time) (expiresAt time.Time) {
	link := Link{LinkTerms: terms, TokenHash: Digest(token), ExpiresAt: now.Add(linkValidFor)}
	s.Links = slices.DeleteFunc(s.Links, func(l Link) bool { return clock.Reached(l.ExpiresAt, now) })
	s.Links = append(s.Links[max(len(s.Links)+1-maxLinks, 0):], link)
	return link.ExpiresAt
}

// ExpiryOfLink returns when the link with that token expires, or zero if the subscription has no such link.
func (s *Subscription) ExpiryOfLink(token string) time.Time {
	if link := s.linkWith(Digest(token)); link != nil {
		return link.ExpiresAt
	}
	return time.Time{}
}

// linkWith returns the link whose token has that hash, or nil.
func (s *Subscription) linkWith(tokenHash string) *Link {
	if i := slices.IndexFunc(s.Links, func(l Link) bool { return l.TokenHash == tokenHash }); i >= 0 {
		return &s.Links[i]
	}
	return nil
}
