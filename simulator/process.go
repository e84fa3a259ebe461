package simulator

import (
	"context"
	"errors"
	"time"

	"hanbeon/shared/app"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/store/memory"
	"hanbeon/shared/web/wire"
)

var errNetwork = errors.New("no answer")

// process is one invocation of a function. It provides the function's clock, store, network and shop, and can
// inject a fault into any call to them.
type process struct {
	*world
	// Store serves the calls that meet no faults. See store.go.
	*memory.Store
	// store is the table that the stack used when the process started. A restore does not move a running process.
	store worldStore
	name  string
	// serves is the HTTP request that started the process, if any.
	serves request
	// skew is how far this machine's clock is from the true time.
	skew time.Duration
	// killAt is the function's timeout, in true time.
	killAt time.Time
	killed bool
	// readReceipts is set once the process has read a book of receipts.
	readReceipts bool
}

// invoke runs a handler in a new process.
func (w *world) invoke(name string, timeout time.Duration, handle func(context.Context, app.Core)) {
	w.invokeFor(request{}, name, timeout, handle)
}

// invokeFor is invoke for a caller's request. It reports whether the process was still alive at the end.
func (w *world) invokeFor(r request, name string, timeout time.Duration, handle func(context.Context, app.Core)) bool {
	p := &process{world: w, Store: w.store.Store, store: w.store, name: name, serves: r, skew: between(w.rng, -maxSkew, maxSkew), killAt: w.now.Add(timeout)}
	settings := app.Defaults()
	settings.OrderPrefix, settings.Policy, settings.APIKey, settings.Gateways, settings.EventsURL = orderPrefix, w.policy, apiKey, w.configs, "http://shop"
	if t := p.store.table; t != nil {
		settings.AttemptsTable, settings.TableIsAdopted = t.name(), t.number > 0
	}
	core := app.Over(p, settings, engine.Runtime{Host: p, Log: w.log, Timing: clock.DefaultTiming()}, p, nil)
	core.DB.Post = p.deliver
	ctx := deadline{Context: context.Background(), p: p, at: p.killAt.Add(p.skew)}
	_, _ = core.DB.Restore(ctx) // as core.Init does, but on the fake clock
	handle(ctx, core)
	return p.alive()
}

func (p *process) alive() bool { return !p.killed && p.now.Before(p.killAt) }

// deadline is a context on the fake clock. Nothing selects on Done: a task can
// be woken only by the scheduler.
type deadline struct {
	context.Context
	p  *process
	at time.Time
}

func (d deadline) Deadline() (time.Time, bool) { return d.at, true }

func (d deadline) Err() error {
	if !d.p.alive() {
		return context.Canceled
	}
	return nil
}

func (p *process) Now() time.Time                    { return p.now.Add(p.skew) }
func (p *process) Random() uint64                    { return p.rng.Uint64() }
func (p *process) Each(n, limit int, do func(i int)) { p.each(n, limit, do) }

func (p *process) Deadline(ctx context.Context) (time.Time, bool) { return ctx.Deadline() }

func (p *process) Sleep(ctx context.Context, d time.Duration) error {
	p.sleep(d)
	return ctx.Err()
}

func (p *process) WithDeadline(ctx context.Context, at time.Time) (context.Context, context.CancelFunc) {
	return deadline{Context: ctx, p: p, at: at}, func() {}
}

// stall freezes the process until its lease has expired. Lambda would kill such a process, but no guarantee may
// depend on that, so here the process wakes up and continues.
func (p *process) stall() {
	frozen := between(p.rng, 41*time.Second, 4*time.Minute)
	p.killAt = p.killAt.Add(frozen)
	p.sleep(frozen)
}

// overNetwork makes one call over the network, and plays its fault. effect is what happens at the far end. wait is how long
// the caller waits for a reply that never comes.
func (p *process) overNetwork(fault Fault, latency, wait time.Duration, effect func()) error {
	switch fault {
	case deathBefore:
		p.killed = true
	case stallBefore:
		p.stall()
	default:
	}
	if !p.alive() {
		return errNetwork
	}
	p.sleep(between(p.rng, latency/4, latency))
	switch fault {
	case lostRequest:
		return errNetwork
	case outage:
		p.sleep(pick(p.rng, 0, wait))
		return errNetwork
	case lateArrival, slowEffect:
		latest := 8 * time.Minute
		if wait > time.Minute {
			// Only a saved card's charge waits over a minute. It may land after its attempt has been failed.
			latest = 50 * time.Minute
		}
		p.after(wait+between(p.rng, 0, pick(p.rng, time.Second, time.Minute, latest)), effect)
		p.sleep(wait)
		return errNetwork
	default:
	}
	effect()
	p.sleep(between(p.rng, latency/4, latency))
	switch fault {
	case lostReply:
		return errNetwork
	case timeout:
		p.sleep(wait)
		return errNetwork
	case stallAfter:
		p.stall()
	case deathAfter:
		p.killed = true
	default:
	}
	if !p.alive() {
		return errNetwork
	}
	return nil
}

// drawFault draws the fault of the next call. A dead process makes no calls.
func (p *process) drawFault(s callSite, subject, what string) Fault {
	if !p.alive() {
		return deathBefore
	}
	fault := p.faults.at(s, p.now)
	p.tallyCall(fault)
	p.noteVisit(subject, fault)
	if fault != noFault {
		p.note(subject, "%s: FAULT %s at %s %s", p.name, fault, s.name, what)
	}
	return fault
}

// deliver is the shop's receiver of events.
func (p *process) deliver(_ context.Context, event record.Event) error {
	meta := event.Meta()
	return p.overNetwork(p.drawFault(shopCall, meta.RecordID, "event"), 100*time.Millisecond, engine.DeliveryTimeout, func() {
		p.delivered[meta.ID()] = true
		if p.cash != nil {
			p.cash.checkNoNumber(meta.RecordID, "an event", jsonOf(wire.FromEvent(event)))
		}
		if p.restores != nil {
			p.restores.receive(event)
		} else if m := p.membershipOf(meta.RecordID); m != nil {
			p.receiveFor(m, event)
		}
	})
}
