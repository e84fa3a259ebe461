// Package merchants finds the merchant account that an attempt or a card belongs to, after the shop's API keys
// have changed.
//
// A record stores only a hash of the keys that it was made with, and a hash cannot tell rotated keys from the
// keys of another account. So the [Directory] looks up a payment of the old keys, a [Witness], with each pair of
// present keys, and stores the result in the gateway's [Registry].
package merchants

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/orders"
	"hanbeon/shared/payments/payment"
)

// Kind describes how a registry is stored.
var Kind = &engine.Kind[*Registry]{Name: "MERCHANTS", New: func() *Registry { return new(Registry) }}

// Directory reads and writes the registries.
type Directory struct {
	registries *engine.Table[*Registry]
	orders     orders.Table
	// checking lets one goroutine of the process check at a time. The others then find its result stored, so a
	// run of many renewals makes one look-up.
	checking chan struct{}
	noSearch bool
}

// New returns the directory of a stack.
func New(db *engine.DB) Directory {
	return Directory{registries: engine.NewTable(db, Kind), orders: orders.NewTable(db), checking: make(chan struct{}, 1)}
}

// WithoutSearch returns a directory that never searches the shop's charges for a witness, and so needs no index.
// It is for a function that must answer quickly. Reconcile makes the search within minutes.
func (d Directory) WithoutSearch() Directory {
	d.noSearch = true
	return d
}

// Owner describes the attempt or the card whose account is wanted.
type Owner struct {
	Gateway payment.GatewayName
	// Keys is the hash of the keys that the record was made with, and UsedAt is when it was made.
	Keys   string
	UsedAt time.Time
	// Accounts are the configured accounts that could serve the record, the usual one first.
	Accounts gateway.Accounts

	// Order, CardID and CustomerID say where to look for a witness first. Each may be empty.
	Order              *payment.Order
	CardID, CustomerID string
	// LogLookUp is called after each look-up of a witness.
	LogLookUp func(ctx context.Context, step payment.Step, took time.Duration, answer payment.Answer)
}

func (owner Owner) presentKeys() (hashes []string) {
	for _, g := range owner.Accounts {
		hashes = append(hashes, g.Capabilities().Keys.Merchant)
	}
	return hashes
}

// Choice is the configured account that is most likely to be a record's own, and how well that is known.
type Choice struct {
	Gateway  gateway.Gateway
	Standing payment.Standing
}

// Keys identifies the chosen account's keys.
func (c Choice) Keys() payment.Keys { return c.Gateway.Capabilities().Keys }

func (owner Owner) choose(r *Registry) Choice {
	present := owner.presentKeys()
	best := r.bestOf(owner.Keys, present)
	return Choice{Gateway: owner.Accounts[best], Standing: r.Standing(owner.Keys, present[best])}
}

// Known chooses by what is stored, and calls no gateway. It reads nothing if the record's own keys are
// configured. Even with an error it returns an account, whose standing is then unknown.
func (d Directory) Known(ctx context.Context, owner Owner) (Choice, error) {
	choice, _, err := d.known(ctx, owner)
	return choice, err
}

func (d Directory) known(ctx context.Context, owner Owner) (Choice, *Registry, error) {
	// An attempt that was stored with no hash is assumed to belong to the usual account.
	if i := slices.Index(owner.presentKeys(), owner.Keys); i >= 0 || owner.Keys == "" {
		return Choice{Gateway: owner.Accounts[max(i, 0)], Standing: payment.StandingProven}, nil, nil
	}
	r, err := d.registry(ctx, owner.Gateway)
	if err != nil {
		return Choice{Gateway: owner.Accounts[0]}, nil, err
	}
	return owner.choose(r), r, nil
}

// Find is Known, but unless an account is proven, it first tries to prove one. It tries at most once in a while,
// however many records ask, and spends at most a third of the gateway's timeout on look-ups.
func (d Directory) Find(ctx context.Context, owner Owner) (Choice, error) {
	choice, r, err := d.known(ctx, owner)
	if err != nil || choice.Standing == payment.StandingProven {
		return choice, err
	}
	var own []Witness
	if d.checkDue(r, owner, nil) || len(r.evidenceOf(owner.Keys).Witnesses) == 0 {
		if own, err = d.ownWitnesses(ctx, owner); err != nil {
			return choice, err
		}
	}
	if !d.checkDue(r, owner, own) || d.noSearch && len(own) == 0 {
		return choice, nil
	}

	waitCtx, cancel := d.withTimeLimit(ctx, d.orders.Timing.ShortTimeout())
	defer cancel()
	select {
	case d.checking <- struct{}{}:
		defer func() { <-d.checking }()
	case <-waitCtx.Done():
		return Choice{Gateway: choice.Gateway}, nil
	}
	// Read again, because another goroutine may have made the check while this one waited.
	choice, r, err = d.known(ctx, owner)
	if err != nil || choice.Standing == payment.StandingProven || !d.checkDue(r, owner, own) {
		return choice, err
	}
	if r, err = d.check(ctx, r, owner, own); err != nil {
		return Choice{Gateway: choice.Gateway}, err
	}
	return owner.choose(r), nil
}

// checkDue reports whether to check the owner's accounts now. The first witness of the old keys is used at once.
func (d Directory) checkDue(r *Registry, owner Owner, own []Witness) bool {
	at := d.orders.Moment()
	return len(own) > 0 && len(r.evidenceOf(owner.Keys).Witnesses) == 0 ||
		slices.ContainsFunc(owner.presentKeys(), func(present string) bool { return r.checkDue(owner.Keys, present, at) })
}

// check looks the old keys' witnesses up with each account until one is proven, and stores the results.
func (d Directory) check(ctx context.Context, r *Registry, owner Owner, own []Witness) (_ *Registry, err error) {
	evidence := r.evidenceOf(owner.Keys)
	stored := evidence.Witnesses
	evidence.Witnesses = own
	// A witness that earlier keys handed on can be years old, so the charges of these keys are searched at least once.
	if len(own) == 0 && (len(stored) == 0 || evidence.SearchedFrom.IsZero()) {
		if evidence, err = d.search(ctx, owner, evidence); err != nil {
			return nil, err
		}
	}
	evidence.Witnesses = newestWitnesses(evidence.Witnesses, stored)
	var results []result
	for _, g := range owner.Accounts {
		found := d.lookUpWitnesses(ctx, owner, g, evidence.Witnesses)
		if found.declaredEarlier, err = d.syncPairItem(ctx, owner.Gateway, owner.Keys, found.present, found.shown); err != nil {
			return nil, err
		}
		if found.shown != payment.StandingUnknown {
			d.orders.Log.LogAttrs(ctx, slog.LevelInfo, "merchant account checked",
				slog.String("oldKeys", owner.Keys), slog.String("newKeys", found.present), slog.String("standing", string(found.shown)))
		}
		results = append(results, found)
		if found.shown == payment.StandingProven {
			break
		}
	}
	return d.update(ctx, owner.Gateway, func(r *Registry, at clock.Moment) error {
		r.addEvidence(evidence)
		for _, found := range results {
			r.record(owner.Keys, found, at)
		}
		return nil
	})
}

// lookUpWitnesses asks one account for each witness. One witness that it shows is a proof, whatever it says of
// the others.
func (d Directory) lookUpWitnesses(ctx context.Context, owner Owner, g gateway.Gateway, witnesses []Witness) result {
	found := result{present: g.Capabilities().Keys.Merchant}
	if i := slices.IndexFunc(witnesses, func(w Witness) bool { return w.Keys == found.present }); i >= 0 {
		found.shown, found.witness = payment.StandingProven, witnesses[i] // these very keys made the payment
		return found
	}
	ctx, cancel := d.withTimeLimit(ctx, d.orders.Timing.GatewayTimeout/6)
	defer cancel()
	for _, w := range witnesses {
		started := d.orders.Host.Now()
		answer := g.LookUp(ctx, w.query())
		step := payment.Step{Action: payment.ActionLookUp, Reason: "the keys have changed, and a payment of the old keys shows whether the account has"}
		owner.LogLookUp(ctx, step, d.orders.Host.Now().Sub(started), answer)
		if shown := w.judge(answer); shown != payment.StandingUnknown {
			found.shown, found.witness = shown, w
		} else if answer.IsError() {
			found.gotError = true
		}
		// An answer with a cause is about the gateway or our keys, so another witness would get the same answer.
		if found.shown == payment.StandingProven || answer.Cause != "" {
			break
		}
	}
	return found
}

func (d Directory) withTimeLimit(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return d.orders.Host.WithDeadline(ctx, d.orders.CallDeadline(ctx, d.orders.Host.Now().Add(limit)))
}

// registry returns a gateway's registry, which is empty if its keys have never changed.
func (d Directory) registry(ctx context.Context, name payment.GatewayName) (*Registry, error) {
	return d.registries.GetOrEmpty(ctx, &Registry{Gateway: name})
}

func (d Directory) update(ctx context.Context, name payment.GatewayName, change engine.Change[*Registry]) (*Registry, error) {
	return d.registries.GetAndUpdate(ctx, &Registry{Gateway: name}, change)
}
