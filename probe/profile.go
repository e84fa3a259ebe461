package probe

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/payments/payment"
)

// profile is all that the probe knows about one gateway in particular. The rest of the probe only asks for the
// adapter's capabilities. Every field is optional, so a gateway with no profile is asked the common questions.
type profile struct {
	// questions are asked besides the common ones.
	questions []question
	// answers are the gateway's known answers to the common questions. The first that matches counts.
	answers []knownAnswer
	// advice is added to what a question's failure means, or to the reason why the question was not tried.
	advice map[question]string
	// absentKey has the form of the gateway's payment keys, and is nobody's payment.
	absentKey string
	// passingFaults are the codes below HTTP 500 that blame the gateway or the card company.
	passingFaults []string
	// spentAuthentication lists the codes that say that there is nothing left to approve.
	spentAuthentication []string

	window    windowProfile
	redaction redaction
	cash      cashProfile

	// afterApproval runs straight after the first approval, whose reply is then the recorder's latest.
	afterApproval func()
	// afterRefusal gets a payment whose approval was asked for the wrong amount.
	afterRefusal func(context.Context, *testPayment) error
	// repeatRefund gets a payment and the one refund that was paid on it. It replaces the common repeat of that refund.
	repeatRefund func(context.Context, *testPayment, payment.Refund) error
	// beforeFullRefund gets a payment that holds its whole price, and returns the payment to refund in full.
	beforeFullRefund func(context.Context, *testPayment) (*testPayment, error)
	// listQuirks says what is unusual about the transaction list. It gets the rows of the payment that was
	// refunded in full, and the text of the list's pages.
	listQuirks func(ctx context.Context, full []payment.Movement, pages []byte) []sighting
	// steps run after the common ones.
	steps []step
}

// profiles is filled by each gateway's own file. Making a profile must not use the prober, which can be nil.
var profiles = map[payment.GatewayName]func(*prober) profile{}

// windowProfile is what a person needs in order to use the gateway's real window.
type windowProfile struct {
	// options are passed to the npm package's openWindow.
	options map[string]any
	// host and port fix the page's address, for a gateway that returns the buyer only to a registered one. The host
	// is a name of the loopback address.
	host string
	port int
	// setup says what to do before the probe, and cardHint what to type when a card is saved.
	setup, cardHint string
}

// redaction says which parts of the gateway's calls can be shown in a bug report.
type redaction struct {
	// harmless matches the fields that say how a payment stands, and nothing of who made it.
	harmless *regexp.Regexp
	// identifiers are fields whose values get aliases, so that one payment can be followed through the file.
	identifiers []string
	// orderID is the field that has the order id in a row of a list.
	orderID string
	// headers are shown besides Idempotency-Key.
	headers []string
}

// knownAnswer is an answer to a question that the gateway is known or suspected to give.
type knownAnswer struct {
	to      question
	matches func(payment.Answer) bool
	// result is Noted if it is empty.
	result  Result
	meaning string
	quirk   fakepg.Quirk
}

// recordKnown records the answer if the gateway's profile knows it, and reports whether it did.
func (p *prober) recordKnown(q question, answer payment.Answer, observed string) bool {
	i := slices.IndexFunc(p.profile.answers, func(known knownAnswer) bool { return known.to == q && known.matches(answer) })
	if i < 0 {
		return false
	}
	switch known := p.profile.answers[i]; known.result {
	case Broken:
		p.fail(q, "%s", observed)
	case Held:
		p.hold(q, "%s", observed)
	default:
		p.note(q, observed, known.meaning, known.quirk)
	}
	return true
}

// noteOther records the unusual answer to an open question. meaning is used unless the gateway's profile knows the answer.
func (p *prober) noteOther(q question, answer payment.Answer, observed, meaning string) {
	if !p.recordKnown(q, answer, observed) {
		p.note(q, observed, meaning)
	}
}

// sighting says whether the gateway's replies have shown one of its quirks.
type sighting struct {
	seen     bool
	quirk    fakepg.Quirk
	observed string
}

// recordSightings notes the quirks that were seen, with that meaning. If none was, the claim holds with the text held.
func (p *prober) recordSightings(q question, sightings []sighting, meaning, held string) {
	var observed []string
	var quirks []fakepg.Quirk
	for _, s := range sightings {
		if s.seen {
			observed = append(observed, s.observed)
			quirks = append(quirks, s.quirk)
		}
	}
	if len(quirks) == 0 {
		p.hold(q, "%s", held)
	} else {
		p.note(q, strings.Join(observed, "; "), meaning, quirks...)
	}
}
