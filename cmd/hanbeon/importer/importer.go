// Package importer checks a file's members against a stack, and imports them over its API.
//
// It keeps no state of its own. Every request is idempotent, and the stack says which members it already has, so an
// import that was cut off anywhere is finished by running it again.
package importer

import (
	"context"
	"math"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/cmd/hanbeon/members"
	"hanbeon/shared/web/wire"
)

// Unlimited is a rate that no stack reaches.
const Unlimited = math.MaxInt32

// workers is how many requests are in flight. Each holds a Lambda invocation, and a new AWS account may have only 10.
const workers = 8

// Stack is the stack that the members move to.
type Stack struct {
	api       client.Client
	transport *http.Transport
	pace      *pace
}

// New returns a stack to which at most rowsPerSecond rows are sent.
func New(api client.Client, rowsPerSecond int) *Stack {
	// The default transport keeps only two idle connections, and would open a new one for most requests.
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = workers
	s := &Stack{api: api, transport: transport, pace: newPace(rowsPerSecond)}
	s.api.Transport = transport
	s.api.OnRetry = func(resp client.Response) {
		// API Gateway answers 429 above a route's rate, and 503 when Lambda has no invocation left.
		if resp.Status == http.StatusTooManyRequests || resp.Status == http.StatusServiceUnavailable {
			s.pace.slowDown(time.Now())
		}
	}
	return s
}

// Close closes the connections.
func (s *Stack) Close() { s.transport.CloseIdleConnections() }

// each works on the items in order, several at a time. It stops at the first error.
func each[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for _, item := range items {
		if working.Err() != nil {
			break
		}
		group.Go(func() error { return do(working, item) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func onWire(m members.Member) wire.ImportedMember {
	return wire.ImportedMember{
		Reference: m.Reference, CustomerID: m.CustomerID, BillingKey: m.BillingKey, CustomerKey: m.CustomerKey, Product: m.Product,
		Amount: wire.Whole(m.Amount), TaxFree: wire.Whole(m.TaxFree), Name: m.Name, Interval: m.Interval,
		PaidThrough: m.PaidThrough.Format(time.RFC3339Nano), BillingDay: wire.Whole(m.BillingDay),
	}
}
