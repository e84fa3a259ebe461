package autopay

import (
	"context"
	"slices"
	"sync"

	"hanbeon/shared/engine"
)

const (
	// maxInFlight limits one run's concurrent charges. If the gateway stops answering, at most this many get
	// an unknown outcome. It also keeps the connections below Lambda's limit of 1,024 open files.
	maxInFlight = 400
	// maxInFlightOnCard limits one run's concurrent charges of one card. Every charge writes its card twice
	// under an optimistic lock, so more charges at once would mostly conflict with each other.
	maxInFlightOnCard = 8
	// readAhead is the most subscriptions that are read in one batch.
	readAhead = 100
)

// renewalQueue holds the subscriptions that one run is to charge, oldest first. One goroutine calls next and
// start, while the charges run in others.
type renewalQueue struct {
	svc Service
	// unread holds the ids of the subscriptions whose card is not known yet. The others are in ready.
	unread []string
	ready  []renewal

	mu       sync.Mutex
	inFlight int
	onCard   map[string]int
	failed   int
}

type renewal struct{ subscriptionID, cardID string }

func (svc Service) newRenewalQueue(ids []string) *renewalQueue {
	return &renewalQueue{svc: svc, unread: ids, onCard: map[string]int{}}
}

// left is how many renewals have not been started.
func (q *renewalQueue) left() int { return len(q.unread) + len(q.ready) }

// room is how many more charges the run may have in flight.
func (q *renewalQueue) room() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return maxInFlight - q.inFlight
}

// next returns up to n renewals that could start now. It passes over the renewals of a busy card, so that a
// card with many subscriptions delays no other card.
func (q *renewalQueue) next(ctx context.Context, n int) (batch []renewal) {
	inBatch := map[string]int{}
	for i := 0; len(batch) < n; i++ {
		for i == len(q.ready) && len(q.unread) > 0 {
			// The more renewals have been passed over, the more are read at once.
			q.read(ctx, min(max(n-len(batch), i), readAhead))
		}
		if i == len(q.ready) {
			break
		}
		if r := q.ready[i]; q.inFlightOn(r.cardID)+inBatch[r.cardID] < maxInFlightOnCard {
			batch = append(batch, r)
			inBatch[r.cardID]++
		}
	}
	return batch
}

func (q *renewalQueue) inFlightOn(cardID string) int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.onCard[cardID]
}

// read moves up to n subscriptions from unread to ready. It drops those that another run has charged
// meanwhile, so that they use up no turn.
func (q *renewalQueue) read(ctx context.Context, n int) {
	t, ids := q.svc.Subscriptions, q.unread[:min(n, len(q.unread))]
	q.unread = q.unread[len(ids):]
	// A subscription that cannot be read stays in the queue. Its renewal reads it again, and reports the error.
	found, _ := t.GetAll(ctx, ids)
	foundIDs := engine.IDsOf(found)
	for _, id := range ids {
		if i := slices.Index(foundIDs, id); i < 0 {
			q.ready = append(q.ready, renewal{subscriptionID: id, cardID: id}) // the card is unknown, so no card's limit applies
		} else if found[i].RenewalDue(t.Host.Now()) {
			q.ready = append(q.ready, renewal{subscriptionID: id, cardID: found[i].CardID})
		}
	}
}

// start takes a batch out of the queue, and counts it as in flight. The function that it returns makes the
// batch's charges and waits for them. The caller must have taken a turn for each.
func (q *renewalQueue) start(ctx context.Context, batch []renewal) (charge func()) {
	q.ready = slices.DeleteFunc(q.ready, func(r renewal) bool { return slices.Contains(batch, r) })
	q.mu.Lock()
	defer q.mu.Unlock()
	q.inFlight += len(batch)
	for _, r := range batch {
		q.onCard[r.cardID]++
	}
	t := q.svc.Subscriptions
	return func() {
		t.Host.Each(len(batch), len(batch), func(i int) {
			q.finish(batch[i], t.WorkOn(engine.WithLinkCache(ctx), batch[i].subscriptionID, q.svc.renew))
		})
	}
}

func (q *renewalQueue) finish(r renewal, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.inFlight--
	q.onCard[r.cardID]--
	if !ok {
		q.failed++
	}
}
