package simulator

import (
	"net/http"
	"slices"
	"strings"

	"hanbeon/sandbox/fakepg"
)

// This file checks each answer to a confirm, a charge or a refund, as it arrives and again at rest.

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

// judgePromises checks that the record agrees with what callers were told. It then replays each request that
// had an outcome, and requires the same answer.
func (w *world) judgePromises(s *sale, r orderJSON) {
	for _, id := range s.approved {
		// A virtual account may go unfunded, so only a charge in the gateway's ledger must stay COMPLETED.
		if a := r.attempt(id); a == nil || a.Status != "COMPLETED" && slices.ContainsFunc(w.entries(id), ofKind(fakepg.Charge)) {
			w.violate("G1", r.OrderNo, "the buyer was told that %s was paid, and the record does not say so", id)
		}
	}
	for _, again := range s.decided {
		if got := w.send(again); got != w.outcomes[s.OrderNo+again.body] && !answersTakeBack(again, got) {
			w.violate("G5", s.OrderNo, "hours later, %s answered otherwise: %d %s", again.route, got.status, got.body)
		}
	}
}
