package merchants

import (
	"context"
	"slices"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

// A gateway cannot check a billing key without charging it. So nothing shows that a shop has imported its billing
// keys into the right merchant account, with the right customer keys, until one of them has paid there.

// ImportHasPaid reports whether an imported billing key has paid at the account of the keys with that hash.
func (d Directory) ImportHasPaid(ctx context.Context, gateway payment.GatewayName, keys string) (bool, error) {
	r, err := d.registry(ctx, gateway)
	return err == nil && r.importHasPaid(keys), err
}

// LinkImportPaid records that an imported billing key has paid, in the transaction that stores the payment. Only the
// first such payment with these keys writes anything.
func (d Directory) LinkImportPaid(ctx context.Context, gateway payment.GatewayName, keys string) (engine.Linked, error) {
	return d.registries.LinkOrCreate(ctx, &Registry{Gateway: gateway}, func(r *Registry, _ clock.Moment) error {
		if slices.Contains(r.Imports, keys) {
			return engine.ErrUnchanged
		}
		r.Imports = upsert(r.Imports, keys, func(other string) bool { return other == keys })
		return nil
	})
}

// importHasPaid follows the proven links in both directions, so that a rotation of the keys loses no proof.
func (r *Registry) importHasPaid(keys string) bool {
	account := []string{keys} // grows to all the keys that are proven to belong to the same account
	for i := 0; i < len(account); i++ {
		if slices.Contains(r.Imports, account[i]) {
			return true
		}
		for _, l := range r.Links {
			switch {
			case l.Shown != payment.StandingProven:
			case l.Old == account[i] && !slices.Contains(account, l.New):
				account = append(account, l.New)
			case l.New == account[i] && !slices.Contains(account, l.Old):
				account = append(account, l.Old)
			}
		}
	}
	return false
}
