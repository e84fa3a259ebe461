// Package books matches every ledger entry with its settlement row (정산대사).
//
// The table stores entries by order and a gateway lists rows by day, but finance asks for a month. So entries
// and rows are both copied into daybooks. A daybook is one file in the bucket, for all the orders that were
// created on one day. The index file holds a summary of each daybook, so a month's statement reads only the
// daybooks that have entries in that month.
//
// The files are derived data. If they are lost, the books are rebuilt from the table and the gateways' lists.
//
// Every step is idempotent, so a run that crashes can be retried. Runs may overlap: writer.go says how.
package books

import (
	"context"
	"errors"
	"time"

	"hanbeon/shared/engine"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/orders"
)

// Keeper brings the books up to date, and reads months from them.
type Keeper struct {
	Orders   orders.Table
	Catalog  orders.Catalog
	Gateways gateway.Set
	Files    engine.Files
	// Prefix starts our order numbers. It separates our rows from those of other systems that use the same
	// merchant account.
	Prefix string
}

// Update is a request to bring the books up to date. It can take several Lambda invocations.
type Update struct {
	// ID and At identify the request. A later invocation uses them to skip the work that is already done.
	ID string
	At time.Time
	// Request is the caller's name for the request, by which [Keeper.Release] asks for it to be started again.
	Request string
	// Reread, if set, is a month whose orders and settlement lists are read again, however old they are.
	Reread Month
	// Progress is called before each step, with a description for the person who is waiting.
	Progress func(text string)
}

// ErrOutOfTime means that the invocation is close to its timeout. The work so far is stored, and the caller
// must retry the same update in a new invocation.
var ErrOutOfTime = errors.New("the invocation's time is nearly up")

// longestStep is how long one step may take. No step starts with less time than this left.
const longestStep = 6 * time.Minute

// HasTime reports whether the invocation has enough time left for another step.
func (k Keeper) HasTime(ctx context.Context) bool {
	deadline, limited := k.Orders.Host.Deadline(ctx)
	return !limited || deadline.Sub(k.Orders.Host.Now()) > longestStep
}

// run is one invocation's work on an update.
type run struct {
	Keeper
	Update
	index *Index
}

// Update copies new entries from the table and new rows from the gateways' settlement lists into the books.
// It raises an alarm for each new difference between the entries and the rows. At a gateway that has no
// transaction list, it also looks up the payments that are due for that.
//
// The update stays the books' writer until the caller passes the index to [Keeper.Release]. The caller must do
// so whenever it gets an index, even with an error.
func (k Keeper) Update(ctx context.Context, update Update) (*Index, error) {
	index, err := k.takeOver(ctx, update)
	if err != nil {
		return nil, err
	}
	r := run{Keeper: k, Update: update, index: index}
	err = r.doSteps(ctx)
	// Save the index after an error too, so that a retry does not repeat the finished steps.
	if saveErr := k.SaveIndex(ctx, index); saveErr != nil {
		return nil, saveErr
	}
	return index, err
}

func (r run) doSteps(ctx context.Context) error {
	for _, step := range []func(context.Context) error{r.fenceDaybook, r.applyTodaysRules, r.readOrders, r.readSettlements, r.lookUpPayments} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	r.reportDifferences(ctx)
	return nil
}
