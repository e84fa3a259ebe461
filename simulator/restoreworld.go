package simulator

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/store/memory"
)

// In a restore world, a backup is taken, life goes on, and the stack then moves to a copy of the backup. This
// file has the plot. restoreshop.go, restoremembers.go and restoreoperator.go have the callers. restoreoracle.go,
// restoreverdict.go and restorerenewals.go have the checks.

// table is one of the tables that the stack of a restore world has used.
type table struct {
	// number is 0 for the stack's own table, and rises with each restore.
	number int
	// since is when the stack moved to the table.
	since time.Time
	// released is set once the operator has asked to lift the table's hold.
	released bool
}

func (t *table) name() string { return fmt.Sprint("attempts-", t.number) }

// moment is a kind of gateway call, in the middle of which a backup can be taken or the stack can move.
type moment string

const (
	anyMoment    moment = "a random moment"
	midConfirm   moment = "mid-confirm"
	midRefund    moment = "mid-refund"
	midCharge    moment = "mid-charge"
	midNetCancel moment = "mid-net-cancel"
)

type restoreWorld struct {
	*world
	shopRecords
	restoreEvidence
	// awaited is the kind of call at which onMoment runs. It is empty while nothing is awaited.
	awaited  moment
	onMoment func()
	// holds has the time from each move of the stack until a hold was next lifted.
	holds []span
	// backedUpAt has the time of each backup, and lostSince that of the backup of each restore.
	backedUpAt map[*memory.Store]time.Time
	lostSince  []time.Time
	// closing is set once the members must stop acting.
	closing bool
}

func newRestoreWorld(seed uint64, number int) *restoreWorld {
	// The offset keeps these worlds' random numbers apart from those of the seed's other worlds.
	w := &restoreWorld{world: newWorld(seed, 1<<62+uint64(number)), shopRecords: newShopRecords(), restoreEvidence: newRestoreEvidence()}
	w.backedUpAt = map[*memory.Store]time.Time{}
	w.restores, w.store = w, newWorldStore(memory.New(), &table{released: true})
	w.log = slog.New(restoreErrors{internalErrors{w.world}})
	w.setUpBilling()
	return w
}

func (w *restoreWorld) tallyRestore(what string) { w.report.Restores[what]++ }

func (w *restoreWorld) playRestore() {
	w.startRandomFaults()
	if w.chance(0.3) {
		// Cancels that are refused or slow for hours leave money on its way back when the stack moves.
		w.enableCancelTrouble()
	}
	w.run(func() {
		w.tallyRestore("worlds")
		w.startActor(0, w.plot)
		w.skipAhead(w.now.Add(365*day), w.actorsAreDone)
		if w.cash != nil {
			w.cash.settleCash()
		} else {
			w.settleRestore()
		}
	})
}

func (w *restoreWorld) plot() {
	for range pick(w.rng, 1, 2, 3, 4) {
		w.startMember(between(w.rng, 0, pick(w.rng, time.Minute, 3*day)))
	}
	w.startSales(3, time.Hour)
	w.sleep(between(w.rng, time.Minute, pick(w.rng, time.Hour, 2*week, 2*week)))

	backup := w.backUp()
	w.loseInterval(backup)
	switch pick(w.rng, "once", "once", "once", "once", "same backup", "backup in the hold", "later backup") {
	case "same backup":
		w.tallyRestore("second restores, of the same backup")
		w.operate(pick(w.rng, time.Hour, neverGiveUp))
		w.loseInterval(backup)
	case "backup in the hold":
		w.tallyRestore("second restores, of a backup from the hold")
		w.startActor(between(w.rng, 0, pick(w.rng, 10*time.Second, time.Hour)), func() { backup = w.copyTable() })
		w.operate(pick(w.rng, time.Hour, neverGiveUp))
		w.sleep(time.Hour)
		w.loseInterval(backup)
	case "later backup":
		w.tallyRestore("second restores, of a later backup")
		w.operate(neverGiveUp)
		w.sleep(between(w.rng, 0, pick(w.rng, time.Hour, week)))
		w.loseInterval(w.backUp())
	}
	w.operate(neverGiveUp)
	w.startSales(2, time.Hour)
	w.sleep(between(w.rng, time.Hour, 2*week))
	w.closing = true
}

func (w *restoreWorld) backUp() (backup *memory.Store) {
	// Reconcile's heartbeat dates the backup. The schedule skips idle runs to save time, so run one here.
	w.runReconcile()
	w.tallyRestore("backups at " + string(w.atSomeMoment(func() { backup = w.copyTable() })))
	return backup
}

func (w *restoreWorld) copyTable() *memory.Store {
	w.note(everyTimeline, "BACKUP of %s", w.store.table.name())
	backup := w.store.Copy()
	w.backedUpAt[backup] = w.now
	return backup
}

// loseInterval lets minutes or weeks go by, and then moves the stack to a copy of the backup.
func (w *restoreWorld) loseInterval(backup *memory.Store) {
	lost := between(w.rng, time.Minute, pick(w.rng, 10*time.Minute, 3*time.Hour, 3*day, 3*week))
	w.startSales(4, lost)
	if w.chance(0.5) {
		w.startMember(between(w.rng, 0, lost))
	}
	w.sleep(lost)
	w.atSomeMoment(func() {
		w.store = newWorldStore(backup.Copy(), &table{number: w.store.table.number + 1, since: w.now})
		w.lostSince = append(w.lostSince, w.backedUpAt[backup])
		w.holds = append(w.holds, span{from: w.now})
		w.tallyRestore("restores")
		w.note(everyTimeline, "THE STACK MOVES to %s", w.store.table.name())
	})
	w.startSales(2, time.Hour)
	if w.chance(0.2) {
		w.startMember(between(w.rng, 0, time.Hour))
	}
}

// atSomeMoment draws a kind of call, and runs do in the middle of the next such call. If no such call comes in time,
// it runs do anyway. It returns the moment at which do ran.
func (w *restoreWorld) atSomeMoment(do func()) moment {
	wanted, done := pick(w.rng, anyMoment, midConfirm, midRefund, midCharge, midNetCancel), false
	if next := w.nextRenewal(); wanted == midCharge && !next.IsZero() {
		w.sleep(next.Sub(w.now) - time.Minute)
	}
	w.startSales(4, 2*time.Minute)
	giveUp := w.now.Add(20 * time.Minute)
	if wanted == anyMoment {
		giveUp = w.now.Add(between(w.rng, 0, 3*time.Minute))
	}
	w.awaited, w.onMoment = wanted, func() { do(); done = true }
	for !done && (w.awaited == "" || w.now.Before(giveUp)) {
		w.sleep(between(w.rng, time.Second, 20*time.Second))
	}
	if !done {
		w.awaited, wanted = "", anyMoment
		do()
	}
	return wanted
}

// noteMoment is called as each call that can move money is sent. It starts onMoment if such a call is awaited.
func (w *restoreWorld) noteMoment(m moment) {
	if w.awaited == m {
		w.awaited = ""
		w.after(between(w.rng, 0, 400*time.Millisecond), w.onMoment) // before or after the call takes effect
	}
}

// settleRestore stops the faults, ends the subscriptions, and judges the world once it is at rest.
func (w *restoreWorld) settleRestore() {
	w.stopFaults()
	w.runFor(8 * time.Hour)
	w.judgeService()
	for _, m := range w.customers {
		for _, p := range m.plans {
			w.startActor(0, func() { w.cancelPlan(p, "now") })
		}
	}
	const restWithin = 5 * week
	w.requireRest(restWithin)
	// The audit finds lost money too, so it would hide a restore that missed some.
	w.judgePayments(w.readOrders(), false)

	// A gateway with no list shows a console cancel only when the payment reaches its next age for a look-up.
	if slices.ContainsFunc(w.entries(""), func(e fakepg.Entry) bool { return fromConsole(e) && isSilent(w.gatewayWith(e.Key)) }) {
		w.sleep(35 * day)
		w.runDaily()
		w.requireRest(restWithin)
	}
	disputed := w.findDisputedDays(w.entries(""))
	if len(disputed) > 0 {
		// requireRest does not wait for an order with a case, so give the look-ups that the audit requested time to run.
		w.runFor(20 * time.Minute)
	}
	w.requireRest(restWithin)
	w.differences = w.auditDays(disputed)
	w.requireRest(restWithin)
	w.judgeAtRest()
}
