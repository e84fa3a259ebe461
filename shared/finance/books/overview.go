package books

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"hanbeon/shared/base/money"
	"hanbeon/shared/payments/payment"
)

// Overview holds the figures of a month that come from the index, without reading any daybook.
type Overview struct {
	Month    Month
	Livemode bool
	// Ended is true when the books include every change up to the month's end. Final is true when, in
	// addition, every entry has its row, no order is unreadable, no day's settlement list is unknown, and no question
	// is open.
	Ended, Final bool
	OpenQuestions
	// AwaitsLookUps also keeps the month from being final. It is true if the month has ended, and a payment at a gateway
	// with no transaction list has not been looked up since.
	AwaitsLookUps bool
	// Opening and Closing are the receivable (미수금) at the month's start and end: the sum of the gateway
	// entries whose rows had not been paid out. PaidOut totals what was paid out during the month.
	Opening, Closing money.Won
	PaidOut          Settled
	// Overstated is true if the receivable includes entries whose gateway's list cannot be read. Those
	// entries may already have been paid out.
	Overstated bool
	// Payouts lists the payouts that are due in the month, sorted by day and then by gateway.
	Payouts []Payout
	// Lists describes the settlement list of each gateway that has entries in the month.
	Lists map[payment.GatewayName]List
	// Unreadable lists the orders that could not be read, and that could have entries in the month.
	Unreadable []string
	// Digest is a hash of the statement's content, and decides whether the month gets a new revision.
	// digest.go lists the values that it covers.
	Digest string

	// complete is true if nothing but an open question keeps the month from being final.
	complete bool
	// daybooks lists the daybooks that have entries or rows in the month.
	daybooks []string
}

// List is the state of a gateway's settlement list.
type List struct {
	// Readable is false while a list that may have more rows for the month cannot be read. Error may say why.
	Readable bool
	Error    string
	// Others totals the rows of other systems in the lists of the month's days.
	Others Settled

	// waitingDays lists the days whose entries only wait for their rows, although Readable is false.
	waitingDays []string
}

// Hides reports whether the fee of an entry that has no row is unknown, because the row may be in a list that
// cannot be read.
func (l List) Hides(line *Line) bool {
	return !l.Readable && !slices.Contains(l.waitingDays, line.waitsFrom())
}

// Overview computes a month's overview from the daybooks' summaries.
func (index *Index) Overview(month Month) Overview {
	o := Overview{Month: month, Livemode: index.Livemode, Ended: !index.ReadThrough.Before(month.End()), Lists: map[payment.GatewayName]List{}}
	payouts := map[payoutKey]*Payout{}
	// parts holds the month's parts that have entries or rows, and digest is the sum of their digests.
	parts := map[payment.GatewayName][]*part{}
	var digest uint64
	index.eachPart(func(daybook string, of Month, name payment.GatewayName, p *part) {
		if of > month {
			return
		}
		account := index.Accounts[name]
		o.Overstated = o.Overstated || !account.listFor(p).Readable
		o.Closing += p.Moved - p.PaidOut.Amount
		if of < month {
			o.Opening += p.Moved - p.PaidOut.Amount
			return
		}
		o.PaidOut.Merge(p.PaidOut)
		o.UnmatchedRows += p.Unmatched
		o.UndecidedReceipts += p.UndecidedReceipts
		o.AwaitsLookUps = o.AwaitsLookUps || o.Ended && account.awaitsLookUps(p, month)
		for day, payout := range p.Payouts {
			sum := getOrAdd(payouts, payoutKey{day, name})
			sum.Matched.Merge(payout.Matched)
			sum.NoEntry.Merge(payout.NoEntry)
		}
		if p.Entries > 0 || p.Digest != 0 {
			o.daybooks = append(o.daybooks, daybook)
			parts[name] = append(parts[name], p)
			digest += p.digestWith(p.overdueDays(account))
		}
	})
	o.daybooks = slices.Compact(o.daybooks)
	o.Payouts = index.withOthers(month, payouts)
	index.decideFinal(&o, parts)
	o.Digest = o.digest(digest)
	return o
}

// decideFinal fills in what can keep a month from being final, and sets Final. parts holds the month's parts that have
// entries or rows.
func (index *Index) decideFinal(o *Overview, parts map[payment.GatewayName][]*part) {
	for _, orderNo := range index.Unreadable {
		if monthOfDay(daybookOf(orderNo)) <= o.Month {
			o.Unreadable = append(o.Unreadable, orderNo)
		}
	}
	o.complete = o.Ended && len(o.Unreadable) == 0 && !o.AwaitsLookUps
	for name, account := range index.Accounts {
		// A gateway with no entry in the month can still list a refund in it that we have not heard of.
		if parts[name] == nil && account.Trusted && account.unknownDayIn(o.Month, index.ReadThrough) != "" {
			parts[name] = []*part{}
		}
	}
	for name, ofGateway := range parts {
		o.Lists[name] = index.Accounts[name].list(o.Month, ofGateway, index.ReadThrough)
		waits := slices.ContainsFunc(ofGateway, func(p *part) bool { return len(p.Awaiting)+len(p.AwaitingPhone) > 0 })
		o.complete = o.complete && !waits && o.Lists[name].Readable
	}
	o.UnknownOutcomes = index.unknownOutcomesOf(*o)
	o.Final = o.complete && o.none()
}

// listFor returns the state of the lists that the parts' entries are waiting for. A failure counts only if the
// failed list could have one of the missing rows, so that a later outage does not revise a finished month.
func (a *Account) listFor(parts ...*part) List {
	hiddenDays, causes := map[string]bool{}, map[string]string{}
	note := func(awaiting map[string]int, method payment.MethodKind) {
		for day := range awaiting {
			cause, hidden := a.hiddenBy(day, method)
			hiddenDays[day] = hiddenDays[day] || hidden
			causes[day] = cmp.Or(causes[day], cause)
		}
	}
	for _, p := range parts {
		note(p.Awaiting, "")
		note(p.AwaitingPhone, payment.MethodPhone)
	}
	list := List{Readable: true}
	for _, day := range slices.Sorted(maps.Keys(hiddenDays)) {
		if hiddenDays[day] {
			list.Readable, list.Error = false, cmp.Or(list.Error, causes[day])
		} else {
			list.waitingDays = append(list.waitingDays, day)
		}
	}
	return list
}

// unknownDayIn returns the month's first day that had ended by now and whose list is unknown, or "".
func (a *Account) unknownDayIn(month Month, now time.Time) string {
	return firstDay(month.Start(), month.End(), func(day string) bool { return a.unknown(day) && !now.Before(endOf(day)) })
}

// list returns the state of the account's list for a month. parts are the gateway's parts of that month.
func (a *Account) list(month Month, parts []*part, now time.Time) List {
	if a == nil {
		return List{}
	}
	list := a.listFor(parts...)
	if day := a.unknownDayIn(month, now); day != "" {
		list.Readable, list.Error = false, cmp.Or(list.Error, a.Days[day].Failure.Error)
	}
	if list.Readable {
		list.waitingDays = nil
	}
	for day, read := range a.Days {
		for _, others := range read.Others {
			if monthOfDay(day) == month {
				list.Others.Merge(*others)
			}
		}
	}
	return list
}

type payoutKey struct {
	day     string
	gateway payment.GatewayName
}

// withOthers adds other systems' rows to a month's payouts, and sorts the payouts. The gateway makes one
// deposit for the whole merchant account, so the bank's figure includes those rows.
func (index *Index) withOthers(month Month, payouts map[payoutKey]*Payout) (sorted []Payout) {
	for name, account := range index.Accounts {
		for _, read := range account.Days {
			for day, others := range read.Others {
				if day != "" && monthOfDay(day) == month {
					getOrAdd(payouts, payoutKey{day, name}).Others.Merge(*others)
				}
			}
		}
	}
	for key, payout := range payouts {
		payout.Day, payout.Gateway = key.day, key.gateway
		sorted = append(sorted, *payout)
	}
	slices.SortFunc(sorted, func(x, y Payout) int { return cmp.Or(cmp.Compare(x.Day, y.Day), cmp.Compare(x.Gateway, y.Gateway)) })
	return sorted
}
