// Package probe tries hanbeon's assumptions on a gateway, with test money. It goes through the production adapters,
// so it also shows whether they can read what the gateway really sends.
//
// The common questions ask for capabilities. Whatever is particular to a gateway is its [profile], in files that
// have the gateway's name. No Lambda function imports this package.
package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"time"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

const (
	// price is the amount of each test payment. It is above every gateway's minimum.
	price money.Won = 5000
	// part is the amount of a partial refund. It is small enough that a faulty gateway can pay it twice.
	part money.Won = 1000

	refundReason = "hanbeon probe: returning test money"

	callTimeout = payment.ChargeTimeout
)

// Options set a probe up.
type Options struct {
	Driver gateway.Driver
	// Config has the keys of the merchant account to probe.
	Config    gateway.Config
	Transport http.RoundTripper
	Buyer     Buyer
	Host      clock.Host
	// Prefix is the shop's order prefix, which no other system may use.
	Prefix string
	// Account is where a test deposit is returned to. Without one, none is asked for.
	Account *payment.BankAccount
}

// prober is one run.
type prober struct {
	Options
	gateway  gateway.Gateway
	profile  profile
	recorder *recorder
	report   Report
	// id makes the run's order ids unique, and unlike those of any shop.
	id        string
	startedAt time.Time
	// asked counts the payments that the buyer was asked for, skipped ones included.
	asked    int
	payments []*testPayment
	receipts []*testReceipt
	// receiptCancelIDs counts the ids that the cancels of receipts have used.
	receiptCancelIDs int
	// partlyRefunded and fullyRefunded are looked for in the transaction list.
	partlyRefunded, fullyRefunded *testPayment
	slowestApproval               time.Duration
	// lag is the longest that a look-up has taken to show a change.
	lag time.Duration
}

// step is a part of a run. An error ends the run, unless it is [ErrSkipped].
type step func(context.Context) error

// Run tries all that it can, and then returns what it charged, even if ctx has ended.
func Run(ctx context.Context, options Options) Report {
	p := newProber(options)
	p.report = newReport(options.Driver.Name(), append(p.commonQuestions(), p.profile.questions...))
	steps := []step{p.tryKeys, p.tryApprovalAndPartialRefund, p.tryRefusalAndFullRefund, p.tryNetCancel}
	if p.hasVirtualAccounts() {
		steps = append(steps, p.tryVirtualAccount)
	}
	if p.hasList() {
		steps = append(steps, p.tryList)
	}
	p.run(ctx, append(steps, p.profile.steps...)...)
	p.sumUp()
	return p.report
}

func newProber(options Options) *prober {
	p := &prober{
		Options: options, recorder: &recorder{next: options.Transport, host: options.Host},
		id: fmt.Sprintf("probe-%012x", options.Host.Random()>>16), startedAt: options.Host.Now(),
	}
	p.gateway, p.profile = options.Driver.Connect(options.Config, p.recorder, options.Host), profileOf(options.Driver, p)
	return p
}

func profileOf(driver gateway.Driver, p *prober) (known profile) {
	if newProfile := profiles[driver.Name()]; newProfile != nil {
		known = newProfile(p)
	}
	known.absentKey = cmp.Or(known.absentKey, "hanbeonprobe000000000000000000")
	return known
}

func (p *prober) hasVirtualAccounts() bool {
	return slices.Contains(p.Driver.Methods(), payment.PayByVirtualAccount)
}

func (p *prober) hasList() bool {
	_, lists := p.gateway.(gateway.TransactionLister)
	return lists
}

// run takes the steps, and then cleans up.
func (p *prober) run(ctx context.Context, steps ...step) {
	for _, step := range steps {
		err := step(ctx)
		if ctx.Err() != nil {
			err = errors.New("it was interrupted")
		}
		if err != nil && !errors.Is(err, ErrSkipped) {
			p.report.Stopped = err.Error()
			break
		}
	}
	p.returnEverything(ctx)
	p.cancelReceipts(ctx)
	p.report.Exchanges = p.recorder.redacted(p.id, p.profile.redaction)
}

// call makes one call to the gateway, with a timeout.
func (p *prober) call(ctx context.Context, send func(context.Context) payment.Answer) payment.Answer {
	ctx, cancel := p.Host.WithDeadline(ctx, p.Host.Now().Add(callTimeout))
	defer cancel()
	answer := send(ctx)
	// A passing fault says nothing of how the gateway behaves, so it must not count as its answer.
	if p.recorder.last().status >= http.StatusInternalServerError || slices.Contains(p.profile.passingFaults, answer.Reason.Code) {
		answer.Verdict, answer.Cause = payment.Unknown, payment.CauseBusy
	}
	return answer
}

// tryKeys finds wrong keys before anybody types a card number. Where a payment begins with a call, that call also shows
// whether the gateway accepts the page's address.
func (p *prober) tryKeys(ctx context.Context) error {
	var answer payment.Answer
	absent := &testPayment{orderID: p.id + "-0", key: p.profile.absentKey}
	if _, begins := p.gateway.(gateway.Beginner); begins {
		answer = p.begin(ctx, absent, p.Buyer.ReturnURL())
	} else {
		answer = p.lookUp(ctx, absent, func(a payment.Answer) bool {
			return a.Verdict != payment.Unknown || a.Reason.Code != "" && a.Cause != payment.CauseThrottled
		})
	}
	switch {
	case answer.Cause == payment.CauseSetup:
		return fmt.Errorf("the gateway refuses these keys or this address: %s", said(answer))
	case answer.Verdict == payment.Unknown && answer.Reason.Code == "":
		return fmt.Errorf("the gateway cannot be reached: %s", said(answer))
	}
	return nil
}

var unusualNumber = regexp.MustCompile(`"(totalAmount|amount|total)"\s*:\s*("\d|\d+[.eE])`)

// sumUp records the findings that rest on the whole run.
func (p *prober) sumUp() {
	if p.report.Charged == 0 {
		return
	}
	p.skip(lateApproval, "a slow approval cannot be forced; the slowest here took %s", p.slowestApproval.Round(time.Millisecond))
	if unusualNumber.Match(p.recorder.postReplies(0)) {
		p.note(numbers, "the gateway writes amounts with a decimal point or in quotes", "They are read by their value.", fakepg.LooseJSON)
	} else {
		p.hold(numbers, "amounts are plain whole numbers")
	}
}
