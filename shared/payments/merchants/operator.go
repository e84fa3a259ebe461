package merchants

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// Declare stores the finding same_account: an operator's word that the present keys with that hash belong to the
// owner's account. It first looks for a witness again, and refuses the finding unless there is none or the
// witness proves it. The caller must have checked the operator's role.
func (d Directory) Declare(ctx context.Context, owner Owner, present string, res record.Resolution) error {
	i := slices.Index(owner.presentKeys(), present)
	if i < 0 {
		return apperr.Invalidf(`finding cannot be "same_account": the keys that this case is about (%s) are no longer in use for it`, present)
	}
	owner.Accounts = owner.Accounts[i : i+1]
	choice, r, err := d.known(ctx, owner)
	if err != nil || choice.Standing == payment.StandingProven {
		return err
	}
	own, err := d.ownWitnesses(ctx, owner)
	if err != nil {
		return err
	}
	if _, err = d.check(ctx, r, owner, own); err != nil {
		return err
	}
	_, err = d.update(ctx, owner.Gateway, func(r *Registry, at clock.Moment) error {
		return r.declare(owner.Keys, present, Decision{Operator: res.Operator, Reason: res.Reason, At: at.Now})
	})
	return err
}

// TakeBack asks to withdraw a finding same_account. OldKeys and NewKeys are hashes, as a case names them.
type TakeBack struct {
	Gateway          payment.GatewayName
	OldKeys, NewKeys string
	Operator, Reason string
}

var keysHash = regexp.MustCompile(`^[0-9a-f]{12}$`)

func (req TakeBack) check(drivers gateway.Drivers) error {
	switch {
	case drivers.Find(req.Gateway) == nil:
		return apperr.Invalidf("gateway must be one of %v", drivers.Names())
	case !keysHash.MatchString(req.OldKeys):
		return apperr.Invalidf("oldKeys must be a hash of 12 hex digits, never a key itself")
	case !keysHash.MatchString(req.NewKeys) || req.NewKeys == req.OldKeys:
		return apperr.Invalidf("newKeys must be another hash of 12 hex digits, never a key itself")
	}
	return payment.CheckResolution(record.Resolution{Finding: payment.FindingSameAccount, Operator: req.Operator, Reason: req.Reason})
}

// TakeBack withdraws an operator's word, whichever release stored it, and returns the gateway's registry. It is
// idempotent.
func (d Directory) TakeBack(ctx context.Context, by actor.Actor, drivers gateway.Drivers, req TakeBack) (_ *Registry, replayed bool, _ error) {
	req.Operator = by.Operator(req.Operator)
	if err := cmp.Or(by.Require(actor.Support), req.check(drivers)); err != nil {
		return nil, false, err
	}
	held, err := d.pairItemHolds(ctx, req.Gateway, req.OldKeys, req.NewKeys)
	if err != nil {
		return nil, false, err
	}
	r, err := d.update(ctx, req.Gateway, func(r *Registry, at clock.Moment) error {
		changed, err := r.takeBack(req.OldKeys, req.NewKeys, held, Decision{Operator: req.Operator, Reason: req.Reason, At: at.Now})
		replayed = !changed
		if err != nil || replayed {
			return cmp.Or(err, engine.ErrUnchanged)
		}
		// Nobody has verified the name that comes with the API key, so the log marks it.
		r.NewAction = &actor.Action{
			At: at.Now, By: by.Operator("API key " + req.Operator), Kind: actor.ActionTakeBackSameAccount,
			Subject: string(req.Gateway), Part: req.OldKeys + " → " + req.NewKeys, Reason: req.Reason,
		}
		return nil
	})
	// If this write fails, the request fails too, and its retry makes the write.
	if err == nil && held {
		err = d.withdrawPairItem(ctx, req.Gateway, req.OldKeys, req.NewKeys)
	}
	return r, replayed, err
}

// Overview is one gateway's configured keys, and what is known about its earlier keys.
type Overview struct {
	// ForPayments and ForCards are the keys that new payments and new cards use. Each is zero if there are none.
	ForPayments, ForCards payment.Keys
	Registry              *Registry
}

// List returns the overview of each gateway. It calls no gateway.
func (d Directory) List(ctx context.Context, by actor.Actor, gateways gateway.Set) (all []Overview, _ error) {
	if err := by.Require(actor.Viewer); err != nil {
		return nil, err
	}
	for _, name := range gateways.Names() {
		r, err := d.registry(ctx, name)
		forPayments, paymentsErr := keysOf(gateways.Open(ctx, name))
		forCards, cardsErr := keysOf(gateways.OpenBilling(ctx, name))
		if err := cmp.Or(err, paymentsErr, cardsErr); err != nil {
			return nil, err
		}
		all = append(all, Overview{ForPayments: forPayments, ForCards: forCards, Registry: r})
	}
	return all, nil
}

// keysOf returns the keys of an account that was just opened, or zero if the stack does not use that account.
func keysOf(g gateway.Gateway, openErr error) (payment.Keys, error) {
	switch {
	case errors.Is(openErr, gateway.ErrNotSetUp) || errors.Is(openErr, gateway.ErrTestKeys):
		return payment.Keys{}, nil
	case openErr != nil:
		return payment.Keys{}, openErr
	}
	return g.Capabilities().Keys, nil
}
