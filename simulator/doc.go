// Package simulator runs the production service and gateway adapters through injected faults on a fake clock, and
// checks guarantees G1 to G11 against the simulated gateways' ledgers. A seed reproduces a run exactly.
// docs/guarantees.md states the guarantees, and docs/verification.md says what is checked.
//
// # Worlds
//
// A run is made of worlds. A world is one simulated stack with its gateways, its callers and its faults. Each kind of
// world has its plot in one file, which is the place to start reading:
//
//   - paymentworld.go: buyers, refunds and operators
//   - subscriberworld.go: two years of a few members
//   - restoreworld.go: a backup, a lost interval and a restore
//   - cashworld.go: cash receipts and escrow
//   - exhaustive.go: one short flow of flows.go, with scripted faults in place of random faults
//   - backlog.go: much work that is due at once, with no faults
//
// # How a world runs
//
// Each caller and each invocation of a function is a task (tasks.go). Only one task runs at a time, and time passes only
// when a task sleeps. An invocation is a process (process.go), which gives the production code its clock, its store
// (store.go) and its network (network.go). Each call to the store, a gateway or the shop can meet a fault (faults.go).
// Callers send their requests through requests.go.
//
// # The oracle
//
// The oracle decides whether a guarantee was broken. It starts in oracle.go, and package memberoracle has the rules of
// subscriptions. The first word of a function's name says when the function runs:
//
//   - note: records evidence while the world runs
//   - check: tests a call, a write or an answer as it happens
//   - judge: tests a world at rest
//
// A broken guarantee is reported with violate. The world is then played again with tracing on, to get the timeline of
// the order (trace.go).
package simulator
