package cashreceipt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine/record"
	"hanbeon/shared/payments/payment"
)

// Book is the record of the cash receipts that hanbeon has issued for one attempt. It is written only under that
// attempt's lock, and in the same transaction as the order.
type Book struct {
	record.Header
	PGOrderID string `store:"pgOrderId"`
	// Requests has every request, oldest first. Only the last can still be active.
	Requests []Request `store:"requests"`
	// Number is the last request's phone number or business number. It is erased as soon as the receipt can no
	// longer need to be issued again.
	Number string `store:"number,omitempty"`
	// Slips leaves out the slips that stand for nothing and can no longer change. SlipCount includes them.
	Slips     []Slip `store:"slips,omitempty"`
	SlipCount int    `store:"slipCount,omitempty"`
	// StalledSince is set while a new call is needed and could not be sent.
	StalledSince time.Time `store:"stalledSince,omitempty"`
}

// Request is one request for a receipt, by the shop, its staff or the buyer.
type Request struct {
	// Receipt is how the request is shown. [Book.Review] keeps it current.
	Receipt payment.Receipt `store:"receipt"`
	// Checksum tells a corrected number from a repeat, after the number has been erased.
	Checksum int       `store:"checksum,omitempty"`
	At       time.Time `store:"at"`
	// Issued is the largest amount for which the gateway has accepted a slip of this request.
	Issued   money.Won `store:"issued,omitempty"`
	Canceled bool      `store:"canceled,omitempty"`
	// Confirmed is true once the tax office has taken a slip of this request.
	Confirmed bool `store:"confirmed,omitempty"`
	// LostIssues counts the issues that never reached the gateway.
	LostIssues int `store:"lostIssues,omitempty"`
	// FailedLate is true if the request failed when its caller was no longer waiting for the answer.
	FailedLate bool `store:"failedLate,omitempty"`
}

func (r *Request) active() bool { return !r.Canceled && r.Receipt.Failure == nil }

// SlipStatus says how far the issue of a slip has come. Cancels do not change it.
type SlipStatus string

// The statuses of a slip.
const (
	// SlipSent has no known outcome.
	SlipSent SlipStatus = "SENT"
	// SlipAccepted is at the gateway, and waits for the tax office.
	SlipAccepted  SlipStatus = "ACCEPTED"
	SlipConfirmed SlipStatus = "CONFIRMED"
	// SlipRejected was refused by the gateway or by the tax office.
	SlipRejected SlipStatus = "REJECTED"
	// SlipVoid never reached the gateway, as far as we know.
	SlipVoid SlipStatus = "VOID"
)

// slipLifecycle lists every change of a slip's status. A look-up can skip SlipAccepted.
var slipLifecycle = record.Lifecycle[SlipStatus, struct{}]{
	{From: SlipSent, To: SlipAccepted},
	{From: SlipSent, To: SlipConfirmed},
	{From: SlipSent, To: SlipRejected},
	{From: SlipSent, To: SlipVoid},
	{From: SlipAccepted, To: SlipConfirmed},
	{From: SlipAccepted, To: SlipRejected},
	{From: SlipAccepted, To: SlipVoid},
	{From: SlipConfirmed, To: SlipRejected},
	{From: SlipVoid, To: SlipAccepted},
	{From: SlipVoid, To: SlipConfirmed},
	{From: SlipVoid, To: SlipRejected},
}

// Slip is one receipt at the gateway. A request normally has one slip. It gets another when its receipt has to be
// cancelled and issued again.
type Slip struct {
	// Ref is the order id under which the slip is issued. It is derived from a counter and is not random, so that the
	// gateway recognises a repeat even after a restore of our table.
	Ref       string     `store:"ref"`
	RequestID string     `store:"requestId"`
	Status    SlipStatus `store:"status"`
	Amount    money.Won  `store:"amount"`
	TaxFree   money.Won  `store:"taxFree,omitempty"`
	// Key is the gateway's id of the slip. A cancel needs it.
	Key         string `store:"key,omitempty"`
	IssueNumber string `store:"number,omitempty"`
	URL         string `store:"url,omitempty"`
	// Days are the KST days under which a gateway's list has the issue and its cancels.
	Days []string `store:"days,omitempty"`
	// Retired is true if the slip must be cancelled in full, whatever the shop holds.
	Retired bool    `store:"retired,omitempty"`
	Cancels Cancels `store:"cancels,omitempty"`
	// Call is the issue or the cancel whose outcome is unknown, or nil.
	Call *Call `store:"call,omitempty"`
	// WatchedSince is set while the slip is polled, to the time of its latest change.
	WatchedSince time.Time `store:"watchedSince,omitempty"`
}

// Cancels are the sums of a slip's cancels. A gateway gives partial cancels no ids of their own, so only sums can be
// compared with what it shows.
type Cancels struct {
	// Count numbers the refs of our cancels.
	Count int `store:"count,omitempty"`
	// Accepted is what the gateway has taken. Failed is the part of that which the tax office then rejected, and
	// Unconfirmed is the part that still waits for the tax office.
	Accepted    money.Won `store:"accepted,omitempty"`
	Failed      money.Won `store:"failed,omitempty"`
	Unconfirmed money.Won `store:"unconfirmed,omitempty"`
	// Vouched was cancelled on an operator's word, and no look-up has shown it.
	Vouched money.Won `store:"vouched,omitempty"`
	TaxFree money.Won `store:"taxFree,omitempty"`
	// Failures counts the cancels that have failed since one was last confirmed. Error is why the latest failed.
	Failures int            `store:"failures,omitempty"`
	Error    *apperr.Reason `store:"error,omitempty"`
	RetryAt  time.Time      `store:"retryAt,omitempty"`
	// LeftToPerson is the amount that the slip's case asks a person to cancel.
	LeftToPerson money.Won `store:"leftToPerson,omitempty"`
}

// Call is the intent of an issue or a cancel. It is stored before each send, and every send has the same Ref and amounts.
type Call struct {
	Ref         string    `store:"ref"`
	Amount      money.Won `store:"amount"`
	TaxFree     money.Won `store:"taxFree,omitempty"`
	FirstSentAt time.Time `store:"firstSentAt"`
	LastSentAt  time.Time `store:"lastSentAt"`
	Sends       int       `store:"sends"`
	// Secret identifies the API key of the first send. Under another key, a gateway would not recognise a resend.
	Secret string `store:"secret,omitempty"`
	// Error is set once a resend has got an error, since any further resend would get the same.
	Error *apperr.Reason `store:"error,omitempty"`
	// Arrived is true if the gateway has said that it already has a call with this Ref.
	Arrived bool `store:"arrived,omitempty"`
}

// NewBook returns the empty book of an attempt.
func NewBook(pgOrderID string) *Book { return &Book{PGOrderID: pgOrderID} }

// ID implements [record.Any].
func (b *Book) ID() string { return b.PGOrderID }

// Clone returns a copy that can be changed without touching b.
func (b *Book) Clone() *Book {
	c := *b
	c.Header, c.Requests, c.Slips = b.Copy(), slices.Clone(b.Requests), slices.Clone(b.Slips)
	for i := range c.Slips {
		s := &c.Slips[i]
		s.Days = slices.Clone(s.Days)
		if s.Call != nil {
			s.Call = new(*s.Call)
		}
	}
	return &c
}

// Check returns the first invariant that the book breaks. before is the stored book that it will replace.
func (b *Book) Check(before *Book) error {
	if len(b.Requests) < max(len(before.Requests), 1) || len(b.Requests) > payment.MaxReceiptRequests || b.SlipCount < before.SlipCount {
		return errors.New("a request or a slip was lost, or there are too many requests")
	}
	inUse := 0
	for i := range b.Slips {
		s := &b.Slips[i]
		if err := slipLifecycle.Check(cmp.Or(before.slip(s.Ref), s).Status, s.Status); err != nil {
			return fmt.Errorf("the slip %s: %w", s.Ref, err)
		}
		if s.Amount <= 0 || s.Status == SlipSent && s.Call == nil {
			return fmt.Errorf("the slip %s lacks its amount or its call", s.Ref)
		}
		if !s.Retired && s.mayStand() {
			inUse++
		}
	}
	if inUse > 1 {
		return errors.New("two slips cover the same cash")
	}
	return nil
}

// Request returns the request with that receiptId, or nil.
func (b *Book) Request(receiptID string) *Request {
	if i := slices.IndexFunc(b.Requests, func(r Request) bool { return r.Receipt.ID == receiptID }); i >= 0 {
		return &b.Requests[i]
	}
	return nil
}

func (b *Book) lastRequest() *Request { return &b.Requests[len(b.Requests)-1] }

func (b *Book) slip(ref string) *Slip {
	return b.findSlip(func(s *Slip) bool { return s.Ref == ref })
}

// findSlip returns the newest slip that matches, or nil.
func (b *Book) findSlip(match func(*Slip) bool) *Slip {
	for i := range slices.Backward(b.Slips) {
		if match(&b.Slips[i]) {
			return &b.Slips[i]
		}
	}
	return nil
}

// standing is the amount that the slip is known to stand for.
func (s *Slip) standing() money.Won {
	if s.Status != SlipAccepted && s.Status != SlipConfirmed {
		return 0
	}
	return max(s.Amount-(s.Cancels.Accepted-s.Cancels.Failed)-s.Cancels.Vouched, 0)
}

// mayStand is also true while the slip's issue has no known outcome.
func (s *Slip) mayStand() bool { return s.Status == SlipSent || s.standing() > 0 }

func (s *Slip) mixedTax() bool { return s.TaxFree > 0 && s.TaxFree < s.Amount }

// undecided reports whether the gateway or the tax office has yet to answer about the slip.
func (s *Slip) undecided() bool {
	return s.Call != nil || s.Status == SlipAccepted || s.Cancels.Unconfirmed > 0
}

func (s *Slip) cancelRef(number int) string { return fmt.Sprintf("%sx%d", s.Ref, number) }

func (s *Slip) noteDay(day string) {
	if day != "" && !slices.Contains(s.Days, day) {
		s.Days = append(s.Days, day)
	}
}
