package simulator

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"
)

// The operator of a restore world does what `hanbeon restore` prints. They know only the answers of
// /restore/check, the shop's own records, and the consoles of the gateways that have no list.

const (
	neverGiveUp = 365 * day
	// checksUnderFaults is how many checks the operator makes before the faults stop for them. After
	// checksWithoutFaults more, the hold counts as one that cannot be lifted.
	checksUnderFaults   = 400
	checksWithoutFaults = 60
	// namedAtOnce is small, because a fault in the look-up of any named payment fails the whole check.
	namedAtOnce = 3
)

// restoreJSON is the answer of /restore/check.
type restoreJSON struct {
	Status, Blocker     string
	BackupAt, LostUntil time.Time
	Adopted             int
	Unrecorded          struct{ First []unrecordedJSON }
}

type unrecordedJSON struct {
	Gateway, PGOrderID, PaymentKey, State, Detail string
	Candidates                                    []struct{ SubscriptionID string }
}

type decisionsJSON struct {
	Renewals map[string]string `json:"renewals"`
	OneOff   []string          `json:"oneOff"`
	Payments []paymentJSON     `json:"payments"`
}

type paymentJSON struct {
	Gateway    string `json:"gateway"`
	PaymentKey string `json:"paymentKey"`
}

// operate works on the present table until its hold is lifted, or patience has run out.
func (w *restoreWorld) operate(patience time.Duration) {
	faults, giveUp := w.faults, w.now.Add(patience)
	defer func() { w.faults = faults }()
	w.sleep(between(w.rng, 0, pick(w.rng, time.Minute, time.Minute, 3*time.Hour, day)))

	var status restoreJSON
	var named []paymentJSON
	decisions, reentered := decisionsJSON{Renewals: map[string]string{}}, false
	for checks := 0; w.now.Before(giveUp); checks++ {
		switch checks {
		case checksUnderFaults:
			w.tallyRestore("holds that outlasted the faults")
			w.faults = noFaults{}
		case checksUnderFaults + checksWithoutFaults:
			subject := ""
			for _, p := range status.Unrecorded.First {
				subject = p.PGOrderID
			}
			w.violate("G4", subject, "the hold cannot be lifted: %s %+v", status.Blocker, status.Unrecorded.First)
			return
		}
		w.sleep(between(w.rng, time.Second, pick(w.rng, 10*time.Second, 5*time.Minute)))
		unnamed := func() []paymentJSON {
			return slices.DeleteFunc(w.paymentsInConsoles(status), func(p paymentJSON) bool { return slices.Contains(named, p) })
		}
		decisions.Payments = unnamed()
		decisions.Payments = decisions.Payments[:min(len(decisions.Payments), namedAtOnce)]
		if !w.runCheck(decisions, &status) {
			continue
		}
		named = append(named, decisions.Payments...)
		for _, p := range status.Unrecorded.First {
			w.decide(p, &decisions)
		}
		switch {
		case status.Status != "HOLDING":
			if !w.store.table.released {
				w.violate("G10", "", "the restored table is %s, and nobody has lifted its hold", status.Status)
			}
			return
		case len(unnamed()) > 0: // the next check names more payments
		case status.Blocker != "":
			if len(status.Unrecorded.First) == 0 {
				w.sleep(between(w.rng, 0, max(status.LostUntil.Sub(w.now), 0)))
			}
		case !reentered:
			w.reenter(status.BackupAt)
			reentered = true
		default:
			if w.liftHold(status) {
				return
			}
		}
	}
}

// liftHold finishes the restore, and reports whether hanbeon accepted that.
func (w *restoreWorld) liftHold(status restoreJSON) (lifted bool) {
	w.store.table.released = true
	for i := range w.holds {
		w.holds[i].to = cmp.Or(w.holds[i].to, w.now)
	}
	w.note(everyTimeline, "THE OPERATOR LIFTS THE HOLD")
	if w.post("POST /restore/finish", "", `{"operator":"sim","reentered":true}`, day).status != http.StatusOK {
		return false
	}
	w.report.Restores["lost payments adopted"] += status.Adopted
	if w.cash != nil {
		w.cash.reenterReceipts(status.BackupAt)
	}
	return true
}

// paymentsInConsoles returns the payments that were approved or cancelled since the backup, at the gateways that have no
// list. The operator copies their keys from the gateway's own console.
func (w *restoreWorld) paymentsInConsoles(status restoreJSON) (payments []paymentJSON) {
	lost := span{status.BackupAt.Add(-time.Second), status.LostUntil}
	for _, name := range gatewayNames {
		if w.gateways[name].Traits().ListsTransactions {
			continue
		}
		for _, e := range w.gateways[name].Entries("") {
			if p := (paymentJSON{name, e.Key}); lost.contains(e.At) && !slices.Contains(payments, p) {
				payments = append(payments, p)
			}
		}
	}
	return payments
}

// runCheck reports whether it got an answer. Sometimes a second check overlaps, as after a timeout of the API.
func (w *restoreWorld) runCheck(decisions decisionsJSON, status *restoreJSON) (answered bool) {
	r := request{route: "POST /restore/check", credential: apiKey, body: jsonOf(decisions)}
	if w.chance(0.1) {
		w.startActor(between(w.rng, 0, time.Second), func() { w.send(r) })
	}
	got := w.send(r)
	if got.status == http.StatusOK {
		*status = restoreJSON{}
		got.into(status)
	} else if got.final() && !strings.Contains(got.body, "does not show a payment") { // an injected error looks like an unknown key
		w.violate("G4", "", "a check answered %d %s", got.status, got.body)
	}
	return got.status == http.StatusOK
}

// decide answers for one payment that keeps the hold from being lifted.
func (w *restoreWorld) decide(p unrecordedJSON, decisions *decisionsJSON) {
	w.note(p.PGOrderID, "the check shows %s as %s: %s %v", p.PGOrderID, p.State, p.Detail, p.Candidates)
	orderNo := orderNoIn(p.PGOrderID)
	renewed, chosen := w.renewed[orderNo], decisions.Renewals[p.PGOrderID]
	twin := slices.IndexFunc(p.Candidates, func(c struct{ SubscriptionID string }) bool { return w.areNamesakes(c.SubscriptionID, renewed) })
	switch {
	case strings.Contains(p.Detail, "resolve that case") || strings.Contains(p.Detail, "a case needs a person"):
		for _, c := range w.openCases() {
			if c.OrderNo == orderNo && (c.Kind == "ambiguous_refund" || c.Assessment.Situation == "refund_unknown") {
				w.tallyRestore("decisions: a refund of unknown outcome")
				w.workKnowingly(c)
			}
		}
	case p.State != "needs_decision" && p.State != "needs_refund" || slices.Contains(decisions.OneOff, p.PGOrderID):
	case p.State == "needs_decision" && (w.ordered[orderNo] || renewed != "" && w.isGone(renewed)):
		w.tallyRestore("decisions: not a renewal")
		decisions.OneOff = append(decisions.OneOff, p.PGOrderID)
	case p.State == "needs_decision" && renewed != "" && chosen == "":
		w.tallyRestore("decisions: a renewal")
		decisions.Renewals[p.PGOrderID] = renewed
	case p.State == "needs_decision" && chosen != "" && !strings.Contains(p.Detail, chosen):
		// An overlapping check, which lacked the decision, has stored this answer.
	case p.State == "needs_decision" && twin >= 0:
		// The renewed subscription has taken the charge of the member's other plan, which is left unpaid.
		decisions.Renewals[p.PGOrderID] = p.Candidates[twin].SubscriptionID
	default:
		// The shop never heard of the charge, or hanbeon has refused the operator's answer.
		g := w.gateways[p.Gateway]
		held, _ := g.Payment(p.PaymentKey)
		if _, err := g.ConsoleRefund(p.PaymentKey, held.Balance); err == nil {
			w.tallyRestore("decisions: refunded in the console")
			if chosen != "" {
				w.report.Limits["a renewal that hanbeon would not adopt was refunded in the console"]++
			}
		}
		delete(decisions.Renewals, p.PGOrderID)
	}
}

// areNamesakes reports whether two subscriptions are one member's, and have the same name.
func (w *restoreWorld) areNamesakes(a, b string) bool {
	return slices.ContainsFunc(w.customers, func(m *member) bool {
		return m.plan(a) != nil && m.plan(b) != nil && m.plan(a).orderName == m.plan(b).orderName
	})
}

func (w *restoreWorld) isGone(subscriptionID string) bool {
	read := request{route: subscriptionRoute, credential: apiKey, id: subscriptionID}
	return w.untilFinal(stubborn, func() answer { return w.send(read) }).status == http.StatusNotFound
}

// reenter sends again what the shop has asked for since the backup.
func (w *restoreWorld) reenter(since time.Time) {
	for _, f := range w.refunds {
		if f.refused || f.lastSentAt.Before(since) {
			continue
		}
		// A refund that the gateway has not paid must wait for the hold to be lifted, and its answer says so.
		got := w.untilFinal(day, func() answer {
			got := w.sendRefund(f)
			if strings.Contains(got.body, "hanbeon restore") {
				got.status = http.StatusLocked
			}
			return got
		})
		if got.status == http.StatusOK {
			w.tallyRestore("refund ids entered again")
		}
	}
	for _, m := range w.customers {
		w.inTurn(m, func() {
			for _, p := range m.plans {
				w.reenterPlan(p, since)
			}
			for _, card := range m.cards {
				if card.deletedAt.After(since) {
					w.tallyRestore("deletions entered again")
					w.deleteCard(card)
				}
			}
		})
	}
}

func (w *restoreWorld) reenterPlan(p *memberPlan, since time.Time) {
	last := w.latest[p.SubscriptionID]
	switch shown := last.Data.Subscription; {
	case shown != nil && shown.Status == "ENDED" && last.Timestamp.After(since):
		w.tallyRestore("cancels entered again")
		w.cancelPlan(p, "now")
	case !p.changedAt["cancel"].After(since):
	case p.cancel != "":
		w.tallyRestore("cancels entered again")
		w.cancelPlan(p, p.cancel)
	default:
		w.tallyRestore("resumes entered again")
		w.resumePlan(p)
	}
	if p.changedAt["card"].After(since) {
		w.moveToCard(p, p.card)
	}
	if p.changedAt["price"].After(since) {
		w.reprice(p, p.amount)
	}
}
