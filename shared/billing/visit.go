package billing

import (
	"cmp"
	"crypto/subtle"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
)

// A page's URL stays in the browser's history, so the page shows details only for a limited time. Each limit leaves
// time for a slow charge.
const (
	joinShownFor = joinWithin + day
	cardShownFor = registerWithin + 2*time.Hour
)

// Pass is the credential of a request from a hosted page.
type Pass struct {
	// Token is the token of the join, of a link, or of Card.
	Token string
	// Card is set on the page that the card's window returns to.
	Card *Card
	// Held is true if the subscription is on hold after a restore.
	Held bool
}

// Entrance is the kind of address by which a member has come.
type Entrance string

// The entrances.
const (
	// ByJoin is the join's address, or the address of a card that was made for the join. It can only finish the join.
	ByJoin Entrance = "join"
	// ByLink can manage the subscription.
	ByLink Entrance = "link"
	// ByCard is the address of a card that was made with a link. The gateway knows this address, so it can change
	// nothing. It outlasts the link, so that the member always learns what became of the card.
	ByCard Entrance = "card"
)

// Visit is a subscription as one of its addresses sees it at one moment.
type Visit struct {
	// Subscription is a copy. It has the changes that time has brought, even if the schedule has not stored them yet.
	*Subscription
	Pass
	LinkTerms
	At       clock.Moment
	Entrance Entrance
	// Expired is true if the address may no longer show details or change anything.
	Expired bool
	// link is the link that was used, or that the card was made with. It is nil if there is none, or it is forgotten.
	link *Link
}

// Admit returns the visit that a pass allows, or an "unauthorized" error.
func (s *Subscription) Admit(pass Pass, at clock.Moment) (Visit, error) {
	v := Visit{Subscription: s.Clone(), Pass: pass, At: at}
	var expiresAt time.Time
	switch card := pass.Card; {
	case card != nil && (card.SubscriptionID != s.SubscriptionID || !card.AcceptsToken(pass.Token)):
		return Visit{}, apperr.ErrUnauthorized
	case card != nil && card.Link != "":
		v.Entrance, v.ReturnURL, v.link = ByCard, card.ReturnURL, v.linkWith(card.Link)
		expiresAt = card.CreatedAt.Add(cardShownFor)
	case s.Join != nil && (card != nil || subtle.ConstantTimeCompare([]byte(pass.Token), []byte(s.Join.Token)) == 1):
		v.Entrance, v.ReturnURL = ByJoin, s.Join.ReturnURL
		expiresAt = s.CreatedAt.Add(joinShownFor)
	default:
		if v.link = v.linkWith(Digest(pass.Token)); v.link == nil {
			return Visit{}, apperr.ErrUnauthorized
		}
		v.Entrance, v.LinkTerms = ByLink, v.link.LinkTerms
		expiresAt = v.link.ExpiresAt
		if v.IsJoin() {
			v.ReturnURL = cmp.Or(v.ReturnURL, s.Join.ReturnURL)
		}
	}
	v.Expired = clock.Reached(expiresAt, at.Now)
	if !pass.Held {
		v.FollowCalendar(at)
	}
	return v, nil
}

// IsJoin reports whether the visit is about joining. A link to a join that is not finished leads to the join too.
func (v Visit) IsJoin() bool { return v.Entrance == ByJoin || v.joiningOnPage() }

// HasLiveLink reports whether the visit's link still opens the member's page.
func (v Visit) HasLiveLink() bool { return v.link != nil && !clock.Reached(v.link.ExpiresAt, v.At.Now) }

// OutOfWindows reports whether the address has opened all the card windows that it may.
func (v Visit) OutOfWindows() bool {
	if v.IsJoin() {
		return v.Join.Cards >= MaxCardWindows
	}
	return v.link != nil && v.link.Cards >= MaxCardWindows
}

// Charging reports whether a charge is open, or is about to be sent.
func (v Visit) Charging() bool {
	return v.Renewal.OpenCharge != "" || !v.CardLost && v.ChargeDue(v.At.Now)
}

// HeldUp reports whether a fault of ours or of the gateway keeps the owed period from being charged.
func (v Visit) HeldUp() bool { return !v.Renewal.HeldUpSince.IsZero() || v.Renewal.Delay != "" }

// Owes reports whether a new card would be charged at once.
func (v Visit) Owes() bool {
	return v.Status() != Ended && v.Cancel == "" && v.Pause == "" && !v.At.Now.Before(v.dueAt())
}

// WasReplaced reports whether a join ended because its customer began another.
func (v Visit) WasReplaced() bool {
	return v.EndReason == EndNeverStarted && v.EndedAt.Before(v.joinDeadline())
}
