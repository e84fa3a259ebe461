package books

import (
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"strings"

	"hanbeon/shared/base/money"
)

// This file lists the values that count as a change to a statement. A month that has ended gets a new revision
// when its digest, which is a hash of these values, differs from the digest stored with its latest statement.
//
// Digests are stored, and shops have filed their taxes with the revisions. So the values, their order and
// their punctuation are a storage format: a change to any of them would revise every past month.
//
// A field that is not named here is not hashed. To make a new field count, pass it to [hash] as an
// [addedColumn]. It then changes only the months in which it has a value.

// digest hashes what a statement shows of an entry, together with the entry's settlement row. The order
// number and the supply value are derived from these values. [Overview.digest] covers Overdue.
//
// Wallet and Membership are left out. They never change once the entry exists, and they are no figures, so learning
// them after an upgrade must not revise a filed month. Loss never changes without the class.
func (l *Line) digest() uint64 {
	// The last two values are constants of the format, and mean nothing.
	entry := group(
		l.EntryID, string(l.Kind), string(l.Class), l.At.UTC().Format("2006-01-02 15:04:05.999999999 -0700 MST"),
		strconv.FormatBool(l.ByHand), l.Amount.Digits(), l.VAT.Digits(), l.TaxFree.Digits(),
		l.Reference, l.OrderName, l.CustomerID, l.RefundID,
		string(l.Gateway), l.PGOrderID, l.PaymentKey,
		string(l.Method), l.MethodWord, string(l.Evidence), l.Issuer, l.ApprovalNumber,
		"<nil>", "false",
	)
	var split []string
	for _, s := range l.Split {
		split = append(split, group(string(s.Evidence), s.Amount.Digits(), s.VAT.Digits(), s.TaxFree.Digits(), s.TaxExempt.Digits()))
	}
	return hash([]string{entry, decimal(l.Row.digest())},
		flagColumn("unconfirmed", l.Unconfirmed), wonColumn("taxExempt", l.TaxExempt), addedColumn{"split", strings.Join(split, " ")},
		wonColumn("card", l.Parts.Card), wonColumn("walletMoney", l.Parts.Money), wonColumn("points", l.Parts.Points),
		flagColumn("receiptUndecided", l.ReceiptUndecided), flagColumn("inEscrow", l.InEscrow()), flagColumn("escrowCanceled", l.EscrowCanceled && l.Row == nil),
	)
}

// digest hashes which movement a settlement row is for, its figures and its payout date. It leaves out how
// the row was fetched (ListedOn and Merchant), so reading the same row again with other keys is no change.
// The digest of no row is 0.
func (r *Row) digest() uint64 {
	if r == nil {
		return 0
	}
	var figures Settled
	figures.Add(r.Amount, r)
	return hash([]string{
		r.PaymentKey, r.ID, strconv.FormatInt(r.At.Unix(), 10), r.PaidOutOn, strconv.FormatBool(r.NotWon), figures.hashText(),
	})
}

// digestWith hashes a part's entries and rows together with the days on which its entries are overdue.
func (p *part) digestWith(overdueDays []string) uint64 {
	return hash([]string{decimal(p.Digest), sequence(overdueDays)})
}

// digest hashes a month's status, receivable, payouts and lists. parts is the sum of [part.digestWith] over
// the month, which covers its entries and rows. Those and the values here decide Final, so Final is not hashed.
func (o Overview) digest(parts uint64) string {
	var payouts, lists []string
	waiting := addedColumn{name: "waitingDays"}
	for _, p := range o.Payouts {
		payouts = append(payouts, group(p.Day, string(p.Gateway), p.Matched.hashText(), p.NoEntry.hashText(), p.Others.hashText()))
	}
	for _, name := range slices.Sorted(maps.Keys(o.Lists)) {
		list := o.Lists[name]
		lists = append(lists, string(name)+":"+group(strconv.FormatBool(list.Readable), list.Error, list.Others.hashText()))
		if len(list.waitingDays) > 0 {
			waiting.value += string(name) + ":" + sequence(list.waitingDays)
		}
	}
	lookUps, unknown := flagColumn("awaitsLookUps", o.AwaitsLookUps), addedColumn{"unknownOutcomes", strings.Join(o.UnknownOutcomes, " ")}
	// The empty string is a constant of the format, and means nothing.
	month := group(
		string(o.Month), strconv.FormatBool(o.Livemode), strconv.FormatBool(o.Ended), strconv.FormatBool(o.complete),
		o.Opening.Digits(), o.Closing.Digits(), o.PaidOut.hashText(), strconv.FormatBool(o.Overstated),
		sequence(payouts), "map"+sequence(lists), sequence(o.Unreadable), "", sequence(o.daybooks),
	)
	return strconv.FormatUint(hash([]string{decimal(parts), month}, waiting, lookUps, unknown), 36)
}

func (s Settled) hashText() string {
	return group(strconv.Itoa(s.Rows), s.Amount.Digits(), s.Fee.hashText(), s.FeeVAT.hashText(), s.Payout.hashText())
}

func (s Stated) hashText() string {
	return group(s.Sum.Digits(), strconv.Itoa(s.Known), strconv.Itoa(s.Unknown))
}

// addedColumn is a value that statements did not always have. Its name must never change. Its value must be
// "" wherever the column is empty or does not apply, so pass "" instead of "0" or "false".
type addedColumn struct{ name, value string }

func flagColumn(name string, set bool) addedColumn {
	if !set {
		return addedColumn{name: name}
	}
	return addedColumn{name, "true"}
}

func wonColumn(name string, amount money.Won) addedColumn {
	if amount == 0 {
		return addedColumn{name: name}
	}
	return addedColumn{name, amount.Digits()}
}

// hash is the 64-bit FNV-1a hash of the values, followed by each added column that is not empty.
func hash(values []string, added ...addedColumn) uint64 {
	text := append(appendJoined(make([]byte, 0, usualTextSize), values), '\n')
	for _, column := range added {
		if column.value != "" {
			text = append(text, column.name+"="+strconv.Quote(column.value)+"\n"...)
		}
	}
	h := fnv.New64a()
	_, _ = h.Write(text) // writing to a hash never fails
	return h.Sum64()
}

// usualTextSize is room for the text of most entries. A buffer of a constant size stays on the stack, and every update
// hashes each entry of the daybooks that it touches.
const usualTextSize = 512

func appendJoined(text []byte, values []string) []byte {
	for i, value := range values {
		if i > 0 {
			text = append(text, ' ')
		}
		text = append(text, value...)
	}
	return text
}

func group(values ...string) string {
	text := append(make([]byte, 0, usualTextSize), '{')
	return string(append(appendJoined(text, values), '}'))
}

func sequence(values []string) string { return "[" + strings.Join(values, " ") + "]" }
func decimal(digest uint64) string    { return strconv.FormatUint(digest, 10) }
