package simulator

import (
	"log/slog"
	"math/rand/v2"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/store/memory"
)

const (
	// arrivalSpan is the time within which a world's buyers arrive.
	arrivalSpan   = 20 * time.Minute
	longestOutage = 4 * time.Hour
	// maxSkew lets two machines' clocks differ by a second.
	maxSkew = 500 * time.Millisecond
	// settleWithin is how long a world may take to come to rest after the faults have stopped.
	settleWithin = 4 * time.Hour
	// watchWithin also covers the days for which a deposit is watched.
	watchWithin = 4 * 24 * time.Hour

	// The template's timeouts.
	apiTimeout       = 29 * time.Second
	requestTimeout   = 38 * time.Second
	scheduledTimeout = 58 * time.Second
	billingTimeout   = 180 * time.Second
	auditTimeout     = 15 * time.Minute

	apiKey = "the-shop"
)

// world is one simulated stack with its gateways, its users and its faults.
type world struct {
	scheduler
	trace
	rng    *rand.Rand
	faults faultSource
	log    *slog.Logger
	start  time.Time

	policy   payment.Policy
	store    worldStore
	gateways map[string]*fakepg.Gateway
	configs  map[payment.GatewayName]gateway.Config
	// streamOn and webhookLoss differ between worlds, so that one recovery path cannot hide a bug in another.
	streamOn    bool
	webhookLoss float64
	// schedulesDown is an outage of the schedules, and gatewayDown an outage of the gateway that saves cards.
	schedulesDown, gatewayDown span
	// troubleOver is set once the faults have stopped. No cancel is troubled after that.
	troubleOver bool
	// diesAfterApproval holds the attempts whose confirm dies right after the approval.
	diesAfterApproval map[string]bool
	// closesBooks is set if the monthly statements are made and checked at the end.
	closesBooks bool
	// books is the bucket. It is nil until the books are first updated.
	books *memory.Files
	// load is set in a [Backlog]. It replaces the network to the gateways, and no faults are injected there.
	load *loadedGateway
	// restores is set in a restore world, which has an oracle of its own.
	restores *restoreWorld
	// cash is set if the buyers ask for cash receipts and escrow.
	cash *cashWorld

	evidence
	report Report
	// busy counts the actors that have not finished.
	busy int
	// operators counts the operators' names that have been given out.
	operators int
	// oneOffs counts the orders that the shop has charged to a saved card, so that each has a reference of its own.
	oneOffs int
}

func newWorld(seed, number uint64) *world {
	rng := rand.New(rand.NewPCG(seed, number))
	w := &world{
		rng: rng, faults: noFaults{}, store: newWorldStore(memory.New(), nil), gateways: map[string]*fakepg.Gateway{},
		configs: map[payment.GatewayName]gateway.Config{},
		policy:  pick(rng, payment.PolicyCancel, payment.PolicyComplete), streamOn: rng.IntN(3) > 0, webhookLoss: pick(rng, 0, 0.3, 1),
		evidence: newEvidence(),
		report:   newReport(),
	}
	// Some worlds run over the end of a month, and of a year.
	w.start = time.Date(2029, 12, 31, 0, 0, 0, 0, time.UTC).Add(between(rng, 0, 24*time.Hour))
	w.now, w.clock = w.start, &w.now
	for _, name := range gatewayNames {
		w.addGateway(name)
	}
	w.log = slog.New(internalErrors{w})
	return w
}

// startActor starts an actor after a delay. An actor is a task for a caller, such as a buyer or a webhook. The faults do
// not stop until every actor has finished.
func (w *world) startActor(delay time.Duration, do func()) {
	w.busy++
	w.after(delay, func() { do(); w.busy-- })
}

// actorsAreDone reports whether every actor has finished.
func (w *world) actorsAreDone() bool { return w.busy == 0 }

// together runs several things within about a second, and waits for them all.
func (w *world) together(things ...func()) {
	w.each(len(things), len(things), func(i int) {
		w.sleep(between(w.rng, 0, pick(w.rng, 20*time.Millisecond, time.Second)))
		things[i]()
	})
}
