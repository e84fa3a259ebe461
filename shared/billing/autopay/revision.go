package autopay

import (
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/billing"
)

// ErrOtherRevision refuses a change because the subscription is no longer as the caller saw it.
var ErrOtherRevision = apperr.Errorf(apperr.CodeIdempotencyMismatch, "the subscription has changed since it was shown; nothing was done")

// AtRevision returns tables that change a subscription only while it has that [billing.Subscription.Revision]. The
// check is part of the change's own write. A change that is already in effect is still replayed.
func (t Tables) AtRevision(revision string) Tables {
	t.revision = &revision
	return t
}

// checkRevision runs inside a change. read is the subscription as the request read it, and s is the copy that is being
// changed.
func (t Tables) checkRevision(read, s *billing.Subscription, now time.Time) error {
	// In the first write after a restore, the copy's sequence has already jumped. The caller was shown the stored sequence.
	if s.Version == read.Version {
		s = read
	}
	if t.revision != nil && *t.revision != s.Revision(now) {
		return ErrOtherRevision
	}
	return nil
}
