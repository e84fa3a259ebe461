package simulator

import (
	"cmp"
	"fmt"
	"strings"
)

// Report sums up a run.
type Report struct {
	Payments int `json:"payments"`
	// Subscribers are followed for two years each.
	Subscribers int `json:"subscribers"`
	// Members counts what the subscribers did.
	Members map[string]int `json:"members"`
	// Endings counts their subscriptions by why they ended, and Periods their periods by outcome.
	Endings map[string]int `json:"endings"`
	Periods map[string]int `json:"periods"`
	// Rules counts how often the oracle of subscriptions met each rule.
	Rules map[string]int `json:"rules"`
	// Restores counts what happened in the restore worlds.
	Restores map[string]int `json:"restores"`
	// Cash counts the receipts and the escrows of the cash worlds, and their trouble.
	Cash map[string]int `json:"cash"`
	// Books counts some checks of the books that passed.
	Books map[string]int `json:"books"`
	// Calls counts the calls to the store, the gateways and the shop.
	Calls    int            `json:"calls"`
	Faults   map[Fault]int  `json:"faults"`
	Orders   map[string]int `json:"orders"`
	Attempts map[string]int `json:"attempts"`
	// Paid counts the attempts that paid an order, by gateway.
	Paid map[string]int `json:"paid"`
	// Alarms counts the cases that reached a person, by kind. Those are the cases that the operator resolved,
	// or that are still open at the end.
	Alarms map[string]int `json:"alarms"`
	// Operator counts what the operators did. A resolution is counted under its finding.
	Operator map[string]int `json:"operator"`
	// Situations counts the case pages that the naive operators read, by situation. Findings counts their
	// resolutions, by the situation that the page showed and the finding.
	Situations map[string]int `json:"situations"`
	Findings   map[string]int `json:"findings"`
	// Resolved counts the cases that any operator resolved, and Transfers the bank transfers that they made.
	Resolved  int `json:"resolved"`
	Transfers int `json:"transfers"`
	// Limits counts the times that a documented limit was met.
	Limits map[string]int `json:"knownLimits"`
	// Digest is the same for two runs only if every call came at the same instant.
	Digest uint64 `json:"digest"`
	// Violation is the first one found, if any.
	Violation *Violation `json:"violation,omitempty"`
}

// Violation is a broken guarantee.
type Violation struct {
	Guarantee string   `json:"guarantee"`
	Detail    string   `json:"detail"`
	OrderNo   string   `json:"orderNo"`
	Where     string   `json:"where"`
	Timeline  []string `json:"timeline"`
}

func (v *Violation) Error() string {
	return fmt.Sprintf("%s is broken: %s\n%s, order %s:\n%s", v.Guarantee, v.Detail, v.Where, v.OrderNo, strings.Join(v.Timeline, "\n"))
}

func newReport() Report {
	return Report{
		Faults: map[Fault]int{}, Orders: map[string]int{}, Attempts: map[string]int{}, Paid: map[string]int{},
		Alarms: map[string]int{}, Operator: map[string]int{}, Limits: map[string]int{}, Members: map[string]int{},
		Endings: map[string]int{}, Periods: map[string]int{}, Situations: map[string]int{}, Findings: map[string]int{},
		Restores: map[string]int{}, Rules: map[string]int{}, Books: map[string]int{}, Cash: map[string]int{},
	}
}

func addCounts[K comparable](to, from map[K]int) {
	for key, n := range from {
		to[key] += n
	}
}

// Add adds another report's counts to this report, and keeps the first violation.
func (r *Report) Add(other Report) {
	r.Payments, r.Calls, r.Digest = r.Payments+other.Payments, r.Calls+other.Calls, r.Digest+other.Digest
	r.Subscribers, r.Violation = r.Subscribers+other.Subscribers, cmp.Or(r.Violation, other.Violation)
	r.Resolved, r.Transfers = r.Resolved+other.Resolved, r.Transfers+other.Transfers
	addCounts(r.Members, other.Members)
	addCounts(r.Endings, other.Endings)
	addCounts(r.Periods, other.Periods)
	addCounts(r.Rules, other.Rules)
	addCounts(r.Faults, other.Faults)
	addCounts(r.Orders, other.Orders)
	addCounts(r.Attempts, other.Attempts)
	addCounts(r.Paid, other.Paid)
	addCounts(r.Alarms, other.Alarms)
	addCounts(r.Operator, other.Operator)
	addCounts(r.Situations, other.Situations)
	addCounts(r.Findings, other.Findings)
	addCounts(r.Restores, other.Restores)
	addCounts(r.Cash, other.Cash)
	addCounts(r.Books, other.Books)
	addCounts(r.Limits, other.Limits)
}

// tallyCall counts a call and its fault, and hashes the call's time into the digest with one FNV-1a step.
func (w *world) tallyCall(fault Fault) {
	const prime = 1099511628211
	w.report.Calls++
	w.report.Digest = (w.report.Digest ^ uint64(w.now.UnixNano())) * prime
	if fault != noFault {
		w.report.Faults[fault]++
	}
}

// countAttempts adds an order's attempts to the report.
func (w *world) countAttempts(r orderJSON) {
	for _, a := range r.Attempts {
		w.report.Attempts[a.Status]++
		if a.Status == "COMPLETED" {
			w.report.Paid[a.Gateway]++
		}
	}
}

// violate records a violation. Only a world's first is kept, because later violations may be its consequences.
func (w *world) violate(guarantee, subject, format string, args ...any) {
	if w.report.Violation == nil {
		w.report.Violation = &Violation{Guarantee: guarantee, OrderNo: orderNoIn(subject), Detail: fmt.Sprintf(format, args...)}
		w.note(subject, "VIOLATION of %s", guarantee)
	}
}
