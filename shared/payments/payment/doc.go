// Package payment holds orders with their attempts, refunds, ledger and events, and every rule for changing
// them. It does no I/O and reads no clock. A transition takes an order, a fact and a [clock.Moment], and the
// caller stores the result.
//
// Read these files first:
//   - transitions.go lists every change of status, and invariants.go what is checked before each write.
//   - next.go decides the next step for an attempt, and step.go lists the steps.
//   - observe.go records what a gateway showed, and ledger.go the money that moved.
//
// The glossary in docs/how-it-works.md explains terms such as look-up, net-cancel, watch and case.
//
// The `store` tags name the stored attributes, so renaming a tag changes the storage format.
package payment
