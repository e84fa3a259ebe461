package simulator

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/engine"
	"hanbeon/shared/finance/audit"
)

// The oracle compares the JSON that callers saw with the simulated gateways' ledgers and the injected faults.
// It never asks production code what the right answer is. This file and intents.go hold the checks that run
// while faults are being injected. verdict.go starts the checks that run once the world is at rest.

// evidence is what the oracle has gathered.
type evidence struct {
	history
	sales           []*sale
	authentications []*authentication
	// delivered holds the ids of the events that reached the shop.
	delivered map[string]bool
	// outcomes holds the first outcome of each request, by its order and body.
	outcomes map[string]answer
	// ledgers holds each order's entries as they were last shown.
	ledgers map[string][]entryJSON
	// bank holds the transfers that the operators really made.
	bank []transfer
	// manualRefunds holds the refunds that the shop or an operator said were paid by hand.
	manualRefunds map[refundKey]bool
	// vouchedFor holds the orders on which an operator has sent the finding "returned".
	vouchedFor map[string]bool
	// differences holds what the last audit found.
	differences []audit.Difference

	subscribers []*subscriber
	memberships []*membership
	// cardLostAt has the earliest time at which each card, by its id, may have become unusable.
	cardLostAt map[string]time.Time
	// chargeErrors holds the error codes with which the gateway has answered each charge, by its pgOrderId.
	chargeErrors map[string][]string
	oneOffs      int
	// intents holds the stored intents of each charge, by its pgOrderId.
	intents map[string]*chargeIntents
	// cancelIntents holds the attempts for which an intent to cancel in full has ever been stored.
	cancelIntents map[string]bool
	// refundSends holds the sends of each refund at the gateways that do not deduplicate cancels.
	refundSends map[refundKey]refundSend
}

func newEvidence() evidence {
	return evidence{
		delivered: map[string]bool{}, outcomes: map[string]answer{}, ledgers: map[string][]entryJSON{},
		vouchedFor: map[string]bool{}, manualRefunds: map[refundKey]bool{},
		intents: map[string]*chargeIntents{}, cancelIntents: map[string]bool{}, refundSends: map[refundKey]refundSend{},
		cardLostAt: map[string]time.Time{}, chargeErrors: map[string][]string{},
		history: history{visits: map[visitKey]visit{}},
	}
}

// internalErrors is a log handler for lines at error level. If a line carries an error that the injected
// faults cannot cause, such as a broken invariant or a panic, that is a violation.
type internalErrors struct{ w *world }

func (internalErrors) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelError
}
func (e internalErrors) WithAttrs([]slog.Attr) slog.Handler { return e }
func (e internalErrors) WithGroup(string) slog.Handler      { return e }

func (e internalErrors) Handle(_ context.Context, line slog.Record) error {
	explained := []error{errNetwork, engine.ErrContended, engine.ErrStale}
	for attr := range line.Attrs {
		err, ok := attr.Value.Any().(error)
		if ok && !slices.ContainsFunc(explained, func(fault error) bool { return errors.Is(err, fault) }) {
			e.w.violate("an invariant", orderNoPattern.FindString(err.Error()), "%v", err)
		}
	}
	return nil
}

var orderNoPattern = regexp.MustCompile(orderPrefix + `-\d+-\w{4}`)

func count[T any](items []T, match func(T) bool) (n int) {
	for _, item := range items {
		if match(item) {
			n++
		}
	}
	return n
}

// checkSame checks G5: once a request has had an outcome, every later final answer is identical to it. It
// reports whether this answer is the request's first outcome.
func (w *world) checkSame(s *sale, r request, got answer, isOutcome bool) (first bool) {
	key := s.OrderNo + r.body
	earlier, known := w.outcomes[key]
	if known && got.final() && got != earlier && !answersTakeBack(r, got) {
		w.violate("G5", s.OrderNo, "%s answered %d %s and later %d %s", r.route, earlier.status, earlier.body, got.status, got.body)
	}
	if isOutcome && !known {
		w.outcomes[key], s.decided = got, append(s.decided, r)
	}
	return isOutcome && !known
}

// answersTakeBack reports whether an answer is the one exception to G5: the repeat of a refund that was
// recorded as paid on a person's word, and then taken back. judgeRefunds checks that a person asked for that.
func answersTakeBack(r request, got answer) bool {
	return r.route == refundRoute && strings.Contains(got.body, `"TAKEN_BACK"`)
}

// checkConfirm checks G3: a confirm answers 200 only if the gateway's ledger has this attempt's own payment.
func (w *world) checkConfirm(s *sale, g *fakepg.Gateway, r request, got answer) {
	if !w.checkSame(s, r, got, got.status == http.StatusOK || got.status == http.StatusPaymentRequired) || got.status != http.StatusOK {
		return
	}
	var said struct{ PGOrderID, PaymentKey, Status string }
	got.into(&said)
	proof := func(e fakepg.Entry) bool {
		return e.Key == said.PaymentKey && (e.Amount == s.amount || said.Status == "WAITING_FOR_DEPOSIT" && e.Kind == fakepg.Issue)
	}
	if !slices.ContainsFunc(g.Entries(said.PGOrderID), proof) {
		w.violate("G3", s.OrderNo, "confirm said %s of %s, and the ledger has no such payment", said.Status, said.PGOrderID)
	}
	s.approved = append(s.approved, said.PGOrderID)
}

// checkRefund checks part of G7: a refund answers 200 only after the gateway has returned the money.
func (w *world) checkRefund(s *sale, r request, got answer) {
	if !w.checkSame(s, r, got, got.status == http.StatusOK || strings.Contains(got.body, "refund_refused")) || got.status != http.StatusOK {
		return
	}
	var said refundJSON
	got.into(&said)
	if said.Source == "api" && !w.wasPaidOut(s.OrderNo, said) && !w.vouchedFor[s.OrderNo] {
		w.violate("G7", s.OrderNo, "%s was reported paid, and the ledger has no such cancel", said.RefundID)
	}
}

// sentFor matches the cancels that hanbeon sent for a refund.
func sentFor(refundID string) func(fakepg.Entry) bool {
	// A cancel that closed an empty account paid nothing.
	return func(e fakepg.Entry) bool { return e.Amount != 0 && strings.HasPrefix(e.Reason, refundID) }
}

// wasPaidOut reports whether a cancel in the ledger paid the refund. It allows for a known limit: some gateways do
// not always show who made a cancel, so hanbeon can take another cancel of the same amount for the refund.
// judgeRefunds checks later whether that was unavoidable.
func (w *world) wasPaidOut(orderNo string, r refundJSON) bool {
	return slices.ContainsFunc(w.entries(orderNo), sentFor(r.RefundID)) || w.lookalikeOf(r, w.untaggedEntries(orderNo)) >= 0
}
