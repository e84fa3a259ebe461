package probe

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/gateway"
)

// RunCash is [Run] for cash receipts and escrow. The driver must offer transfers. Besides the money, the run cancels
// the receipts that it has issued.
func RunCash(ctx context.Context, options Options) Report {
	p := newProber(options)
	var questions []question
	steps := []step{p.tryKeys}
	if _, issues := p.gateway.(gateway.ReceiptIssuer); issues {
		questions = slices.Concat(receiptQuestions, p.profile.cash.questions, ownReceiptQuestions)
		steps = slices.Concat(steps, []step{p.tryReceipt}, p.profile.cash.steps, []step{p.tryOwnReceipt})
	}
	questions = append(questions, escrowShown, escrowIsWhole)
	if _, tracks := p.gateway.(gateway.EscrowTracker); tracks {
		questions = append(questions, trackedEscrowQuestions...)
	}
	p.report = newReport(options.Driver.Name(), questions)
	p.report.Cash = true
	p.run(ctx, append(steps, p.tryEscrow)...)
	return p.report
}

// cashProfile is the part of a [profile] that only [RunCash] uses.
type cashProfile struct {
	// questions and steps are about the gateway's receipt API, besides the common ones.
	questions []question
	steps     []step
	shapes    []knownShape
}

// knownShape is something unusual that the text of the gateway's replies may show.
type knownShape struct {
	to       question
	seen     func(replies []byte) bool
	quirk    fakepg.Quirk
	observed string
}

// recordShape notes each known shape of the replies, and otherwise holds the question with that text.
func (p *prober) recordShape(q question, replies []byte, held string) {
	var sightings []sighting
	for _, shape := range p.profile.cash.shapes {
		if shape.to == q {
			sightings = append(sightings, sighting{shape.seen(replies), shape.quirk, shape.observed})
		}
	}
	p.recordSightings(q, sightings, strings.TrimSpace(coped+" "+p.profile.advice[q]), held)
}

func lacks(text string) func([]byte) bool {
	return func(replies []byte) bool { return !bytes.Contains(replies, []byte(text)) }
}
