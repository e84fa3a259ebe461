// Package fakepg is what the simulated gateways share: a ledger of real money
// movements, and faults to inject. The ledger is the oracle of every test, so
// nothing here imports the code that it judges.
package fakepg

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"time"
)

// Why the book refuses. Each gateway has its own codes for these.
var (
	ErrNoPayment    = errors.New("no such payment")
	ErrWrongOrder   = errors.New("the order id is not the authenticated one")
	ErrWrongAmount  = errors.New("the amount is not the authenticated one")
	ErrLapsed       = errors.New("the authentication has lapsed or was declined")
	ErrApproved     = errors.New("the payment is already approved")
	ErrOrderUsed    = errors.New("the order id has another approved payment")
	ErrUnapproved   = errors.New("the payment is not approved")
	ErrCancelled    = errors.New("the payment is already cancelled")
	ErrOverBalance  = errors.New("the amount is over the balance")
	ErrOtherBalance = errors.New("the balance is not the expected one")
	ErrPartial      = errors.New("an unfunded account can only be closed in full")
	ErrNeedsAccount = errors.New("the refund needs a bank account")
	ErrNoDeposit    = errors.New("the payment is not a virtual account in that state")
)

// Book holds a gateway's payments and its ledger.
type Book struct {
	now    func() time.Time
	random func() uint64
	has    func(Quirk) bool
	ids    IDWriter
	traits Traits
	// onEntry is called with no lock held.
	onEntry func(Payment, Entry)

	mu       sync.Mutex
	payments map[string]*Payment
	approved map[string]*Payment // by order id
	entries  []Entry
	// begun holds the key of the newest payment that has begun under each order id.
	begun    map[string]string
	tokens   int
	deferred []deferred
	// charges holds the latest charge of a saved card under each order id.
	charges map[string]*Payment
	cards   []*SavedCard
	// cardsByKey finds a card by its auth key, and by its billing key.
	cardsByKey map[string]*SavedCard
	receipts   receiptLedger
}

// authenticate creates a payment, as the window of a gateway with no call to begin one does.
func (b *Book) authenticate(purchase Purchase) Payment {
	purchase.Escrow = purchase.Escrow && !b.has(EscrowNotContracted)
	b.mu.Lock()
	p := Payment{Purchase: purchase.withDefaults(), Key: b.newID(paymentID), Status: Authenticated, AuthenticatedAt: b.now()}
	b.payments[p.Key] = new(p)
	b.mu.Unlock()
	if b.has(ChargesInWindow) {
		p, _ = b.Approve(p.Key, "", p.Amount) // it fails only for a used order id, and then nothing moves
	}
	return p
}

// Load fills the book with payments and entries that were recorded earlier.
func (b *Book) Load(payments []Payment, entries Entries) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, p := range payments {
		b.payments[p.Key] = &p
		if !p.ApprovedAt.IsZero() {
			b.approved[p.OrderID] = &p
		}
	}
	b.entries = append(b.entries, entries...)
}

// Payment returns the payment with that key.
func (b *Book) Payment(key string) (Payment, error) {
	return b.change(key, func(*Payment) (Entry, error) { return Entry{}, nil })
}

// ApprovedFor returns the approved payment under an order id.
func (b *Book) ApprovedFor(orderID string) (Payment, error) {
	b.catchUp()
	b.mu.Lock()
	defer b.mu.Unlock()
	if p := b.approved[orderID]; p != nil {
		return *p, nil
	}
	return Payment{}, ErrNoPayment
}

// change applies do to a payment under the lock. If do returns an entry that has a kind, that goes into the ledger.
func (b *Book) change(key string, do func(*Payment) (Entry, error)) (Payment, error) {
	b.catchUp()
	b.mu.Lock()
	p := b.payments[key]
	if p == nil {
		b.mu.Unlock()
		return Payment{}, ErrNoPayment
	}
	entry, err := do(p)
	if entry.Kind != "" {
		entry = b.enter(p, entry)
	}
	after := *p
	b.mu.Unlock()

	if entry.Kind != "" {
		b.onEntry(after, entry)
	}
	return after, err
}

// enter completes an entry, adds it to the ledger, and updates the payment. It must be called with the lock held.
func (b *Book) enter(p *Payment, entry Entry) Entry {
	entry.ID, entry.At = b.newID(entryID), b.now()
	entry.OrderID, entry.Key = p.OrderID, p.Key
	entry.Merchant, entry.CustomerKey = p.Merchant, p.CustomerKey
	b.entries = append(b.entries, entry)

	p.Balance += entry.Amount
	p.TaxFreeBalance += entry.TaxFree
	if entry.Kind == Charge {
		p.ChargeID = entry.ID
	}
	if entry.Kind == Cancel || entry.Kind == Close {
		p.Cancels = append(slices.Clip(p.Cancels), entry) // copies of the payment share the old slice
	}
	b.followWithReceipt(p, entry)
	p.followWithEscrow(entry)
	return entry
}

// Approve charges a card or issues an account. An empty orderID is not checked.
func (b *Book) Approve(key, orderID string, amount int64) (Payment, error) {
	return b.change(key, func(p *Payment) (Entry, error) {
		var refusal error
		if amount != p.Amount && b.has(ChargesDespiteRefusal) {
			amount, refusal = p.Amount, ErrWrongAmount
		}
		switch now := b.now(); {
		case p.Status == Paid && b.has(ApprovesTwice):
			return Entry{Kind: Charge, Amount: p.Amount, TaxFree: p.TaxFree}, nil
		case !p.ApprovedAt.IsZero():
			return Entry{}, ErrApproved
		case orderID != "" && orderID != p.OrderID:
			return Entry{}, ErrWrongOrder
		case p.Status == Begun || p.Status == Declined || p.Lapsed(now):
			return Entry{}, ErrLapsed
		case amount != p.Amount:
			return Entry{}, ErrWrongAmount
		case b.approved[p.OrderID] != nil && (p.Session.BegunAt.IsZero() || b.has(PaysOrderIDOnce)):
			return Entry{}, ErrOrderUsed
		default:
			b.approved[p.OrderID], p.ApprovedAt = p, now
		}
		if p.Method != VirtualAccount {
			p.Status, p.PaidAt = Paid, p.ApprovedAt
			return Entry{Kind: Charge, Amount: p.Amount, TaxFree: p.TaxFree}, refusal
		}
		p.Status, p.DueAt = Waiting, p.ApprovedAt.AddDate(0, 0, 7).Truncate(time.Second)
		if p.ValidSeconds > 0 {
			p.DueAt = p.ApprovedAt.Add(time.Duration(p.ValidSeconds) * time.Second).Truncate(time.Second)
		}
		return Entry{Kind: Issue}, refusal
	})
}

// Decline ends an unapproved payment. It fails if the payment was approved.
func (b *Book) Decline(key, code string) error {
	_, err := b.change(key, func(p *Payment) (Entry, error) {
		if !p.ApprovedAt.IsZero() {
			return Entry{}, ErrApproved
		}
		p.Status, p.DeclineCode = Declined, code
		return Entry{}, nil
	})
	return err
}

// CancelRequest asks for money to go back.
type CancelRequest struct {
	// Amount is the whole balance if nil, as at the real gateways.
	Amount *int64
	// IfBalance, if set, must be the balance.
	IfBalance *int64
	TaxFree   int64
	// Bank is the code of the refund account's bank, if one was given.
	Bank        string
	Reason, Ref string
}

// Cancel returns money, or closes an unfunded account.
func (b *Book) Cancel(key string, r CancelRequest) (Payment, error) {
	return b.change(key, func(p *Payment) (Entry, error) {
		switch {
		case p.ApprovedAt.IsZero():
			return Entry{}, ErrUnapproved
		case p.Status == Closed || p.Status == Paid && p.Balance == 0 && len(p.Cancels) == 1:
			return Entry{}, ErrCancelled
		case p.Status == Waiting && r.Amount != nil && *r.Amount != p.Amount:
			return Entry{}, ErrPartial
		case p.Status == Waiting:
			p.Status = Closed
			return Entry{Kind: Close, Reason: r.Reason, Ref: r.Ref}, nil
		case r.Bank == "" && (p.Billed(b.now()) || p.Method == VirtualAccount && !b.has(CancelsDepositWithoutAccount)):
			return Entry{}, ErrNeedsAccount
		}
		if r.IfBalance != nil && *r.IfBalance != p.Balance {
			return Entry{}, ErrOtherBalance
		}
		amount, taxFree := p.Balance, p.TaxFreeBalance
		if r.Amount != nil {
			amount, taxFree = *r.Amount, r.TaxFree
		}
		if amount <= 0 || taxFree < 0 || taxFree > p.TaxFreeBalance || amount-taxFree > p.Balance-p.TaxFreeBalance {
			return Entry{}, ErrOverBalance
		}
		if err := b.checkEscrowCancel(p, amount); err != nil {
			return Entry{}, err
		}
		return Entry{Kind: Cancel, Amount: -amount, TaxFree: -taxFree, Reason: r.Reason, Ref: r.Ref, Bank: r.Bank}, nil
	})
}

// Abort accepts a cancel that will never be paid, as a foreign wallet can.
func (b *Book) Abort(key string, amount int64, reason string) (Payment, error) {
	return b.change(key, func(p *Payment) (Entry, error) {
		if p.Status != Paid {
			return Entry{}, ErrUnapproved
		}
		p.Aborted = append(slices.Clip(p.Aborted), Entry{ID: b.newID(entryID), Amount: -amount, Reason: reason, At: b.now()})
		return Entry{}, nil
	})
}

// ConsoleRefund refunds as a person in the gateway's console would, taking
// the taxable part first.
func (b *Book) ConsoleRefund(key string, amount int64) (Payment, error) {
	p, err := b.Payment(key)
	if err != nil || p.Status != Paid {
		return p, errors.Join(err, ErrUnapproved)
	}
	taxFree := max(amount-(p.Balance-p.TaxFreeBalance), 0)
	return b.Cancel(key, CancelRequest{Amount: &amount, TaxFree: taxFree, Bank: "console", Reason: "관리자 취소"})
}

// Deposit funds a virtual account, if it is open and not past its deadline.
func (b *Book) Deposit(key string) (Payment, error) { return b.DepositOf(key, 0) }

// DepositOf funds an account with any amount, which then shows as the payment's total. Zero means the amount that the
// account was issued for.
func (b *Book) DepositOf(key string, amount int64) (Payment, error) {
	return b.change(key, func(p *Payment) (Entry, error) {
		if p.Status != Waiting || !b.now().Before(p.DueAt) {
			return Entry{}, ErrNoDeposit
		}
		p.Status, p.PaidAt, p.Amount = Paid, b.now(), cmp.Or(amount, p.Amount)
		return Entry{Kind: Deposit, Amount: p.Amount, TaxFree: p.TaxFree}, nil
	})
}

// ReverseDeposit undoes a deposit, as a bank can.
func (b *Book) ReverseDeposit(key string) (Payment, error) {
	return b.change(key, func(p *Payment) (Entry, error) {
		if p.Method != VirtualAccount || p.Status != Paid || len(p.Cancels) > 0 || p.Held.Status == EscrowConfirmed {
			return Entry{}, ErrNoDeposit
		}
		p.Status, p.PaidAt = Waiting, time.Time{}
		return Entry{Kind: DepositReversal, Amount: -p.Amount, TaxFree: -p.TaxFree}, nil
	})
}
