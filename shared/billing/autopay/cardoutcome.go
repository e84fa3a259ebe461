package autopay

import (
	"context"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/merchants"
	"hanbeon/shared/payments/payment"
)

// judgeDecline has the card judge a decline that is about to be stored on its attempt. It is part of the order's
// write, so it covers the reply to a charge and a look-up alike, whichever function made the call.
func (t Tables) judgeDecline(ctx context.Context, a *payment.Attempt) error {
	card, err := t.Cards.Get(ctx, a.Charge.CardID)
	if err != nil {
		return err
	}
	importHasPaid := false
	if card.Unproven {
		if importHasPaid, err = merchants.New(t.Cards.DB).ImportHasPaid(ctx, a.Gateway, a.Merchant); err != nil {
			return err
		}
	}
	card.JudgeDecline(a, importHasPaid)
	return nil
}

// linkOutcomeToCard gives a charge's outcome to its card. lastTry is true if the charge used up a renewal's tries.
// The first payment of an imported key is also recorded for its merchant account.
func (t Tables) linkOutcomeToCard(ctx context.Context, write *engine.Write[*payment.Order], a *payment.Attempt, lastTry bool) error {
	provesImport := false
	err := addLink(ctx, write, t.Cards, a.Charge.CardID, func(c *billing.Card, at clock.Moment) error {
		provesImport = c.Unproven && a.Status == payment.AttemptCompleted
		c.EndCharge(a, at)
		if lastTry {
			c.FailIfKeyStaysRefused(a, at)
		}
		return nil
	})
	if err != nil || !provesImport {
		return err
	}
	proof, err := merchants.New(t.Cards.DB).LinkImportPaid(ctx, a.Gateway, a.Merchant)
	write.Linked = append(write.Linked, proof)
	return err
}
