package fakepg

import (
	"errors"
	"maps"
	"slices"
)

// ErrNothingPending means that the tax office has no such row before it.
var ErrNothingPending = errors.New("the receipt has no such issue or cancel that still waits for the tax office")

// Rejection aims the tax office's rejection at an issue or a cancel. The gateway accepts the row as usual, and the
// rejection shows only when the tax office answers.
type Rejection struct {
	// Key names a receipt whose row is pending now. If it is empty, the rejection takes a pending row of the order that
	// OrderID names, or else waits for the next row under OrderID.
	Key string `json:"receiptKey"`
	// OrderID is an orderNo or a pgOrderId, or empty for any order.
	OrderID string `json:"orderId"`
	// Cancel aims at a cancel, and not at an issue.
	Cancel bool `json:"cancel"`
}

// RejectReceipt makes the tax office reject one row.
func (b *Book) RejectReceipt(r Rejection) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if r.Key == "" {
		if r.OrderID == "" || !b.rejectPendingUnder(r) {
			b.receipts.rejections = append(b.receipts.rejections, r)
		}
		return nil
	}
	switch receipt := b.receipts.byKey[r.Key]; {
	case receipt == nil:
		return ErrNoReceipt
	case !b.rejectPending(receipt, r.Cancel):
		return ErrNothingPending
	}
	return nil
}

// rejectPendingUnder rejects a pending row of the order's receipts, if there is one. It must be called with the lock held.
func (b *Book) rejectPendingUnder(r Rejection) bool {
	// The keys are sorted so that a run can be repeated.
	return slices.ContainsFunc(slices.Sorted(maps.Keys(b.receipts.byKey)), func(key string) bool {
		receipt := b.receipts.byKey[key]
		return Under(receipt.OrderID, r.OrderID) && b.rejectPending(receipt, r.Cancel)
	})
}

// rejectPending rejects the receipt's last pending issue or cancel, if there is one. It must be called with the lock held.
func (b *Book) rejectPending(receipt *Receipt, cancel bool) bool {
	for i, row := range slices.Backward(receipt.Rows) {
		if row.Cancel == cancel && b.now().Before(row.answerAt) {
			receipt.Rows[i].rejected = true
			return true
		}
	}
	return false
}

// takeRejection reports whether a rejection was waiting for a new row. It must be called with the lock held.
func (b *Book) takeRejection(receipt *Receipt, row ReceiptRow) bool {
	i := slices.IndexFunc(b.receipts.rejections, func(r Rejection) bool { return r.Cancel == row.Cancel && Under(receipt.OrderID, r.OrderID) })
	if i >= 0 {
		b.receipts.rejections = slices.Delete(b.receipts.rejections, i, i+1)
	}
	return i >= 0
}

// dropRejections removes the rejections that still wait for a row.
func (b *Book) dropRejections() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.receipts.rejections = nil
}

// AnswerReceipts makes the tax office answer now, about every pending row whose order id starts with prefix.
func (b *Book) AnswerReceipts(prefix string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, receipt := range b.receipts.all {
		for i, row := range receipt.Rows {
			if now := b.now(); Under(receipt.OrderID, prefix) && now.Before(row.answerAt) {
				receipt.Rows[i].answerAt = now
			}
		}
	}
}
