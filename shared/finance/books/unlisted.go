package books

import (
	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// markUnlisted tells each line which lists its gateway lacks. The marks are not stored with the lines, because the
// previous release would drop them when it rewrites the daybook.
func (b daybook) markUnlisted(drivers gateway.Drivers) {
	lacks := map[payment.GatewayName]gateway.Lacks{}
	for _, d := range drivers {
		lacks[d.Name()] = gateway.LacksOf(d)
	}
	for _, rec := range b {
		for _, line := range rec.Lines {
			line.lacks = lacks[line.Gateway]
		}
	}
}

// Unlisted reports whether the entry went through a gateway that has no settlement list. Its fee and payout stay
// unknown, and it waits for no row.
func (l *Line) Unlisted() bool { return l.lacks.Settlements && !l.ByHand && l.Class != Undone }

// heldCharges returns the charges at gateways with no transaction list, of which the gateway still holds some money.
func (r *orderRecord) heldCharges() (charges []*Line) {
	for _, charge := range r.Lines {
		if !charge.lacks.Transactions || charge.Kind != payment.EntryCharge || charge.Class == Undone {
			continue
		}
		var balance money.Won
		for _, line := range r.Lines {
			if line.PGOrderID == charge.PGOrderID && !line.ByHand {
				balance += line.Amount
			}
		}
		if balance > 0 {
			charges = append(charges, charge)
		}
	}
	return charges
}
