package record

import (
	"slices"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
)

// Assessment is what is known about an open case's money, and what an operator may safely do about it.
// The API, the console, the command line and the runbook all show this, and decide nothing themselves.
type Assessment struct {
	Situation Situation
	// Held is what the gateway holds for the case's payment by the ledger, which lacks any cancel that is in doubt.
	Held money.Won
	// Owed is what the buyer is known to be owed.
	Owed money.Won
	// Unknown is the question that the gateway has not answered. It is empty if there is none.
	Unknown Unknown
	// Options are the findings that are safe now. There may be none, and the case must then wait.
	Options []Option
}

// Situation selects the advice for a case. A case whose advice never depends on the money has its kind
// as its situation.
type Situation string

// Unknown names something that is not known about a case's money.
type Unknown string

// Effect names what resolving a case will do.
type Effect string

// EffectClosesCase changes nothing but the case.
const EffectClosesCase Effect = "closes_case"

// Option is a finding that an operator may choose, with what it would do.
type Option struct {
	Finding Finding
	Effect  Effect
	// Transfer is the sum that the operator must then send to the buyer. It is zero for nearly every option.
	Transfer money.Won
}

// Option returns the option with that finding, if it is offered.
func (a Assessment) Option(finding Finding) (_ Option, offered bool) {
	if i := slices.IndexFunc(a.Options, func(o Option) bool { return o.Finding == finding }); i >= 0 {
		return a.Options[i], true
	}
	return Option{}, false
}

// Findings lists the findings of the options.
func (a Assessment) Findings() (findings []Finding) {
	for _, option := range a.Options {
		findings = append(findings, option.Finding)
	}
	return findings
}

// checkOffers returns an error that says what to do instead, unless the finding is offered.
func (a Assessment) checkOffers(finding Finding) error {
	switch _, offered := a.Option(finding); {
	case offered:
		return nil
	case len(a.Options) == 0:
		return apperr.Invalidf("finding: none is safe in the situation %s; pay nothing, and follow the case's advice", a.Situation)
	default:
		return apperr.Invalidf("finding must be one of %v in the situation %s", a.Findings(), a.Situation)
	}
}
