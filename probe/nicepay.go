package probe

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"hanbeon/sandbox/fakenicepay"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway/nicepay"
	"hanbeon/shared/payments/payment"
)

func init() { profiles[nicepay.Name] = newNicePayProfile }

var wholeSumNamed = question{id: "whole_sum_named", claim: "A full refund must not name its amount"}

// nicePayProber asks the questions that are NICEPAY's own.
type nicePayProber struct{ *prober }

func newNicePayProfile(common *prober) profile {
	p := nicePayProber{common}
	spent := []string{"A245", "A210", "U121"}
	showsOurReason := func(a payment.Answer) bool { return strings.HasPrefix(a.Payment.Cancels[0].Reason, refundReason) }
	const noList = "NICEPAY has a list only in live mode."
	return profile{
		questions: []question{wholeSumNamed},
		answers: []knownAnswer{
			{to: unapprovedLookUp, matches: hasState(payment.StatePending), meaning: coped, quirk: fakenicepay.ShowsUnapprovedAsReady},
			{
				to: unapprovedLookUp, matches: hasState(payment.StateFailed), quirk: fakenicepay.ShowsUnapprovedAsFailed,
				meaning: coped + " Such an attempt fails at once, and is watched for a late approval.",
			},
			{to: repeatedApproval, matches: hasCode("2201"), meaning: coped, quirk: fakenicepay.OtherCodes},
			{to: earlyCancel, matches: hasCode(spent...), meaning: coped, quirk: fakenicepay.NetCancelBlocksApproval},
			{
				to: partialRefund, matches: hasCode("U128"), quirk: fakenicepay.RefusesPartials,
				meaning: "NICEPAY's sandbox makes no partial refunds. Try one on a small live payment.",
			},
			{
				to: partialRefund, matches: hasCode("2033"), quirk: fakenicepay.RefusesSameDayPartials,
				meaning: "A partial refund on the day of the payment is refused; make it from the next day.",
			},
			{to: echoedTag, matches: showsOurReason, meaning: "The reason is cut off before the tag. " + coped + byAmount, quirk: fakenicepay.CutsReason},
			{to: echoedTag, matches: always, meaning: coped + byAmount, quirk: fakenicepay.HidesReason},
		},
		advice:        map[question]string{serverApproval: "Ask NICEPAY for a Server-approval client key.", listAgrees: noList, listShape: noList, prefixIsFree: noList},
		passingFaults: []string{"9999", "U508"}, spentAuthentication: spent,
		redaction: redaction{
			harmless: regexp.MustCompile(`^(\w*([aA]mount|Amt|[sS]tatus|At)|ediDate|vbankExpDate|resultCode|currency|payMethod|type|` +
				`bankCode|vbankCode|vbankName|refundBankCode|hasMore|nextSequence|count|sequence|canPartCancel)$`),
			identifiers: []string{"tid", "cancelledTid", "originalTid", "originlTid"}, orderID: "orderId",
		},
		beforeFullRefund: p.tryWholeSumNamed, listQuirks: p.listQuirks,
	}
}

// tryWholeSumNamed returns the payment on which to try the full form.
func (p nicePayProber) tryWholeSumNamed(ctx context.Context, t *testPayment) (*testPayment, error) {
	ref := t.newRef()
	named := p.refund(ctx, t, &payment.Refund{Ref: ref, Amount: price})
	if named.Verdict == payment.Found {
		p.note(wholeSumNamed, "a cancel that named the whole sum was paid", "hanbeon leaves the amount out all the same.")
		return p.charged(ctx, nil, "a full refund that names no amount")
	}
	if !named.IsError() {
		return nil, fmt.Errorf("a refund got %s", said(named))
	}
	// The refusal has used the id up, unless a full cancel does not check it.
	observed := "naming it got " + said(named)
	if p.refund(ctx, t, &payment.Refund{Ref: ref, Amount: price, Full: true}).Verdict == payment.Found {
		p.note(wholeSumNamed, observed+", and a full cancel could then use the same id", coped, fakenicepay.FullCancelIgnoresID)
	} else {
		p.hold(wholeSumNamed, "%s", observed)
	}
	return t, nil
}

var nicePayNothingFound = regexp.MustCompile(`"resultCode"\s*:\s*"U111"`)

func (p nicePayProber) listQuirks(ctx context.Context, full []payment.Movement, pages []byte) []listQuirk {
	datesOnly := full[0].At.In(clock.KST).Format(time.TimeOnly) == "00:00:00"
	merged := len(full) == 1 && full[0].MayBeCharge
	moved := merged && !datesOnly && full[0].At.After(p.fullyRefunded.approvedAt)
	ownCancelID := regexp.MustCompile(`"orderId"\s*:\s*"` + regexp.QuoteMeta(p.id) + `[^"]*_r\d`)
	yearAgo := p.startedAt.AddDate(-1, 0, 0)
	_, err := p.list(ctx, yearAgo, yearAgo)
	return []listQuirk{
		{datesOnly, fakenicepay.ListsDatesOnly, "rows have a date and no time"},
		{merged && !moved, fakenicepay.ListsOneRowPerTID, "a charge and its full refund are one row"},
		{moved, fakenicepay.MovesRowToCancel, "a charge and its full refund are one row, dated by the refund"},
		{ownCancelID.Match(pages), fakenicepay.ShowsCancelOrderID, "a cancel's row has the cancel's own orderId"},
		{err == nil && nicePayNothingFound.Match(p.recorder.last().received), fakenicepay.RefusesEmptyList, "a day with no rows is answered U111"},
	}
}
