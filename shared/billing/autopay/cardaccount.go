package autopay

import (
	"context"
	"log/slog"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/billing"
	"hanbeon/shared/engine"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/merchants"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/settle"
)

// ownerOf describes a card to the directory of merchant accounts. It fails if no account can be called.
//
// The owner has no keys if its account is only assumed: see [billing.Account]. The directory then chooses the account
// for new cards.
func (svc Service) ownerOf(ctx context.Context, card *billing.Card) (merchants.Owner, error) {
	if !card.Unproven {
		return svc.ownerWithKeys(ctx, card, card.Merchant)
	}
	importHasPaid, err := svc.Merchants.ImportHasPaid(ctx, card.Gateway, card.Merchant)
	if err != nil {
		return merchants.Owner{}, err
	}
	if !importHasPaid {
		// A key that was imported on a live stack never moves to test keys.
		if owner, err := svc.ownerWithKeys(ctx, card, ""); err != nil || owner.Accounts.Keys().Livemode == card.Livemode {
			return owner, err
		}
	}
	return svc.ownerWithKeys(ctx, card, card.Merchant)
}

func (svc Service) ownerWithKeys(ctx context.Context, card *billing.Card, keys string) (merchants.Owner, error) {
	accounts, err := svc.Gateways.AccountsForCard(ctx, card.Gateway, keys)
	if err != nil {
		svc.Cards.Log.LogAttrs(ctx, slog.LevelError, "gateway unusable", slog.Any("error", err), telemetry.GatewayRefusedSetup.Of(1))
		return merchants.Owner{}, apperr.Errorf(apperr.CodeUnavailable, "the keys for %s cannot be used now; nothing was sent", card.Gateway)
	}
	return merchants.Owner{
		Gateway: card.Gateway, Keys: keys, UsedAt: card.CreatedAt, Accounts: accounts, CardID: card.CardID, CustomerID: card.CustomerID,
		LogLookUp: func(ctx context.Context, step payment.Step, took time.Duration, answer payment.Answer) {
			settle.Call{Gateway: card.Gateway, Step: step, Took: took}.Log(ctx, svc.Cards.Log, answer)
		},
	}, nil
}

func accountOf(owner merchants.Owner, choice merchants.Choice) billing.Account {
	return billing.Account{Keys: choice.Keys().Merchant, Standing: choice.Standing, Assumed: owner.Keys == ""}
}

// accountToCharge returns the account at which the card may be charged, and the card as it is stored afterwards.
// If there is no such account, it puts the card on hold.
func (svc Service) accountToCharge(ctx context.Context, order *payment.Order, card *billing.Card) (gateway.Gateway, *billing.Card, error) {
	owner, err := svc.ownerOf(ctx, card)
	if err != nil {
		return nil, card, err
	}
	if err := card.CheckMode(owner.Accounts.Keys()); err != nil {
		return nil, card, err
	}
	choice, err := svc.Merchants.Find(ctx, owner)
	if err != nil {
		return nil, card, err
	}
	account := accountOf(owner, choice)
	card, err = svc.Cards.Update(ctx, card, engine.Options{}, ifChanged(func(card *billing.Card, at clock.Moment) bool {
		return card.FollowAccount(account, order.OrderNo, at)
	}))
	switch {
	case err != nil || card.ServedBy(account):
	case account.Standing == payment.StandingUnknown:
		err = apperr.Errorf(apperr.CodeUnavailable, "the keys have changed, and the gateway has yet to show which account the card belongs to; nothing was sent")
	default:
		err = apperr.Errorf(apperr.CodeNeedsReview, "the card belongs to other keys than the present ones; see the card's case")
	}
	return choice.Gateway, card, err
}

// proveByCharge turns an operator's word into proof, once a charge that was sent on that word has been paid. If it
// fails, a later charge of the card finds the same payment.
func (svc Service) proveByCharge(ctx context.Context, order *payment.Order, card *billing.Card) {
	owner, err := svc.ownerOf(ctx, card)
	if err == nil {
		owner.Order = order
		_, err = svc.Merchants.Find(ctx, owner)
	}
	if err != nil {
		svc.Cards.Log.WarnContext(ctx, "could not store the proof of the card's merchant account", "error", err)
	}
}

// findAccount returns the account that is most likely to be the card's own. If no account can be called, g is nil
// and the standing is unknown.
func (svc Service) findAccount(ctx context.Context, card *billing.Card) (g gateway.Biller, _ billing.Account, err error) {
	owner, unusable := svc.ownerOf(ctx, card)
	if unusable == nil {
		var choice merchants.Choice
		choice, err = svc.Merchants.Find(ctx, owner)
		return choice.Gateway.(gateway.Biller), accountOf(owner, choice), err
	}
	return nil, billing.Account{}, nil
}

// recheckAccount is the scheduled work of a card that is on hold. The card stays due until its subscriptions have
// been resumed, so a crash in between loses nothing.
func (svc Service) recheckAccount(ctx context.Context, card *billing.Card) error {
	_, account, err := svc.findAccount(ctx, card)
	if err != nil {
		return err
	}
	card, err = svc.Cards.Update(ctx, card, engine.Options{}, func(card *billing.Card, at clock.Moment) error {
		if !card.AwaitsAccount() || !clock.Reached(card.WorkAt(), at.Now) {
			return engine.ErrUnchanged
		}
		card.RecheckAccount(account, at)
		return nil
	})
	if err != nil {
		return err
	}
	if !card.ServedBy(account) {
		_, err = svc.syncIfDue(ctx, card) // the card may just have failed
		return err
	}
	if err := svc.syncSubscriptionsOf(ctx, card); err != nil {
		return err
	}
	_, err = svc.Cards.Update(ctx, card, engine.Options{}, ifChanged(func(card *billing.Card, _ clock.Moment) bool {
		return card.StopAwaitingAccount()
	}))
	return err
}
