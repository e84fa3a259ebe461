package billing

import (
	"cmp"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
)

// A hosted card is a card that a member registers on hanbeon's own pages, for one subscription. Each of the card's
// three writes also updates the subscription, in the same transaction:
//
//	OpenCardWindow      the card is created
//	FollowRegistration  the member has come back from the window, and later the gateway has answered

// MaxCardWindows limits the cards that one join or one link can create, so that a leaked address is of little use
// for trying stolen cards.
const MaxCardWindows = 10

// WindowRequest is the latest request for a card window. A retry of that request gets the same card.
type WindowRequest struct {
	// ID is the hash of the browser's id for the request.
	ID     string `store:"id"`
	CardID string `store:"card"`
}

// CardChoice is the hosted card that the member entered last, while that card is not registered.
type CardChoice struct {
	CardID string `store:"card"`
	// At is when the member came back from the card's window.
	At time.Time `store:"at"`
	// Failure is nil while the gateway has not answered.
	Failure *apperr.Reason `store:"failure,omitempty"`
}

// Registering reports whether the card that the member entered last is waiting for the gateway's answer.
func (s *Subscription) Registering() bool { return s.Choice != nil && s.Choice.Failure == nil }

// RepeatedWindow returns the card that an earlier copy of the request created, or "".
func (v Visit) RepeatedWindow(req MemberRequest) string {
	if v.Window == nil || v.Window.ID != v.windowID(req) {
		return ""
	}
	return v.Window.CardID
}

// windowID includes the address's token, so that no other address can get the card by sending the same request id.
func (v Visit) windowID(req MemberRequest) string { return Digest(v.Token + " " + req.RequestID) }

// CardTerms returns the terms of a card that is created during the visit.
func (v Visit) CardTerms() CardTerms {
	return CardTerms{Reference: v.SubscriptionID + "/card", CustomerID: v.CustomerID, ReturnURL: v.ReturnURL}
}

// Host marks a new card as a hosted card, which belongs to the visit's subscription.
func (v Visit) Host(card *Card) {
	card.SubscriptionID = v.SubscriptionID
	if !v.IsJoin() {
		card.Link = v.link.TokenHash
	}
}

// OpenCardWindow counts a new hosted card against its join or its link. For a join, it also records the consent.
func (s *Subscription) OpenCardWindow(pass Pass, req MemberRequest, card *Card, at clock.Moment) error {
	v, err := s.Admit(pass, at)
	if err != nil {
		return err
	}
	if err := v.Check(req); err != nil {
		return err
	}
	if v.IsJoin() {
		s.Join.Cards++
		s.Join.ConsentedAt = at.Now
	} else {
		s.linkWith(v.link.TokenHash).Cards++
	}
	s.Window = &WindowRequest{ID: v.windowID(req), CardID: card.CardID}
	return nil
}

// AwaitsWindow reports whether the member can still enter this card in its window.
func (c *Card) AwaitsWindow(now time.Time) bool {
	return c.Status == CardPending && c.Issue == nil && !c.ShouldExpire(now)
}

// MovesRegistration reports whether a write of a hosted card starts or ends its registration at the gateway.
func (c *Card) MovesRegistration(before *Card) bool {
	return c.SubscriptionID != "" && (c.Issue == nil) != (before.Issue == nil)
}

// FollowRegistration applies a write for which [Card.MovesRegistration] is true, and reports whether the subscription
// changed. A registered card is used at once, whether or not the member's page is still open.
func (s *Subscription) FollowRegistration(before, card *Card, at clock.Moment) (changed bool) {
	isLastChoice := s.Choice != nil && s.Choice.CardID == card.CardID
	switch {
	case card.Issue != nil:
		s.Choice = &CardChoice{CardID: card.CardID, At: card.Issue.Since}
		return true
	case card.Status == CardActive:
		if isLastChoice {
			s.Choice = nil
		}
		return s.UseChosenCard(card, before.Issue.Since, at) || isLastChoice
	case isLastChoice:
		s.Choice.Failure = cmp.Or(card.Failure, new(cardUnusable))
	}
	return isLastChoice
}
