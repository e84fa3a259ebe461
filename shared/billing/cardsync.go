package billing

import (
	"time"

	"hanbeon/shared/base/clock"
)

// When a card stops being ACTIVE, or is ACTIVE again, its subscriptions must be updated. A card does not list its
// subscriptions, so they cannot be updated in the same transaction. The card's write schedules a sync instead, which
// finds them in the customer's index.
//
// The index can lag, and a request that has just read the card can still attach the card to a subscription. So the
// sync runs at once, and again after resyncAfter.
const resyncAfter = 2 * time.Minute

func (c *Card) planSync(at clock.Moment) { c.SyncAt, c.ResyncAt = at.Now, at.Now.Add(resyncAfter) }

// Synced records that the subscriptions have been updated from the card as it was read, by a sync that began at
// startedAt. It reports whether the card changed. If the status has changed again since, the sync stays due.
func (c *Card) Synced(read *Card, startedAt time.Time) (changed bool) {
	switch {
	case c.Status != read.Status || c.SyncAt.IsZero():
		return false
	case startedAt.Before(c.ResyncAt):
		c.SyncAt = c.ResyncAt
	default:
		c.SyncAt, c.ResyncAt = time.Time{}, time.Time{}
	}
	return true
}
