package approval

import (
	"context"
	"errors"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
)

// Kind describes how a request is stored.
var Kind = &engine.Kind[*Request]{
	Name: "APPROVAL",
	New:  func() *Request { return new(Request) },
	Listing: func(r *Request) engine.Listing {
		if r.Status == Pending {
			return engine.Listing{List: PendingList, Position: engine.Position{At: r.RequestedAt, RecordID: r.OrderNo}}
		}
		return engine.Listing{List: ClosedList, Position: engine.Position{At: r.DecidedAt, RecordID: r.OrderNo}}
	},
}

// The lists of pending and of closed requests. People write these lists, so they need no shards.
var (
	PendingList = engine.Partition{Name: "APPROVAL#pending"}
	ClosedList  = engine.Partition{Name: "APPROVAL#closed"}
)

// maxExpiredPerRun bounds the work of CloseExpired. The next run closes the rest.
const maxExpiredPerRun = 25

// CloseExpired closes the requests that nobody decided in time, which erases their bank accounts.
func CloseExpired(ctx context.Context, db *engine.DB) error {
	table := engine.NewTable(db, Kind)
	span := engine.Span{To: db.Host.Now().Add(-Life), Limit: maxExpiredPerRun}
	expired, _, err := table.List(ctx, engine.Query{Index: engine.ListIndex, Partitions: []engine.Partition{PendingList}, Span: span})
	for _, r := range expired {
		_, failure := table.Update(ctx, r, engine.Options{}, func(r *Request, at clock.Moment) error {
			if r.Status != Pending || at.Now.Before(r.ExpiresAt()) {
				return engine.ErrUnchanged // the index was behind
			}
			r.Lapse(Expired, at.Now)
			return nil
		})
		err = errors.Join(err, failure)
	}
	return err
}
