package probe

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"

	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/gateway/toss"
	"hanbeon/shared/payments/payment"
)

func init() { profiles[toss.Name] = newTossProfile }

var (
	stickyErrors = question{id: "sticky_errors", claim: "An error is replayed under its idempotency key"}
	apiVersion   = question{id: "api_version", claim: "The key's API version is 2022-11-16 or later"}
)

// tossTestHeader makes Toss answer a test key with the error that it names.
const tossTestHeader = "TossPayments-Test-Code"

// tossProber asks the questions that are Toss's own.
type tossProber struct {
	*prober
	// balanceIgnored is set if Toss pays a refund whatever balance it expects.
	balanceIgnored bool
}

func newTossProfile(common *prober) profile {
	p := &tossProber{prober: common}
	return profile{
		questions: []question{stickyErrors, apiVersion},
		answers: []knownAnswer{
			{to: unapprovedLookUp, matches: hasVerdict(payment.NotFound), meaning: coped, quirk: faketoss.HidesUnapproved},
			{to: repeatedApproval, matches: hasVerdict(payment.Found), meaning: coped, quirk: faketoss.RepeatsApproval},
			{to: earlyCancel, matches: hasCode("NOT_CANCELABLE_PAYMENT"), meaning: coped, quirk: faketoss.ForbidsEarlyCancel},
			{to: echoedTag, matches: always, result: Broken},
			{to: repeatedIssue, matches: always, meaning: mustRegisterAgain, quirk: faketoss.ForgetsIssues},
			{to: repeatedCharge, matches: always, meaning: coped, quirk: faketoss.ForgetsCharges},
			{to: repeatedReceipt, matches: hasCode("DUPLICATED_CASH_RECEIPT"), meaning: coped, quirk: faketoss.ForgetsReceiptIssues},
			{to: receiptShown, matches: always, meaning: coped, quirk: faketoss.ReceiptListLags},
			{to: ownReceiptShown, matches: always, meaning: assumesReceiptFollows, quirk: faketoss.HidesReceiptHistory},
			{to: deliveryCorrected, matches: always, meaning: "Correct a wrong tracking number in Toss's console.", quirk: faketoss.RefusesDeliveryCorrection},
		},
		advice: map[question]string{receiptShown: "Toss refuses the list to a test key with no registered business; use your own MID's test key."},
		cash: cashProfile{shapes: []knownShape{
			{receiptShape, tossNegativeAmount.Match, faketoss.NegatesReceiptCancels, "a cancel has a negative amount"},
			{receiptShape, func(r []byte) bool { return bytes.Contains(r, []byte(`"CANCEL"`)) && lacks(`"c_`)(r) }, faketoss.KeepsReceiptKey, "a cancel has the receipt's own key"},
			{escrowShape, lacks(`"entityBody"`), faketoss.BareEscrowReplies, "a reply has no envelope"},
			{escrowShape, func(r []byte) bool { return !tossNestedError.Match(r) }, faketoss.FlatEscrowErrors, "an error is not nested"},
		}},
		passingFaults:       []string{"PROVIDER_ERROR", "CARD_PROCESSING_ERROR"},
		spentAuthentication: []string{"ALREADY_PROCESSED_PAYMENT", "ALREADY_CANCELED_PAYMENT", "NOT_FOUND_PAYMENT_SESSION"},
		window: windowProfile{
			options: map[string]any{"toss": map[string]string{"customerName": "hanbeon"}}, cardHint: "The code that the window asks for is 000000.",
		},
		redaction: redaction{
			harmless: regexp.MustCompile(`^(\w*([aA]mount|[sS]tatus|At)|(due|start|end)Date|code|version|currency|method|type|bank|bankCode|expired|` +
				`isPartialCancelable|(transaction|entity|target|cancel)Type|deliveryMethod|carrierCode|useEscrow|hasNext)$`),
			identifiers: []string{"paymentKey", "transactionKey", "lastTransactionKey", "receiptKey", "escrowKey", "id", "targetId", "deliveryIds"}, orderID: "orderId", headers: []string{tossTestHeader},
		},
		afterApproval: p.readVersion, repeatRefund: p.tryExpectedBalance, listQuirks: p.listQuirks, steps: []step{p.tryStickyErrors},
	}
}

var (
	tossVersion        = regexp.MustCompile(`"version"\s*:\s*"([\d.-]+)"`)
	tossNegativeAmount = regexp.MustCompile(`"amount"\s*:\s*"?-`)
	tossNestedError    = regexp.MustCompile(`"error"\s*:\s*\{`)
	tossKeylessRow     = regexp.MustCompile(`"transactionKey"\s*:\s*null`)
	tossTransactionKey = regexp.MustCompile(`"transactionKey"\s*:\s*"([^"]+)"`)
)

func (p *tossProber) readVersion() {
	version := tossVersion.FindSubmatch(p.recorder.last().received)
	if version == nil {
		return
	}
	// The numbered versions, 1.0 to 1.4, sort before the dated ones.
	if observed := "it is " + string(version[1]); string(version[1]) >= "2022-11-16" {
		p.hold(apiVersion, "%s", observed)
	} else {
		p.note(apiVersion, observed, coped+" A live key has a version of its own; 2022-11-16 is the best known.", faketoss.OldAPIVersion)
	}
}

// tryExpectedBalance tries each of Toss's two guards against a repeated refund alone: its id and the expected balance.
func (p *tossProber) tryExpectedBalance(ctx context.Context, t *testPayment, paid payment.Refund) error {
	idIgnored, err := p.ignoresRefundID(ctx, t, paid)
	if err == nil {
		p.balanceIgnored, err = p.paysAgain(ctx, t, payment.Refund{Ref: t.newRef(), Amount: part, BalanceBefore: paid.BalanceBefore})
	}
	switch {
	case err != nil:
		return err
	case idIgnored == p.balanceIgnored:
		p.recordRepeatedRefund(idIgnored)
	case idIgnored:
		p.note(refundedOnce, "the Idempotency-Key was ignored, but refundableAmount stops a repeat",
			"Refunds rest on a field that Toss has deprecated. Save the exchanges and report this.", faketoss.IgnoresIdempotencyKey)
	default:
		p.note(refundedOnce, "the Idempotency-Key stops a repeat, but refundableAmount was ignored",
			"Refunds rest on the Idempotency-Key alone.", faketoss.IgnoresExpectedBalance)
	}
	return nil
}

// tryStickyErrors forces errors with Toss's test header, on a payment that does not exist.
func (p *tossProber) tryStickyErrors(ctx context.Context) error {
	absent := &testPayment{orderID: p.id + "-absent", key: p.profile.absentKey}
	var forgotten []fakepg.Quirk
	var observed []string
	for _, forced := range []struct {
		code  string
		quirk fakepg.Quirk
	}{{"FAILED_INTERNAL_SYSTEM_PROCESSING", fakepg.ForgetsServerErrors}, {"FORBIDDEN_CONSECUTIVE_REQUEST", fakepg.ForgetsThrottling}} {
		refund := payment.Refund{Ref: absent.newRef(), Amount: part, Reason: refundReason}
		p.recorder.setNextHeader(tossTestHeader, forced.code)
		send := func(ctx context.Context) payment.Answer { return p.gateway.Refund(ctx, absent.query(), refund) }
		first, second := p.call(ctx, send), p.call(ctx, send)
		if first.Reason.Code != forced.code || second.Reason.Code != forced.code && !second.IsError() {
			p.skip(stickyErrors, "forcing %s got %s, and its repeat %s", forced.code, said(first), said(second))
			return nil
		}
		if second.Reason.Code != forced.code {
			forgotten, observed = append(forgotten, forced.quirk), append(observed, forced.code)
		}
	}
	if len(forgotten) == 0 {
		p.hold(stickyErrors, "a forced server error and a forced \"later\" were both replayed")
		return nil
	}
	p.note(stickyErrors, "a forced "+strings.Join(observed, " or ")+" was not replayed", coped, forgotten...)
	if p.balanceIgnored && slices.Contains(forgotten, fakepg.ForgetsServerErrors) {
		p.fail(refundedOnce, "refundableAmount is ignored, and an Idempotency-Key is forgotten after a server error")
	}
	return nil
}

func (p *tossProber) listQuirks(ctx context.Context, _ []payment.Movement, pages []byte) []sighting {
	return []sighting{
		{tossNegativeAmount.Match(pages), faketoss.NegatesCancels, "cancels have negative amounts"},
		{tossKeylessRow.Match(pages), faketoss.ListsKeylessRows, "some rows have no transactionKey"},
		{p.refusesLastCursor(ctx, pages), faketoss.RefusesLastCursor, "the last transactionKey is refused as a cursor"},
	}
}

// refusesLastCursor asks Toss for the page after the last transactionKey in pages. The adapter sends a cursor
// only after a full page, which a test account seldom has.
func (p *tossProber) refusesLastCursor(ctx context.Context, pages []byte) bool {
	keys := tossTransactionKey.FindAllSubmatch(pages, -1)
	if len(keys) == 0 {
		return false
	}
	p.recorder.addNextParameter("startingAfter", string(keys[len(keys)-1][1]))
	_, err := p.listLastHour(ctx)
	return err != nil && bytes.Contains(p.recorder.last().received, []byte(`"INVALID_TRANSACTION_KEY"`))
}
