// Package restore takes an operator through the lost interval of a restored table: the time between the backup
// and the stack's move to the copy. Meanwhile the engine holds the earlier records. See [record.Restore].
//
// [Service.Check] does the work, and keeps its progress on a stored worksheet:
//
//  1. It puts each payment of the interval on the worksheet (lists.go, or sessions.go for a gateway with no list).
//  2. It looks each payment up at its gateway (examine.go).
//  3. It matches each lost charge of a saved card with a subscription's period (renewals.go).
//  4. It adopts each lost payment, which means recording the payment on its order (adopt.go).
//  5. It records the interval's cash receipts (receipts.go).
//
// [Service.Finish] lifts the hold once nothing is left over. Neither use case moves money.
package restore

import (
	"cmp"
	"context"
	"strings"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/settle"
)

// Service runs the use cases of a restore.
type Service struct {
	settle.Settler
	Billing autopay.Tables
	// Prefix starts our order numbers. It separates our payments from those of other systems that use the same
	// merchant account.
	Prefix string
}

// workFor is how long one Check keeps starting work, so that its answer fits in the API's 29 seconds.
const workFor = 15 * time.Second

// check is one call of Check.
type check struct {
	Service
	*worksheet
	decisions Decisions
	until     time.Time
}

func (c *check) hasTime() bool { return c.Orders.Host.Now().Before(c.until) }

// Check does the next part of the work on the lost interval, and returns what is left. It is idempotent, and
// the caller repeats it while [Status.Working] is true.
//
// After the hold has been lifted, Check records only deposits. A gateway may not list a virtual account until it is
// funded, which can be weeks after the lost interval in which it was issued.
func (s Service) Check(ctx context.Context, by actor.Actor, decisions Decisions) (Status, error) {
	sheet, err := s.open(ctx, by)
	if err != nil {
		return Status{}, err
	}
	c := &check{Service: s, worksheet: sheet, decisions: decisions, until: s.Orders.Host.Now().Add(workFor)}
	if err := c.applyToRecorded(ctx); err != nil {
		return Status{}, err
	}
	if err := c.addNamed(ctx); err != nil {
		return Status{}, err
	}
	if sheet.mayFindMore(s.Orders.Moment()) {
		if err := c.readLists(ctx); err != nil {
			return Status{}, err
		}
		if err := c.recordPayments(ctx); err != nil {
			return Status{}, err
		}
		if err := c.recordReceipts(ctx); err != nil {
			return Status{}, err
		}
	}
	return s.status(ctx, sheet)
}

// Status returns what the restore still needs. It calls no gateway.
func (s Service) Status(ctx context.Context, by actor.Actor) (Status, error) {
	sheet, err := s.open(ctx, by)
	if err != nil {
		return Status{}, err
	}
	return s.status(ctx, sheet)
}

func (s Service) open(ctx context.Context, by actor.Actor) (*worksheet, error) {
	if err := by.Require(actor.Support); err != nil {
		return nil, err
	}
	restore, err := s.Orders.ReadRestore(ctx)
	if err != nil {
		return nil, err
	}
	return loadWorksheet(ctx, s.Orders.DB, restore)
}

// FinishRequest asks to lift the hold.
type FinishRequest struct {
	Operator string
	// Reentered is the operator's word that the lost refund ids, cancels and deletions have been sent again.
	// No gateway knows of those, so hanbeon cannot check it. It also covers [Decisions.Payments], and the cash receipts
	// at a gateway that does not list them.
	Reentered bool
	// CheckedByHand names gateways that will not answer, and whose payments and receipts the operator has compared by hand.
	CheckedByHand []payment.GatewayName
}

// Finish lifts the hold, and expires the earlier orders that are still open. It is idempotent.
func (s Service) Finish(ctx context.Context, by actor.Actor, req FinishRequest) (Status, error) {
	sheet, err := s.open(ctx, by)
	if err != nil {
		return Status{}, err
	}
	operator := strings.TrimSpace(by.Operator(req.Operator))
	if err := cmp.Or(payment.CheckOperator(operator), s.checkGatewayNames(req.CheckedByHand)); err != nil {
		return Status{}, err
	}
	if sheet.restore == (record.Restore{}) {
		return Status{}, apperr.Invalidf("the table was not restored, so there is no hold to lift")
	}
	if sheet.restore.Holding() {
		if blocker := sheet.blocker(s.Orders.Moment(), req.CheckedByHand); blocker != "" {
			return Status{}, apperr.Errorf(apperr.CodeNeedsReview, "the hold cannot be lifted yet: %s", blocker)
		}
		if !req.Reentered {
			return Status{}, apperr.Invalidf("reentered must be true: send the lost refund ids, cash receipts, cancels and deletions again first")
		}
		if sheet.restore, err = s.Orders.LiftHold(ctx, operator); err != nil {
			return Status{}, err
		}
		s.Orders.Log.InfoContext(ctx, "the restore's hold was lifted", "checkedByHand", req.CheckedByHand)
	}
	if err := s.expireOpenOrders(ctx, sheet.restore); err != nil {
		return Status{}, err
	}
	return s.status(ctx, sheet)
}

func (s Service) checkGatewayNames(names []payment.GatewayName) error {
	for _, name := range names {
		if s.Gateways.Find(name) == nil {
			return apperr.Invalidf("checkedByHand must name gateways from %v", s.Gateways.Names())
		}
	}
	return nil
}

// expireOpenOrders tells the shop at once which orders the restore has ended. Safety does not depend on it: an
// order that it misses expires when somebody next reads it or tries to pay it.
func (s Service) expireOpenOrders(ctx context.Context, restore record.Restore) error {
	return s.eachPageOfOrders(ctx, restore, payment.OrderOpen, func(open []*payment.Order) error {
		return s.each(len(open), func(i int) error {
			_, err := s.Orders.ExpireIfDue(ctx, open[i])
			return err
		})
	})
}
