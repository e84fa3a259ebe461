package autopay

import (
	"context"
	"encoding/base32"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/payments/payment"
)

// NewLink is a link to the member's page that has just been made. Its token cannot be read again later.
type NewLink struct {
	SubscriptionID, Token string
	ExpiresAt             time.Time
}

// URL returns the link's address. The token is in the fragment, which a browser sends to no server. So it can reach
// no access log and no Referer header.
func (l NewLink) URL(baseURL string) string {
	return baseURL + "/subscriptions/" + l.SubscriptionID + "/manage#" + l.Token
}

// CreateLink makes a link to the member's page. Every call makes another link.
func (t Tables) CreateLink(ctx context.Context, by actor.Actor, id string, terms billing.LinkTerms) (NewLink, error) {
	return t.createLink(ctx, by, id, terms, t.newToken())
}

// CreateLinkFrom is an idempotent [Tables.CreateLink]. It derives the token from a secret of at least 24 bytes, and a
// repeat with the same secret returns the same link.
func (t Tables) CreateLinkFrom(ctx context.Context, by actor.Actor, id string, terms billing.LinkTerms, secret []byte) (NewLink, error) {
	return t.createLink(ctx, by, id, terms, payment.TokenPrefix+base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(secret[:24]))
}

func (t Tables) createLink(ctx context.Context, by actor.Actor, id string, terms billing.LinkTerms, token string) (NewLink, error) {
	if err := terms.Check(); err != nil {
		return NewLink{}, err
	}
	link := NewLink{SubscriptionID: id, Token: token}
	_, err := t.changeSubscription(ctx, by, id, subscriptionChange{
		isDone: func(s *billing.Subscription) bool {
			link.ExpiresAt = s.ExpiryOfLink(link.Token)
			return !link.ExpiresAt.IsZero()
		},
		apply: func(s *billing.Subscription, at clock.Moment) error {
			link.ExpiresAt = s.AddLink(link.Token, terms, at.Now)
			return nil
		},
		action: actor.Action{Kind: actor.ActionCreateLink},
	})
	if err != nil {
		return NewLink{}, err
	}
	return link, nil
}
