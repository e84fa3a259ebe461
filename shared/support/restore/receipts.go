package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/text"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/cashreceipt"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/payments/receipts"
)

// A gateway lists its cash receipts apart from its payments. They are read once the lost interval has ended, so that
// each attempt's receipts are brought up to date only once, and from complete lists.

// receiptProgress is how far the work on one gateway's cash receipts has come.
type receiptProgress struct {
	// Days counts the days whose lists have been read.
	Days int  `store:"days,omitempty"`
	Done bool `store:"done,omitempty"`
	// Error is why the latest check got no further. It is empty if that check ran out of time.
	Error string `store:"error,omitempty"`
}

// receiptDay notes that a day's list has a row of an attempt's receipts. The row is not stored, because it has the
// buyer's number.
type receiptDay struct {
	Gateway   payment.GatewayName `store:"gateway"`
	PGOrderID string              `store:"attempt"`
	Day       string              `store:"day"`
	Recorded  bool                `store:"recorded,omitempty"`
}

const receiptPart = "RECEIPT#"

func (d receiptDay) part() string {
	return receiptPart + string(d.Gateway) + "#" + d.PGOrderID + "#" + d.Day
}

// recordReceipts does the next part of the work on each gateway's receipts. A gateway's error is stored on the
// worksheet, and only the table's error is returned.
func (c *check) recordReceipts(ctx context.Context) error {
	end := c.lostUntil(c.Orders.Timing)
	for _, name := range slices.Sorted(maps.Keys(c.lists)) {
		progress := c.receipts[name]
		if !c.restore.Holding() || progress.Done || c.lists[name].Through.Before(end) {
			continue
		}
		done, err := c.listReceipts(ctx, name, &progress)
		if done {
			done, err = c.adoptReceipts(ctx, name)
		}
		progress.Done, progress.Error = done, ""
		if public, ok := errors.AsType[*apperr.Error](err); ok {
			progress.Error = text.TruncateBytes(cmp.Or(public.Detail, string(public.Code)), text.MaxMessageBytes)
		} else if err != nil {
			return err
		}
		c.receipts[name] = progress
		if err := c.saveLists(ctx); err != nil {
			return err
		}
	}
	return nil
}

// lostDays lists the KST days that the lost interval touches.
func (c *check) lostDays() (days []string) {
	last := clock.DayOf(c.lostUntil(c.Orders.Timing))
	for at := c.restore.BackupAt.Add(-listLag); clock.DayOf(at) <= last; at = at.Add(24 * time.Hour) {
		days = append(days, clock.DayOf(at))
	}
	return days
}

// listReceipts notes the attempts that have rows on the days that are not read yet.
func (c *check) listReceipts(ctx context.Context, name payment.GatewayName, progress *receiptProgress) (done bool, _ error) {
	listers, err := c.receiptListers(ctx, name)
	if err != nil || len(listers) == 0 {
		return err == nil, err
	}
	for days := c.lostDays(); progress.Days < len(days); progress.Days++ {
		if !c.hasTime() {
			return false, nil
		}
		for _, g := range listers {
			if err := c.noteReceiptsOn(ctx, name, g, days[progress.Days]); err != nil {
				return false, err
			}
		}
	}
	return true, nil
}

// receiptListers returns the gateway's accounts that list receipts, and whose keys can have issued any.
func (c *check) receiptListers(ctx context.Context, name payment.GatewayName) (listers []gateway.ReceiptLister, _ error) {
	accounts, err := c.Gateways.OpenAccounts(ctx, name)
	for _, g := range accounts {
		if issuer, issues := g.(gateway.ReceiptIssuer); issues {
			_, unusable := issuer.ReceiptCapabilities()
			if lister, lists := g.(gateway.ReceiptLister); lists && unusable == nil {
				listers = append(listers, lister)
			}
		}
	}
	return listers, err
}

func (c *check) noteReceiptsOn(ctx context.Context, name payment.GatewayName, g gateway.ReceiptLister, day string) error {
	h := c.Orders.Host
	callCtx, cancel := h.WithDeadline(ctx, c.Orders.CallDeadline(ctx, h.Now().Add(listTimeout)))
	defer cancel()
	rows, answer := g.ReceiptsOn(callCtx, day)
	if answer.Verdict != payment.Found && answer.Verdict != payment.Refused {
		return apperr.Errorf(apperr.CodeOutcomeUnknown, "the list of %s could not be read (%s)", day, cmp.Or(answer.Reason.Code, "no answer"))
	}
	var attempts []string
	for _, row := range rows {
		pgOrderID, _, isSlip := cashreceipt.SplitRef(row.Ref)
		if _, ours := payment.OrderNoOf(pgOrderID); isSlip && ours {
			attempts = append(attempts, pgOrderID)
		}
	}
	slices.Sort(attempts)
	attempts = slices.Compact(attempts)
	return c.each(len(attempts), func(i int) error {
		return c.saveReceiptDay(ctx, receiptDay{Gateway: name, PGOrderID: attempts[i], Day: day})
	})
}

// adoptReceipts records the receipts of each noted attempt. An attempt that fails holds up no other.
func (c *check) adoptReceipts(ctx context.Context, name payment.GatewayName) (done bool, _ error) {
	noted, err := c.loadReceiptDays(ctx, name)
	if err != nil {
		return false, err
	}
	days, left := map[string][]string{}, map[string]bool{}
	for _, d := range noted {
		days[d.PGOrderID] = append(days[d.PGOrderID], d.Day)
		if !d.Recorded {
			left[d.PGOrderID] = true
		}
	}
	unrecorded := map[string]bool{}
	for _, p := range c.payments {
		if p.State != Recorded {
			unrecorded[p.PGOrderID] = true
		}
	}
	adopter := receipts.Receipts{Settler: c.Settler, Lists: new(receipts.DayLists)}
	var failure error
	for batch := range slices.Chunk(slices.Sorted(maps.Keys(left)), parallelCalls) {
		if !c.hasTime() {
			return false, failure
		}
		failure = cmp.Or(failure, c.each(len(batch), func(i int) error {
			if unrecorded[batch[i]] {
				return apperr.Errorf(apperr.CodeInProgress, "the payment %s must be recorded first", batch[i])
			}
			return c.adoptReceiptsOf(ctx, adopter, name, batch[i], days[batch[i]])
		}))
	}
	return failure == nil, failure
}

func (c *check) adoptReceiptsOf(ctx context.Context, adopter receipts.Receipts, name payment.GatewayName, pgOrderID string, days []string) error {
	order, a, err := c.Orders.Attempt(ctx, actor.Self, pgOrderID)
	if apperr.CodeOf(err) == apperr.CodeNotFound {
		err = nil // the receipt is another system's
	} else if err == nil && a.Gateway == name && c.restore.Affects(order.CreatedAt) {
		err = adopter.Adopt(ctx, order, pgOrderID, days)
	}
	if public, ok := errors.AsType[*apperr.Error](err); ok {
		return apperr.Errorf(public.Code, "%s: %s", pgOrderID, public.Detail)
	} else if err != nil {
		return err
	}
	for _, day := range days {
		if err := c.saveReceiptDay(ctx, receiptDay{Gateway: name, PGOrderID: pgOrderID, Day: day, Recorded: true}); err != nil {
			return err
		}
	}
	return nil
}

// blocker says why a gateway's receipts keep the hold from being lifted, or returns "".
func (p receiptProgress) blocker(name payment.GatewayName) string {
	if p.Done {
		return ""
	}
	return fmt.Sprintf("the cash receipts at %s are not recorded: %s", name, cmp.Or(p.Error, "run a check"))
}
