package fakepg

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"time"
)

// Why the book refuses a call about a cash receipt.
var (
	ErrNoReceipt      = errors.New("no such cash receipt")
	ErrReceiptExists  = errors.New("the order id already has a cash receipt")
	ErrReceiptEnded   = errors.New("the cash receipt is cancelled, or was rejected")
	ErrReceiptPending = errors.New("the tax office has not answered the issue yet")
)

// Open questions about cash receipts at any gateway.
const (
	// KeepsReceiptOnRefund leaves the gateway's own receipt as it is when its payment is refunded.
	KeepsReceiptOnRefund Quirk = "keeps_receipt_on_refund"
	// RefusesEarlyReceiptCancel refuses a call to cancel a receipt until the tax office has accepted its issue.
	RefusesEarlyReceiptCancel Quirk = "refuses_early_receipt_cancel"
)

// IssuesReceiptTwice is a defect: a used order id gets another receipt.
const IssuesReceiptTwice Quirk = "issues_receipt_twice"

// receiptLedger is the part of the [Book] that holds cash receipts. The book's lock guards it.
type receiptLedger struct {
	all   []*Receipt
	byKey map[string]*Receipt
	// byPayment holds the gateway's own receipts. A payment has a second if its deposit was undone and made again.
	byPayment  map[string][]*Receipt
	rows       int
	rejections []Rejection
}

// ReceiptRequest asks for a cash receipt that is tied to no payment.
type ReceiptRequest struct {
	OrderID, OrderName, Merchant, Number string
	Type                                 ReceiptType
	Amount, TaxFree                      int64
	Ref                                  string
}

// IssueReceipt issues a receipt. Nothing compares it with a payment, or with the gateway's own receipts.
func (b *Book) IssueReceipt(r ReceiptRequest) (Receipt, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.has(IssuesReceiptTwice) && slices.ContainsFunc(b.receipts.all, func(had *Receipt) bool {
		return !had.ByGateway() && had.OrderID == r.OrderID && had.Merchant == r.Merchant
	}) {
		return Receipt{}, ErrReceiptExists
	}
	receipt := &Receipt{OrderID: r.OrderID, Type: r.Type, Number: r.Number, OrderName: r.OrderName, Merchant: r.Merchant, ShownAt: b.now()}
	b.addReceipt(receipt, ReceiptRow{Amount: r.Amount, TaxFree: r.TaxFree, Ref: r.Ref})
	return receipt.asOf(b.now()), nil
}

// ReceiptCancel asks for all or part of a receipt to be cancelled.
type ReceiptCancel struct {
	// Amount is all that stands if nil. If TaxFree is nil, the taxable part goes first.
	Amount, TaxFree *int64
	Ref             string
}

// CancelReceipt adds a cancel to a receipt.
func (b *Book) CancelReceipt(key string, c ReceiptCancel) (Receipt, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	receipt := b.receipts.byKey[key]
	if receipt == nil {
		return Receipt{}, ErrNoReceipt
	}
	err := b.cancelReceipt(receipt, c)
	return receipt.asOf(b.now()), err
}

// ConsoleCancelReceipt cancels as a person in the gateway's console would. An amount of zero means all that stands.
func (b *Book) ConsoleCancelReceipt(key string, amount int64) (Receipt, error) {
	c := ReceiptCancel{Ref: ConsoleRef}
	if amount != 0 {
		c.Amount = &amount
	}
	return b.CancelReceipt(key, c)
}

// cancelReceipt must be called with the lock held.
func (b *Book) cancelReceipt(receipt *Receipt, c ReceiptCancel) error {
	now := receipt.asOf(b.now())
	standing, standingTaxFree := now.Standing()
	amount := *cmp.Or(c.Amount, &standing)
	taxFree := *cmp.Or(c.TaxFree, new(max(amount-(standing-standingTaxFree), 0)))
	switch {
	case standing == 0:
		return ErrReceiptEnded
	case !receipt.ByGateway() && now.Issue().Answer == TaxPending && b.has(RefusesEarlyReceiptCancel):
		return ErrReceiptPending
	case amount <= 0 || taxFree < 0 || taxFree > standingTaxFree || amount-taxFree > standing-standingTaxFree:
		return ErrOverBalance
	}
	b.addRow(receipt, ReceiptRow{Cancel: true, Amount: amount, TaxFree: taxFree, Ref: c.Ref})
	return nil
}

// followWithReceipt keeps the gateway's own receipt in step with a new entry. It must be called with the lock held.
func (b *Book) followWithReceipt(p *Payment, e Entry) {
	own := b.receipts.byPayment[p.Key]
	switch {
	case (e.Kind == Charge || e.Kind == Deposit) && b.traits.IssuesReceipts && p.getsReceipt():
		receipt := &Receipt{
			OrderID: p.OrderID, PaymentKey: p.Key, Type: cmp.Or(p.ReceiptType, PersonalReceipt), OrderName: p.OrderName, Merchant: p.Merchant,
			ShownAt: e.At.Add(time.Duration(p.ReceiptDelaySeconds) * time.Second),
		}
		b.addReceipt(receipt, ReceiptRow{Amount: e.Amount, TaxFree: e.TaxFree, Ref: e.ID})
		b.receipts.byPayment[p.Key] = append(own, receipt)
	case len(own) == 0:
	case e.Kind == DepositReversal:
		_ = b.cancelReceipt(own[len(own)-1], ReceiptCancel{Ref: e.ID}) // it fails only if nothing stands
	case e.Kind == Cancel && !b.has(KeepsReceiptOnRefund):
		latest := own[len(own)-1]
		if b.cancelReceipt(latest, ReceiptCancel{Amount: new(-e.Amount), TaxFree: new(-e.TaxFree), Ref: e.ID}) != nil {
			// Somebody has cancelled a part in the console, so the refund's parts no longer fit.
			standing, _ := latest.asOf(e.At).Standing()
			_ = b.cancelReceipt(latest, ReceiptCancel{Amount: new(min(-e.Amount, standing)), Ref: e.ID})
		}
	}
}

// addReceipt must be called with the lock held.
func (b *Book) addReceipt(receipt *Receipt, issue ReceiptRow) {
	receipt.Key = fmt.Sprintf("rcp%019d%08x", len(b.receipts.all), crc32.ChecksumIEEE([]byte(receipt.OrderID)))
	b.receipts.all, b.receipts.byKey[receipt.Key] = append(b.receipts.all, receipt), receipt
	b.addRow(receipt, issue)
}

// addRow must be called with the lock held.
func (b *Book) addRow(receipt *Receipt, row ReceiptRow) {
	b.receipts.rows++
	row.Serial, row.At = b.receipts.rows, b.now()
	row.answerAt, row.rejected = row.At.Add(TaxOfficeDelay), b.takeRejection(receipt, row)
	receipt.Rows = append(receipt.Rows, row)
}

// Receipt returns the receipt with that key.
func (b *Book) Receipt(key string) (Receipt, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if receipt := b.receipts.byKey[key]; receipt != nil {
		return receipt.asOf(b.now()), nil
	}
	return Receipt{}, ErrNoReceipt
}

// Receipts returns the receipts whose order id starts with prefix: an orderNo, a pgOrderId, or "" for all.
func (b *Book) Receipts(prefix string) Receipts {
	b.catchUp()
	b.mu.Lock()
	defer b.mu.Unlock()
	found := Receipts{}
	for _, receipt := range b.receipts.all {
		if Under(receipt.OrderID, prefix) {
			found = append(found, receipt.asOf(b.now()))
		}
	}
	return found
}

// ShownReceipts returns the gateway's own receipts for a payment, as far as its replies show them by now.
func (b *Book) ShownReceipts(paymentKey string) (shown Receipts) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, receipt := range b.receipts.byPayment[paymentKey] {
		if now := b.now(); !now.Before(receipt.ShownAt) {
			shown = append(shown, receipt.asOf(now))
		}
	}
	return shown
}
