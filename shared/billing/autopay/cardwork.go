package autopay

import (
	"context"
	"errors"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/settle"
)

func (svc Service) syncAndWorkOnCard(ctx context.Context, queue record.Queue, card *billing.Card) error {
	card, syncErr := svc.syncIfDue(ctx, card)
	return errors.Join(syncErr, svc.workOnCard(ctx, queue, card))
}

// workOnCard does a card's scheduled work: it retries a registration or a deletion, looks for the account of
// a card on hold, or expires the card.
func (svc Service) workOnCard(ctx context.Context, _ record.Queue, card *billing.Card) (err error) {
	switch {
	case card.Issue != nil:
		_, err = svc.issueKey(ctx, card, func(card *billing.Card, at clock.Moment) error {
			if card.Issue == nil || !clock.Reached(card.TryAt, at.Now) {
				return settle.ErrSettled
			}
			card.StartIssue(billing.Authorization{}, at)
			return nil
		})
	case card.Status == billing.CardDeleted:
		_, err = svc.eraseKey(ctx, card, func(card *billing.Card, at clock.Moment) error {
			if !clock.Reached(card.WorkAt(), at.Now) {
				return engine.ErrUnchanged
			}
			return nil
		})
	case card.AwaitsAccount():
		err = svc.recheckAccount(ctx, card)
	default:
		_, err = svc.expireIfDue(ctx, card)
	}
	if apperr.CodeOf(err) == apperr.CodeInProgress {
		return nil // another request holds the lock; the work stays due for a later run
	}
	return err
}
