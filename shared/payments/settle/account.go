package settle

import (
	"context"
	"fmt"
	"slices"
	"time"

	"hanbeon/shared/engine/record"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/merchants"
	"hanbeon/shared/payments/payment"
)

// openAccount chooses the attempt's merchant account by what is stored. It calls no gateway.
func (s *Session) openAccount(ctx context.Context, gateways gateway.Set, a *payment.Attempt) {
	accounts, err := gateways.AccountsFor(ctx, a)
	switch {
	case err != nil:
		s.unusable = fmt.Errorf("%s: %w", a.Gateway, err)
	case a.Status != payment.AttemptReady && a.Livemode != accounts[0].Capabilities().Keys.Livemode:
		// Test keys cannot see a live payment, and live keys cannot see a test payment. The gateway would
		// answer "no such payment" about a payment that exists.
		s.unusable = fmt.Errorf("%s: the attempt and the current keys are not both test or both live", a.Gateway)
	default:
		s.accounts = accounts
		choice, _ := s.merchants.Known(ctx, s.owner(a)) // after an error the standing is unknown, so findAccount reads again
		s.useAccount(choice)
	}
}

// ChargeAt makes a new charge go to that account, which the caller has chosen for the card. Call it before Lock.
func (s *Session) ChargeAt(g gateway.Gateway) {
	s.unusable, s.accounts = nil, gateway.Accounts{g}
	s.useAccount(merchants.Choice{Gateway: g, Standing: payment.StandingProven}) // the attempt is made with these very keys
}

func (s *Session) useAccount(choice merchants.Choice) {
	// All accounts of a gateway have the same capabilities, and a restore may have narrowed those of this session.
	can := choice.Gateway.Capabilities()
	if s.Gateway != nil {
		can.NetCancelWindow = s.run.Gateway.NetCancelWindow
	}
	s.Gateway, s.run.Gateway, s.standing = choice.Gateway, can, choice.Standing
}

func (s *Session) owner(a *payment.Attempt) merchants.Owner {
	return merchants.Owner{
		Gateway: a.Gateway, Keys: a.Merchant, UsedAt: a.StartedAt, Accounts: s.accounts, Order: s.Draft,
		LogLookUp: func(ctx context.Context, step payment.Step, took time.Duration, answer payment.Answer) {
			Call{Gateway: a.Gateway, Step: step, Took: took, Expected: a.DecidedWithoutGateway()}.Log(ctx, s.orders.Log, answer)
		},
	}
}

// findAccount tries to prove which account the attempt belongs to, if its keys are no longer configured.
func (s *Session) findAccount(ctx context.Context) {
	if s.unusable != nil || s.standing == payment.StandingProven {
		return
	}
	choice, err := s.merchants.Find(ctx, s.owner(s.attempt()))
	if err != nil {
		s.orders.LogFailure(ctx, "could not check the merchant account", err)
	}
	s.useAccount(choice)
}

// lookUp asks the chosen account for the attempt's payment. Unless that account is known to be the attempt's own,
// it also asks the other account, and the session goes on with the account that shows the payment.
func (s *Session) lookUp(ctx context.Context) payment.Answer {
	a, accounts := s.attempt(), gateway.Accounts{s.Gateway}
	if s.standing != payment.StandingProven || a.Merchant == "" {
		chosen := func(g gateway.Gateway) bool { return g.Capabilities().Keys == s.Keys() }
		accounts = append(accounts, slices.DeleteFunc(slices.Clone(s.accounts), chosen)...)
	}
	g, answer := accounts.LookUp(ctx, gateway.QueryFor(a))
	s.useAccount(merchants.Choice{Gateway: g, Standing: s.standing})
	return answer
}

// DeclareSameAccount stores an operator's word that the keys with that hash belong to the attempt's account.
func (s *Session) DeclareSameAccount(ctx context.Context, present string, res record.Resolution) error {
	if err := s.CheckUsable(ctx); err != nil {
		return err
	}
	return s.merchants.Declare(ctx, s.owner(s.attempt()), present, res)
}
