package wire

import (
	"maps"
	"slices"
	"time"

	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support/restore"
)

// CheckRestore is the body of POST /restore/check.
type CheckRestore struct {
	Renewals map[string]string `json:"renewals,omitempty"`
	OneOff   []string          `json:"oneOff,omitempty"`
	Payments []NamedPayment    `json:"payments,omitempty"`
}

// NamedPayment is a payment of the lost interval at a gateway that has no list.
type NamedPayment struct {
	Gateway    payment.GatewayName `json:"gateway"`
	PaymentKey string              `json:"paymentKey"`
}

// Decisions converts the body.
func (c CheckRestore) Decisions() restore.Decisions {
	decisions := restore.Decisions{Renewals: c.Renewals, OneOff: c.OneOff}
	for _, p := range c.Payments {
		decisions.Payments = append(decisions.Payments, restore.NamedPayment(p))
	}
	return decisions
}

// FinishRestore is the body of POST /restore/finish.
type FinishRestore struct {
	Operator      string                `json:"operator"`
	Reentered     bool                  `json:"reentered"`
	CheckedByHand []payment.GatewayName `json:"checkedByHand,omitempty"`
}

// RestoreStatus says whether a table is on hold.
type RestoreStatus string

// The statuses of a table.
const (
	NotRestored     RestoreStatus = "NOT_RESTORED"
	RestoreHolding  RestoreStatus = "HOLDING"
	RestoreFinished RestoreStatus = "FINISHED"
)

// Restore is what a restored table still needs.
type Restore struct {
	Status     RestoreStatus `json:"status"`
	BackupAt   time.Time     `json:"backupAt,omitzero"`
	NoticedAt  time.Time     `json:"noticedAt,omitzero"`
	LostUntil  time.Time     `json:"lostUntil,omitzero"`
	FinishedAt time.Time     `json:"finishedAt,omitzero"`
	Operator   string        `json:"operator,omitempty"`
	Working    bool          `json:"working"`
	Blocker    string        `json:"blocker,omitempty"`
	Lists      []RestoreList `json:"lists"`
	Adopted    int           `json:"adopted"`

	Unrecorded  Listed[UnrecordedPayment] `json:"unrecorded"`
	LostRefunds Listed[HeldMoney]         `json:"lostRefunds"`
	Returns     Listed[HeldMoney]         `json:"returns"`
}

// maxListed keeps a response well within Lambda's 6 MB.
const maxListed = 500

// Listed is a count of things, with the first of them.
type Listed[T any] struct {
	Count int `json:"count"`
	First []T `json:"first"`
}

func listed[T any](all []T) Listed[T] {
	return Listed[T]{Count: len(all), First: append([]T{}, all[:min(len(all), maxListed)]...)}
}

// RestoreList is the progress of reading one gateway's transaction list.
type RestoreList struct {
	Gateway payment.GatewayName `json:"gateway"`
	Through time.Time           `json:"through"`
	Error   string              `json:"error,omitempty"`
	NoList  bool                `json:"noList,omitempty"`
}

// UnrecordedPayment is a payment of the lost interval that keeps the hold from being lifted.
type UnrecordedPayment struct {
	Gateway    payment.GatewayName `json:"gateway"`
	PGOrderID  string              `json:"pgOrderId"`
	PaymentKey string              `json:"paymentKey"`
	State      restore.State       `json:"state"`
	Detail     string              `json:"detail,omitempty"`
	Amount     money.Won           `json:"amount,omitempty"`
	ApprovedAt time.Time           `json:"approvedAt,omitzero"`
	Candidates []Candidate         `json:"candidates,omitempty"`
}

// Candidate is a subscription that a lost charge may have renewed.
type Candidate struct {
	SubscriptionID string    `json:"subscriptionId"`
	CustomerID     string    `json:"customerId"`
	Reference      string    `json:"reference"`
	Amount         money.Won `json:"amount"`
}

// HeldMoney is a refund that has lost its id, or unwanted money that waits for the hold to be lifted.
type HeldMoney struct {
	OrderNo string    `json:"orderNo"`
	Amount  money.Won `json:"amount"`
	At      time.Time `json:"at"`
	Reason  string    `json:"reason,omitempty"`
}

// FromRestore converts the status of a restore.
func FromRestore(s restore.Status) Restore {
	shown := Restore{
		Status: NotRestored, BackupAt: local(s.BackupAt), NoticedAt: local(s.NoticedAt), LostUntil: local(s.LostUntil), FinishedAt: local(s.FinishedAt),
		Operator: s.Operator, Working: s.Working, Blocker: s.Blocker, Lists: []RestoreList{}, Adopted: s.Adopted,
	}
	if s.Holding() {
		shown.Status = RestoreHolding
	} else if !s.FinishedAt.IsZero() {
		shown.Status = RestoreFinished
	}
	for _, name := range slices.Sorted(maps.Keys(s.Lists)) {
		list := s.Lists[name]
		shown.Lists = append(shown.Lists, RestoreList{Gateway: name, Through: local(list.Through), Error: list.Error, NoList: list.Missing})
	}

	var unrecorded []UnrecordedPayment
	for _, p := range s.Unrecorded {
		var candidates []Candidate
		for _, c := range p.Candidates {
			candidates = append(candidates, Candidate(c))
		}
		unrecorded = append(unrecorded, UnrecordedPayment{
			Gateway: p.Gateway, PGOrderID: p.PGOrderID, PaymentKey: p.PaymentKey, State: p.State, Detail: p.Detail,
			Amount: p.Amount, ApprovedAt: local(p.ApprovedAt), Candidates: candidates,
		})
	}
	var refunds, returns []HeldMoney
	for _, o := range s.Refunded {
		for _, r := range o.LostRefunds(s.Restore) {
			refunds = append(refunds, HeldMoney{OrderNo: o.OrderNo, Amount: r.Amount, At: local(r.RefundedAt), Reason: r.Reason})
		}
	}
	for _, o := range s.Returning {
		for _, a := range o.PendingReturns() {
			r := o.Reversal(a)
			returns = append(returns, HeldMoney{OrderNo: o.OrderNo, Amount: r.Owed, At: local(r.ChargedAt)})
		}
	}
	shown.Unrecorded, shown.LostRefunds, shown.Returns = listed(unrecorded), listed(refunds), listed(returns)
	return shown
}
