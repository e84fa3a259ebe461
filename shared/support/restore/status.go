package restore

import (
	"cmp"
	"context"
	"slices"
	"time"

	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

// Status is what a restore has found, and what it still needs.
type Status struct {
	// Restore is the zero value if the table was never restored. All other fields are then empty.
	record.Restore
	// LostUntil is the end of the lost interval. The hold cannot be lifted before then.
	LostUntil time.Time
	Lists     map[payment.GatewayName]List
	// Adopted counts the lost payments that have been recorded.
	Adopted int
	// Unrecorded holds the payments that keep the hold from being lifted, oldest first.
	Unrecorded []*Payment
	// Refunded holds the orders that have lost refunds. See [payment.Order.LostRefunds].
	Refunded []*payment.Order
	// Returning holds the earlier orders with unwanted money, which goes back once the hold is lifted.
	Returning []*payment.Order
	// Working is true if another check would get further without any help.
	Working bool
	// Blocker says why the hold cannot be lifted yet. It is empty once it can be.
	Blocker string
}

func (s Service) status(ctx context.Context, sheet *worksheet) (Status, error) {
	status := Status{Restore: sheet.restore}
	if sheet.restore.NoticedAt.IsZero() {
		return status, nil
	}
	at := s.Orders.Moment()
	status.LostUntil, status.Lists = sheet.lostUntil(at.Timing), sheet.lists
	var refunded []string
	for _, p := range sheet.sorted() {
		switch {
		case p.State != Recorded:
			status.Unrecorded = append(status.Unrecorded, p)
		case p.Lost:
			status.Adopted++
		}
		if p.Refunded {
			refunded = append(refunded, p.OrderNo())
		}
	}
	status.Working = slices.ContainsFunc(status.Unrecorded, func(p *Payment) bool { return p.State == Unchecked })
	for _, list := range sheet.lists {
		status.Working = status.Working || list.Behind
	}
	if !sheet.restore.Holding() {
		return status, nil
	}

	for _, progress := range sheet.receipts {
		status.Working = status.Working || !progress.Done && progress.Error == ""
	}
	status.Blocker = sheet.blocker(at, nil)
	found, err := s.Orders.GetAll(ctx, slices.Compact(refunded))
	if err != nil {
		return Status{}, err
	}
	status.Refunded = slices.DeleteFunc(found, func(o *payment.Order) bool { return len(o.LostRefunds(sheet.restore)) == 0 })
	status.Returning, err = s.returning(ctx, sheet.restore)
	return status, err
}

// returning finds the held orders that have money to return, among those with an unknown outcome.
func (s Service) returning(ctx context.Context, restore record.Restore) ([]*payment.Order, error) {
	found, err := s.Orders.Catalog().UnknownOutcomes(ctx, restore.BackupAt)
	slices.SortFunc(found, func(a, b *payment.Order) int { return cmp.Compare(a.OrderNo, b.OrderNo) })
	return slices.DeleteFunc(found, func(o *payment.Order) bool { return !restore.Affects(o.CreatedAt) || len(o.PendingReturns()) == 0 }), err
}
