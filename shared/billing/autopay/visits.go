package autopay

import (
	"cmp"
	"context"
	"slices"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

// Visitor is a member's browser on one of the hosted pages.
type Visitor struct {
	// By holds the token of the join, of a link, or of the card CardID.
	By                     actor.Actor
	SubscriptionID, CardID string
}

// Membership is what a hosted page is made from.
type Membership struct {
	billing.Visit
	// CardInUse is nil if the subscription has no card, or the visit has expired.
	CardInUse *billing.Card
	// Paid holds the orders of the latest paid periods, newest first. HasOlder is true if more were left out.
	Paid     []*payment.Order
	HasOlder bool
}

// admit returns the stored subscription and the visit. An unknown subscription gets the same error as a wrong token.
func (t Tables) admit(ctx context.Context, who Visitor) (*billing.Subscription, billing.Visit, error) {
	pass := billing.Pass{Token: who.By.Token()}
	var err error
	// The card is read first. If it is registered, the subscription that is read after it has had that write too.
	if who.CardID != "" {
		if pass.Card, err = t.Card(ctx, actor.Buyer(pass.Token), who.CardID); err != nil {
			return nil, billing.Visit{}, err
		}
	}
	s, err := t.Subscription(ctx, actor.Self, actor.Viewer, who.SubscriptionID)
	if apperr.CodeOf(err) == apperr.CodeNotFound {
		return nil, billing.Visit{}, apperr.ErrUnauthorized
	} else if err != nil {
		return nil, billing.Visit{}, err
	}
	restore, err := t.Subscriptions.RestoreFor(ctx, s.CreatedAt)
	if err != nil {
		return nil, billing.Visit{}, err
	}
	pass.Held = restore.Holds(s.CreatedAt)
	if restore.Affects(s.CreatedAt) {
		// The next write jumps the sequence before it checks the page's stamp, so the stamp must have the jumped sequence.
		s.JumpSequence(restore)
	}
	v, err := s.Admit(pass, t.Subscriptions.Moment())
	return s, v, err
}

// ReadMembership reads what a hosted page shows, with at most that many receipts. It writes nothing.
func (svc Service) ReadMembership(ctx context.Context, who Visitor, receipts int) (m Membership, err error) {
	if _, m.Visit, err = svc.admit(ctx, who); err != nil || m.Expired {
		return m, err
	}
	switch {
	case m.CardID == who.CardID:
		m.CardInUse = m.Card
	case m.CardID != "":
		if m.CardInUse, err = svc.Cards.Get(ctx, m.CardID); err != nil {
			return m, err
		}
	}
	if m.Entrance == billing.ByCard {
		receipts = 1 // that page only says whether the new card has paid
	}
	var orderNos []string
	for _, period := range slices.Backward(m.Periods) {
		if period.Paid && !m.IsJoin() {
			orderNos = append(orderNos, period.OrderNo)
		}
	}
	m.HasOlder = len(orderNos) > receipts
	if len(orderNos) > 0 {
		m.Paid, err = svc.Orders.GetAll(ctx, orderNos[:min(len(orderNos), receipts)])
	}
	return m, err
}

// ActAsMember carries out a member's request. For [billing.ActCard] it returns the card whose window to open. A charge
// that the request makes due is left to the dispatch function.
func (svc Service) ActAsMember(ctx context.Context, who Visitor, req billing.MemberRequest) (*billing.Card, error) {
	s, v, err := svc.admit(ctx, who)
	if err := cmp.Or(err, req.Check()); err != nil {
		return nil, err
	}
	if req.Action == billing.ActCard {
		return svc.createHostedCard(ctx, v, req)
	}
	_, err = svc.Subscriptions.Update(ctx, s, engine.Options{Wake: true}, func(s *billing.Subscription, at clock.Moment) error {
		changed, err := s.Act(v.Pass, req, at)
		if err == nil && !changed {
			return engine.ErrUnchanged
		}
		return err
	})
	return nil, err
}
