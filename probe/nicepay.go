package probe

import (
	"bytes"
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

var (
	wholeSumNamed   = question{id: "whole_sum_named", claim: "A full refund must not name its amount"}
	failedReceiptID = question{id: "failed_receipt_id", claim: "A refused issue leaves its order id free"}
)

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
			{to: repeatedReceipt, matches: hasCode("U112"), meaning: coped, quirk: fakenicepay.OtherCodes},
			{to: ownReceiptShown, matches: always, meaning: assumesReceiptFollows, quirk: fakenicepay.HidesReceiptRows},
		},
		advice: map[question]string{
			serverApproval: "Ask NICEPAY for a Server-approval client key.", listAgrees: noList, listShape: noList, prefixIsFree: noList,
			receiptCancels: "NICEPAY's sandbox cancels no receipt at all.", receiptShown: "Check the tax office's answers in NICEPAY's console.",
		},
		cash: cashProfile{questions: []question{failedReceiptID}, steps: []step{p.tryFailedReceiptID}, shapes: []knownShape{
			{receiptShown, lacks(`"status"`), fakenicepay.HidesReceiptStatus, "it has no status"},
			{receiptShown, lacks(`"balanceAmt"`), fakenicepay.HidesReceiptBalance, "it has no balance"},
			{receiptShape, func(r []byte) bool { return !nicePaySigned.Match(r) }, fakenicepay.SignsNoReceipts, "no reply is signed"},
			{ownReceiptFollows, nicePayRewroteIssue, fakenicepay.RewritesReceiptRow, "the issue's row became the cancel's"},
		}},
		passingFaults: []string{"9999", "U508"}, spentAuthentication: spent,
		redaction: redaction{
			harmless: regexp.MustCompile(`^(\w*([aA]mount|Amt|[sS]tatus|At)|ediDate|vbankExpDate|resultCode|currency|payMethod|type|` +
				`bankCode|vbankCode|vbankName|refundBankCode|hasMore|nextSequence|count|sequence|canPartCancel|receiptType|goodsVat|useEscrow)$`),
			identifiers: []string{"tid", "cancelledTid", "originalTid", "originlTid", "receiptTid", "orgTid"}, orderID: "orderId",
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
		return p.paidPayment(ctx, nil, "a full refund that names no amount")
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

func (p nicePayProber) listQuirks(ctx context.Context, full []payment.Movement, pages []byte) []sighting {
	datesOnly := full[0].At.In(clock.KST).Format(time.TimeOnly) == "00:00:00"
	merged := len(full) == 1 && full[0].MayBeCharge
	moved := merged && !datesOnly && full[0].At.After(p.fullyRefunded.approvedAt)
	ownCancelID := regexp.MustCompile(`"orderId"\s*:\s*"` + regexp.QuoteMeta(p.id) + `[^"]*_r\d`)
	yearAgo := p.startedAt.AddDate(-1, 0, 0)
	_, err := p.list(ctx, yearAgo, yearAgo)
	return []sighting{
		{datesOnly, fakenicepay.ListsDatesOnly, "rows have a date and no time"},
		{merged && !moved, fakenicepay.ListsOneRowPerTID, "a charge and its full refund are one row"},
		{moved, fakenicepay.MovesRowToCancel, "a charge and its full refund are one row, dated by the refund"},
		{ownCancelID.Match(pages), fakenicepay.ShowsCancelOrderID, "a cancel's row has the cancel's own orderId"},
		{err == nil && nicePayNothingFound.Match(p.recorder.last().received), fakenicepay.RefusesEmptyList, "a day with no rows is answered U111"},
	}
}

var (
	nicePaySigned   = regexp.MustCompile(`"signature"\s*:\s*"\w`)
	nicePayIssueRow = regexp.MustCompile(`"status"\s*:\s*"issue(d|Requested)"`)
)

func nicePayRewroteIssue(reply []byte) bool {
	return bytes.Contains(reply, []byte(`"receiptTid"`)) && !nicePayIssueRow.Match(reply)
}

// tryFailedReceiptID has an issue refused for a number that is too short, and then sends a right one under the same order id.
func (p nicePayProber) tryFailedReceiptID(ctx context.Context) error {
	r := p.newReceipt()
	if wrong := p.issueReceipt(ctx, r, "1"); !refused(wrong) {
		p.skip(failedReceiptID, "an issue with a wrong number was not refused")
		return nil
	}
	switch right := p.issueReceipt(ctx, r, nobodysNumber); {
	case right.Verdict == payment.Found:
		p.hold(failedReceiptID, "the same order id then got a receipt")
	case right.Cause == payment.CauseDuplicate:
		p.note(failedReceiptID, "the same order id then got "+said(right),
			"If an issue fails and its reply is lost, a person must check in NICEPAY's console.", fakenicepay.FailedReceiptUsesID)
	default:
		p.skip(failedReceiptID, "the same order id then got %s", said(right))
	}
	return nil
}
