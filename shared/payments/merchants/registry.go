package merchants

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

const (
	// maxWitnesses is more than one, so that a payment that the gateway cannot show does not block a proof.
	maxWitnesses = 3
	// maxEntries limits each list of a registry. The oldest entry is dropped, and is worked out again if a
	// record still needs it.
	maxEntries = 50

	// A link that is not proven is checked again after these intervals. Only a proof is final.
	recheckUnanswered = 30 * time.Second
	recheckAnswered   = 15 * time.Minute
	// giveUpOnErrorsAfter is how long a gateway may answer the look-ups with errors before a person must decide.
	// No gateway documents which error another account's payment gets.
	giveUpOnErrorsAfter = 24 * time.Hour
)

// Registry is all that is known about the changes of one gateway's API keys. Keys are named by their
// [payment.Keys.Merchant] hash. Its methods do no I/O.
type Registry struct {
	record.Header
	Gateway  payment.GatewayName `store:"id"`
	Evidence []Evidence          `store:"evidence,omitempty"`
	Links    []Link              `store:"links,omitempty"`
	// Imports lists the keys with which an imported billing key has paid. See imports.go.
	Imports []string `store:"imports,omitempty"`
}

// Evidence holds the payments that identify the merchant account of one pair of keys.
type Evidence struct {
	Keys      string    `store:"keys"`
	Witnesses []Witness `store:"witnesses,omitempty"`
	// The charges from SearchedFrom to SearchedTo have been searched for a witness.
	SearchedFrom time.Time `store:"from,omitempty"`
	SearchedTo   time.Time `store:"to,omitempty"`
}

// Link says whether the New keys belong to the same merchant account as the Old keys.
type Link struct {
	Old string `store:"old"`
	New string `store:"new"`
	// Shown is what a look-up showed: StandingProven, StandingDisproved, or nothing yet. PGOrderID is the
	// payment that was looked up.
	Shown     payment.Standing `store:"shown,omitempty"`
	PGOrderID string           `store:"payment,omitempty"`
	CheckedAt time.Time        `store:"checkedAt,omitempty"`
	// ErrorsSince is when the gateway first answered the look-up with an error that shows nothing.
	ErrorsSince time.Time `store:"errorsSince,omitempty"`
	// Declared is an operator's finding same_account. It no longer counts once TakenBack is set.
	Declared  *Decision `store:"declared,omitempty"`
	TakenBack *Decision `store:"takenBack,omitempty"`
}

// Decision is who decided something, why and when. It is empty for a finding that an earlier release stored.
type Decision struct {
	Operator string    `store:"operator,omitempty"`
	Reason   string    `store:"reason,omitempty"`
	At       time.Time `store:"at,omitempty"`
}

// ID implements engine.Record.
func (r *Registry) ID() string { return string(r.Gateway) }

// Clone implements engine.Record. Witnesses and decisions are only ever replaced, so the copy can share them.
func (r *Registry) Clone() *Registry {
	return &Registry{Header: r.Copy(), Gateway: r.Gateway, Evidence: slices.Clone(r.Evidence), Links: slices.Clone(r.Links), Imports: slices.Clone(r.Imports)}
}

// Check implements engine.Record.
func (r *Registry) Check(before *Registry) error {
	for _, l := range r.Links {
		if l.Shown != payment.StandingProven && before.Link(l.Old, l.New).Shown == payment.StandingProven {
			return errors.New("a proof was lost")
		}
	}
	return nil
}

// Link returns the link between two pairs of keys. If none is stored, it returns a link that says nothing.
func (r *Registry) Link(old, present string) Link {
	if i := slices.IndexFunc(r.Links, func(l Link) bool { return l.Old == old && l.New == present }); i >= 0 {
		return r.Links[i]
	}
	return Link{Old: old, New: present}
}

func (r *Registry) evidenceOf(keys string) Evidence {
	if i := slices.IndexFunc(r.Evidence, func(e Evidence) bool { return e.Keys == keys }); i >= 0 {
		return r.Evidence[i]
	}
	return Evidence{Keys: keys}
}

func (r *Registry) putLink(l Link) {
	r.Links = upsert(r.Links, l, func(other Link) bool { return other.Old == l.Old && other.New == l.New })
}

// addEvidence merges what a search has found into what is stored. New witnesses come first.
func (r *Registry) addEvidence(found Evidence) {
	stored := r.evidenceOf(found.Keys)
	found.Witnesses = newestWitnesses(found.Witnesses, stored.Witnesses)
	found.SearchedFrom, found.SearchedTo = cmp.Or(found.SearchedFrom, stored.SearchedFrom), cmp.Or(found.SearchedTo, stored.SearchedTo)
	r.Evidence = upsert(r.Evidence, found, func(other Evidence) bool { return other.Keys == found.Keys })
}

// upsert replaces the entry that matches, or appends the entry. It keeps at most maxEntries.
func upsert[T any](list []T, entry T, matches func(T) bool) []T {
	if i := slices.IndexFunc(list, matches); i >= 0 {
		list[i] = entry
		return list
	}
	return append(list[max(len(list)-maxEntries+1, 0):], entry)
}

// Standing says how well the present keys are known to belong to the account of the old keys. An operator's
// word counts only while no payment can be looked up.
func (r *Registry) Standing(old, present string) payment.Standing {
	switch l := r.Link(old, present); {
	case old == present:
		return payment.StandingProven
	case l.Shown != payment.StandingUnknown:
		return l.Shown
	case l.CheckedAt.IsZero() || len(r.evidenceOf(old).Witnesses) > 0 && !l.getsOnlyErrors():
		return payment.StandingUnknown
	case l.Declared != nil && l.TakenBack == nil:
		return payment.StandingDeclared
	default:
		return payment.StandingUnproven
	}
}

func (l Link) getsOnlyErrors() bool {
	return !l.ErrorsSince.IsZero() && l.CheckedAt.Sub(l.ErrorsSince) >= giveUpOnErrorsAfter
}

// bestOf returns the index of the present keys that are most likely to belong to the account of the old keys.
// Among equals it takes the first, but it passes over keys that an operator has ruled out by a take-back.
func (r *Registry) bestOf(old string, present []string) (best int) {
	likeliestFirst := []payment.Standing{
		payment.StandingProven, payment.StandingDeclared, payment.StandingUnknown, payment.StandingUnproven, payment.StandingDisproved,
	}
	rank := func(i int) int { return slices.Index(likeliestFirst, r.Standing(old, present[i])) }
	ruledOut := func(i int) bool { return r.Link(old, present[i]).TakenBack != nil }
	for i := range present {
		if rank(i) < rank(best) || rank(i) == rank(best) && ruledOut(best) && !ruledOut(i) {
			best = i
		}
	}
	return best
}

// checkDue reports whether it is time to check a link that is not proven.
func (r *Registry) checkDue(old, present string, at clock.Moment) bool {
	gap := recheckAnswered
	if r.Standing(old, present) == payment.StandingUnknown {
		gap = recheckUnanswered
	}
	return !at.Now.Before(r.Link(old, present).CheckedAt.Add(at.Scaled(gap)))
}

// result is the outcome of checking one pair of present keys.
type result struct {
	present string
	// shown is StandingProven, StandingDisproved, or StandingUnknown if no look-up was answered.
	shown   payment.Standing
	witness Witness
	// gotError is true if the gateway answered a look-up with an error code, rather than with silence.
	gotError bool
	// declaredEarlier is true if an earlier release has stored an operator's word for these keys.
	declaredEarlier bool
}

// record stores the result of a check. A check with no answer leaves an earlier disproof in place.
func (r *Registry) record(old string, found result, at clock.Moment) {
	l := r.Link(old, found.present)
	if l.Shown == payment.StandingProven {
		return
	}
	l.CheckedAt = at.Now
	if found.shown != payment.StandingUnknown {
		l.Shown, l.PGOrderID = found.shown, found.witness.PGOrderID
	}
	if found.gotError {
		l.ErrorsSince = cmp.Or(l.ErrorsSince, at.Now)
	}
	if found.declaredEarlier && l.Declared == nil {
		l.Declared = &Decision{}
	}
	r.putLink(l)
	if found.shown == payment.StandingProven {
		// The keys may be rotated again before they make a payment of their own. This witness then proves the
		// next keys too.
		r.addEvidence(Evidence{Keys: found.present, Witnesses: []Witness{found.witness}})
	}
}

// declare stores an operator's word that two pairs of keys belong to one account. The link must have just been
// checked. If that check has proven the link, there is nothing to store.
func (r *Registry) declare(old, present string, decision Decision) error {
	switch l := r.Link(old, present); r.Standing(old, present) {
	case payment.StandingDisproved:
		return apperr.Invalidf(`finding cannot be "same_account": the present keys do not show payment %s, which was made with the old keys`, l.PGOrderID)
	case payment.StandingUnknown:
		return apperr.Errorf(apperr.CodeUnavailable, "the gateway must first answer a look-up of a payment that was made with the old keys")
	case payment.StandingUnproven:
		l.Declared, l.TakenBack = &decision, nil
		r.putLink(l)
	case payment.StandingProven, payment.StandingDeclared:
	}
	return nil
}

// takeBack withdraws an operator's word about two pairs of keys, in both directions. It reports whether the
// registry changed, which it does not on a repeat.
func (r *Registry) takeBack(old, present string, declaredEarlier bool, decision Decision) (changed bool, _ error) {
	links := []Link{r.Link(old, present), r.Link(present, old)}
	for _, l := range links {
		if l.Shown == payment.StandingProven {
			return false, apperr.Invalidf("payment %s proves that these keys belong to one account, and a proof cannot be taken back", l.PGOrderID)
		}
	}
	if links[0].Declared == nil && links[1].Declared == nil && !declaredEarlier {
		return false, apperr.Errorf(apperr.CodeNotFound, "nobody has declared these keys one account")
	}
	links[0].Declared = cmp.Or(links[0].Declared, links[1].Declared, &Decision{})
	for _, l := range links {
		if l.Declared != nil && l.TakenBack == nil {
			l.TakenBack, l.CheckedAt, changed = &decision, cmp.Or(l.CheckedAt, decision.At), true
			r.putLink(l)
		}
	}
	return changed, nil
}
