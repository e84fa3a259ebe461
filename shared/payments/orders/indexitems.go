package orders

import (
	"cmp"
	"time"

	"hanbeon/shared/engine"
	"hanbeon/shared/payments/payment"
)

// This file has the lists that orders appear in, and the items that put an order in those lists.

var (
	// chargesList has each charge, by the time at which the money came in.
	chargesList = engine.Partition{Name: "CHARGE", Sharded: true}
	// entriesList has the writes that added a ledger entry or changed a booking, but had no event. They are rare, so
	// it needs no shards.
	entriesList = engine.Partition{Name: "ENTRY"}
	// refundsList has each refund by the time at which it was paid, and failuresList each attempt that ended unpaid.
	refundsList  = engine.Partition{Name: "REFUND", Sharded: true}
	failuresList = engine.Partition{Name: "FAILURE", Sharded: true}
	// unreceiptedList has the cash sales that lack a required receipt, by the time at which they were paid.
	unreceiptedList = engine.Partition{Name: "UNRECEIPTED"}
)

// statusList puts a PROCESSING order in the list of OPEN ones, which saves moving its index entry in
// the middle of every confirm. The PROCESSING orders are listed from the Due index instead.
func statusList(status payment.OrderStatus) engine.Partition {
	if status == payment.OrderProcessing {
		status = payment.OrderOpen
	}
	return engine.Partition{Name: string(status), Sharded: true}
}

func indexItems(before, o *payment.Order, now time.Time) (items []engine.Item) {
	if o.Version == 1 && o.CustomerID != "" {
		items = append(items, termItem(o, TermOf(FieldCustomer, o.CustomerID), 0, o.CreatedAt))
	}
	if o.Version == 1 && o.Buyer != nil {
		for _, term := range BuyerTerms(o.Buyer.Digests) {
			items = append(items, termItem(o, term, 0, o.CreatedAt))
		}
	}
	items = append(items, outcomeItems(before, o)...)
	for _, number := range o.Entries.ChargesAfter(len(o.Entries) - o.NewEntries) {
		items = append(items, chargeItems(o, number)...)
	}
	items = append(items, eventlessChange(before, o, now)...)
	if lacking := unreceiptedListing(o); lacking != unreceiptedListing(before) {
		items = append(items, indexItem(o, unreceiptedList.Name, lacking))
	}
	return items
}

// outcomeItems lists the failed attempts, the virtual accounts and the paid refunds that o has and before lacks.
// Attempts and refunds are only ever appended, so their positions identify them. A refund whose time has changed is listed anew.
func outcomeItems(before, o *payment.Order) (items []engine.Item) {
	for i := range o.Attempts {
		a := &o.Attempts[i]
		was := cmp.Or(before.Attempt(a.PGOrderID), &payment.Attempt{})
		if a.EndedUnpaid() && !was.EndedUnpaid() {
			items = append(items, numberedItem(o, i+1, failuresList, o.FailedAt(a)))
		}
		if a.Account != nil && was.Account == nil {
			items = append(items, termItem(o, TermOf(FieldAccount, a.Account.Number), i+1, o.CreatedAt))
		}
	}
	for i := range o.Refunds {
		at := o.RecordedPaidAt(&o.Refunds[i])
		if wasListed := i < len(before.Refunds) && before.RecordedPaidAt(&before.Refunds[i]).Equal(at); !at.IsZero() && !wasListed {
			items = append(items, numberedItem(o, i+1, refundsList, at))
		}
	}
	return items
}

// unreceiptedListing puts the order in unreceiptedList. The empty listing takes the order out again.
func unreceiptedListing(o *payment.Order) engine.Listing {
	if !o.LacksRequiredReceipt() {
		return engine.Listing{}
	}
	return engine.Listing{List: unreceiptedList, Position: engine.Position{At: o.PaidAt(), RecordID: o.OrderNo}}
}

// chargeItems lists a charge by its time, by its approval number and, if it is late, by the order's amount.
func chargeItems(o *payment.Order, number int) []engine.Item {
	at := o.Entries[number-1].At
	charge := numberedItem(o, number, chargesList, at)
	if term, ok := approvalTerm(o, number); ok {
		charge.Listing.Search = term.partition()
	}
	if ChargedLate(o, number) {
		return []engine.Item{charge, termItem(o, AmountTerm(o.Amount), number, at)}
	}
	return []engine.Item{charge}
}

// numberedItem puts the order's ledger entry, attempt or refund with that number in a list.
func numberedItem(o *payment.Order, number int, list engine.Partition, at time.Time) engine.Item {
	position := engine.Position{At: at, RecordID: o.OrderNo, Part: engine.Number(number)}
	return indexItem(o, list.Name+"#"+position.Part, engine.Listing{List: list, Position: position})
}

// termItem lists an order under a search term. number is that of the charge or attempt that the term is about, or 0.
func termItem(o *payment.Order, term Term, number int, at time.Time) engine.Item {
	return indexItem(o, "TERM#"+string(term.Field)+"#"+engine.Number(number), termListing(o, term, at))
}

func termListing(o *payment.Order, term Term, at time.Time) engine.Listing {
	return engine.Listing{Search: term.partition(), Position: engine.Position{At: at, RecordID: o.OrderNo}}
}

// indexItem is an empty item under the order. It exists only for its index entries.
func indexItem(o *payment.Order, part string, listing engine.Listing) engine.Item {
	return engine.Item{Key: engine.Key{Kind: kindName, Name: o.OrderNo, Part: part}, Value: struct{}{}, Listing: listing}
}
