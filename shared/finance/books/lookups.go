package books

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

// retryErrorsFor is how long a round retries a payment whose look-up the gateway answers with an error. The
// payment then waits for its next round, so that one payment cannot keep a month from becoming final.
const retryErrorsFor = 3 * 24 * time.Hour

// mayBeDeleted reports whether a day's payments are over a year old. The gateway may no longer keep such a payment,
// so failing to find it raises no alarm and opens no case.
func mayBeDeleted(day string, now time.Time) bool { return now.After(StartOf(day).AddDate(1, 0, 1)) }

// lookUpPayments makes the rounds that are due at each gateway that has no transaction list. See lookupplan.go.
func (r run) lookUpPayments(ctx context.Context) error {
	for _, driver := range r.Gateways.Drivers {
		days := r.index.heldDays(driver.Name())
		if len(days) == 0 {
			continue
		}
		account := getOrAdd(r.index.Accounts, driver.Name())
		account.LookUps = cmp.Or(account.LookUps, &lookUps{Rounds: map[string]*round{}})
		maps.DeleteFunc(account.LookUps.Rounds, func(day string, _ *round) bool { return days[day] == nil })
		s := &sweep{run: r, lookUps: account.LookUps, gateway: driver.Name(), days: days, checker: &audit.Checker{Orders: r.Orders, Gateways: r.Gateways}}
		if err := s.makeRounds(ctx); err != nil {
			return err
		}
	}
	return nil
}

// sweep is one invocation's work on one gateway's rounds.
type sweep struct {
	run
	*lookUps
	gateway payment.GatewayName
	days    map[string]*heldDay
	checker *audit.Checker

	// asked counts the look-ups that were sent, and requested the payments that their order was asked to look up.
	asked, requested int
	// failure is the first failed look-up that deserves an alarm.
	failure error
}

func (s *sweep) makeRounds(ctx context.Context) error {
	now := s.Orders.Host.Now()
	due := s.due(s.days, now)
	if len(due) == 0 {
		return nil
	}
	if _, err := s.Gateways.Open(ctx, s.gateway); errors.Is(err, gateway.ErrNotSetUp) || errors.Is(err, gateway.ErrTestKeys) {
		// The shop no longer has keys for the gateway. Mark the rounds as done, so that the last month can become final.
		for _, day := range due {
			s.Rounds[day] = &round{StartedAt: now, FinishedStart: now}
		}
		return nil
	}
	for i, day := range due {
		if !s.mayAsk() {
			break
		}
		s.Progress(fmt.Sprintf("looking up %s's payments, day %d of %d", s.gateway, i+1, len(due)))
		if err := s.makeRound(ctx, day); err != nil {
			return err
		}
		if err := s.SaveIndex(ctx, s.index); err != nil {
			return err
		}
	}
	s.Orders.Log.LogAttrs(ctx, slog.LevelInfo, "looked payments up", slog.String("gateway", string(s.gateway)), slog.Int("lookUps", s.asked),
		slog.Int("changed", s.requested), slog.Int("daysLeft", len(s.due(s.days, now))))
	if s.failure != nil {
		s.Orders.Log.LogAttrs(ctx, slog.LevelWarn, "could not look payments up", slog.String("gateway", string(s.gateway)),
			slog.String("error", s.failure.Error()), telemetry.AuditsIncomplete.Of(1))
	}
	return nil
}

func (s *sweep) mayAsk() bool {
	return s.checker.Stopped() == nil && s.budget(s.days, s.Orders.Host.Now()) > 0
}

// makeRound begins or resumes a day's round, and goes on for as long as the budget and the gateway allow.
func (s *sweep) makeRound(ctx context.Context, day string) error {
	entries, err := s.heldOn(ctx, day)
	if err != nil {
		return err
	}
	r, now := getOrAdd(s.Rounds, day), s.Orders.Host.Now()
	isNew, left := r.needsNewRound(day, now), map[string]time.Time{}
	for id := range entries {
		if failingSince, wasLeft := r.Left[id]; wasLeft || isNew {
			left[id] = failingSince
		}
	}
	r.Left = left
	if isNew {
		r.StartedAt = now
	}
	// The payments that have failed come last, so that they cannot hide the others.
	ids := slices.SortedFunc(maps.Keys(left), func(x, y string) int { return cmp.Or(left[x].Compare(left[y]), cmp.Compare(x, y)) })
	for len(ids) > 0 && s.mayAsk() {
		if !s.HasTime(ctx) {
			return ErrOutOfTime
		}
		size := min(len(ids), ordersPerBatch, s.budget(s.days, s.Orders.Host.Now()))
		if err := s.lookUpBatch(ctx, day, ids[:size], entries); err != nil {
			return err
		}
		ids = ids[size:]
	}
	if len(r.Left) == 0 {
		r.FinishedStart = r.StartedAt
	}
	return nil
}

// heldOn returns the attempts that were charged on a day and still hold money, each with its number of entries in
// the books.
func (s *sweep) heldOn(ctx context.Context, day string) (map[string]int, error) {
	entries := map[string]int{}
	for _, name := range s.days[day].daybooks {
		book, err := s.loadDaybook(ctx, s.index, name)
		if err != nil {
			return nil, err
		}
		for _, rec := range book {
			for _, charge := range rec.heldCharges() {
				if charge.Gateway == s.gateway && clock.DayOf(charge.At) == day {
					entries[charge.PGOrderID] = count(rec.Lines, func(l *Line) bool { return l.PGOrderID == charge.PGOrderID })
				}
			}
		}
	}
	return entries, nil
}

// lookUpBatch looks some of a round's payments up, and takes those that the books agree with off the round.
func (s *sweep) lookUpBatch(ctx context.Context, day string, ids []string, entries map[string]int) error {
	subjects, err := s.readSubjects(ctx, ids)
	if err != nil {
		return err
	}
	left, now := s.Rounds[day].Left, s.Orders.Host.Now()
	for _, id := range ids {
		if !slices.ContainsFunc(subjects, func(found audit.Subject) bool { return found.Attempt.PGOrderID == id }) {
			s.failure = cmp.Or(s.failure, fmt.Errorf("the books have the payment %s, but the table has lost it or cannot be read", id))
			s.Rounds[day].retryForAWhile(id, now)
		}
	}
	for i, f := range s.checker.Check(ctx, subjects) {
		order, a := subjects[i].Order, subjects[i].Attempt
		if f.Asked {
			s.Spent++
			s.asked++
		}
		if f.Seen.Verdict == payment.NotFound && mayBeDeleted(day, now) {
			delete(left, a.PGOrderID)
			continue
		}
		// The books move no money and take no lock. The order's own look-up imports the cancel, or opens a case.
		if len(f.After.Entries) > len(order.Entries) || len(f.After.Cases) > len(order.Cases) {
			s.requested++
			if err := s.Orders.RequestLookUp(ctx, order, a.PGOrderID); err != nil {
				s.Orders.LogFailure(s.Orders.WithID(ctx, a.PGOrderID), "could not request a look-up; the next update will", err)
				continue
			}
		}
		// A payment stays on the round until the books have every entry that its look-up shows.
		if f.Err != nil {
			s.noteFailure(ctx, day, a, f, now)
		} else if count(f.After.Entries, func(e payment.Entry) bool { return e.PGOrderID == a.PGOrderID }) == entries[a.PGOrderID] {
			delete(left, a.PGOrderID)
		}
	}
	return nil
}

// noteFailure decides whether the round retries a payment that its look-up did not show, and whether that is an alarm.
func (s *sweep) noteFailure(ctx context.Context, day string, a *payment.Attempt, f audit.Finding, now time.Time) {
	left := s.Rounds[day].Left
	// Only an answer about this one payment can end the retries. An outage or a spent quota cannot.
	aboutPayment := f.Asked && f.Seen.Cause == "" && (f.Seen.IsError() || f.Seen.Verdict != payment.Unknown)
	switch {
	case !f.Asked && s.checker.Stopped() != nil:
		return // the look-ups that stopped the checker decide about the alarm
	case !aboutPayment:
		s.failure = cmp.Or(s.failure, f.Err)
		return
	case f.Seen.Keys.DifferFrom(a):
		delete(left, a.PGOrderID) // the shop has changed its merchant account, so no retry could show the payment
		return
	case mayBeDeleted(day, now):
		s.Orders.Log.InfoContext(ctx, "an old payment's look-up failed", "pgOrderId", a.PGOrderID, "gatewayCode", f.Seen.Reason.Code)
	default:
		s.failure = cmp.Or(s.failure, f.Err)
	}
	s.Rounds[day].retryForAWhile(a.PGOrderID, now)
}

// retryForAWhile keeps an attempt on the round until it has been failing for retryErrorsFor.
func (r *round) retryForAWhile(pgOrderID string, now time.Time) {
	r.Left[pgOrderID] = cmp.Or(r.Left[pgOrderID], now)
	if now.Sub(r.Left[pgOrderID]) >= retryErrorsFor {
		delete(r.Left, pgOrderID)
	}
}

// readSubjects reads the attempts' orders. An order that cannot be read is left out.
func (s *sweep) readSubjects(ctx context.Context, pgOrderIDs []string) (subjects []audit.Subject, _ error) {
	var orderNos []string
	for _, id := range pgOrderIDs {
		if orderNo, _ := payment.OrderNoOf(id); !slices.Contains(orderNos, orderNo) {
			orderNos = append(orderNos, orderNo)
		}
	}
	found, err := s.Catalog.Orders(ctx, orderNos)
	for _, order := range found {
		for _, id := range pgOrderIDs {
			if a := order.Attempt(id); a != nil {
				subjects = append(subjects, audit.Subject{Order: order, Attempt: a})
			}
		}
	}
	return subjects, err
}
