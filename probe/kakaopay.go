package probe

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"hanbeon/sandbox/fakekakaopay"
	"hanbeon/shared/gateway/kakaopay"
	"hanbeon/shared/payments/payment"
)

func init() { profiles[kakaopay.Name] = newKakaoPayProfile }

// What the public record of Kakao Pay leaves open.
var (
	balanceGuard  = question{id: "balance_guard", claim: "A cancel that expects another balance is refused"}
	cancelRows    = question{id: "cancel_rows", claim: "A look-up has a row for each cancel"}
	rowAmounts    = question{id: "row_amounts", claim: "A look-up's rows have amounts"}
	approvalShown = question{id: "approval_lag", claim: "A look-up shows an approval at once"}
	cancelShown   = question{id: "cancel_lag", claim: "A look-up shows a cancel at once"}
	tokenChecked  = question{id: "token_checked", claim: "An approval with a wrong pg_token is refused",
		ifBroken: "Anybody who knows an attempt's order id could confirm it for the buyer." + doNotGoLive}
	refusalSpares  = question{id: "refusal_spares", claim: "A payment can still be approved after a wrong request"}
	duringApproval = question{id: "during_approval", claim: "During an approval, a look-up shows neither a failure nor an error"}
	failureIsFinal = question{id: "failure_is_final", claim: "A payment that the buyer has left cannot be paid"}
	sameOrderID    = question{id: "same_order_id", claim: "Two payments with one order id can both be paid"}
	declineIsFinal = question{id: "decline_is_final", claim: "A declined approval cannot be tried again", untried: untilOneFails}
	errorIsFinal   = question{id: "error_is_final", claim: "An approval does not land after its server error", untried: untilOneFails}
	lateOneStands  = question{id: "late_approval_stands", claim: "Kakao Pay does not undo an approval that lands after its 11 seconds", untried: untilOneFails}
	earlyFields    = question{id: "early_fields", claim: "Before the approval, a look-up has the order id and the amount"}
	afterExpiry    = question{id: "after_expiry", claim: "After 15 minutes, a look-up shows an unpaid payment as failed",
		ifBroken: "An attempt whose approval was lost would never get an answer, and would end in a case." + doNotGoLive}
	refusalCodes = question{id: "refusal_codes", claim: "Each kind of wrong request has a code of its own",
		ifBroken: "A buyer's or an operator's mistake would raise the alarm for wrong keys. Save the exchanges and report this."}
	nullFields = question{id: "null_fields", claim: "An approval's unused fields are null"}
	timeZone   = question{id: "time_zone", claim: "Times are in KST",
		ifBroken: "Payments would be booked at the wrong time, and some in the wrong month." + doNotGoLive}

	cancelDeadline = question{id: "cancel_deadline", claim: "An old payment can still be cancelled",
		untried: "the probe has no old payment, so ask Kakao Pay for the deadline"}
	dailyQuota = question{id: "quota", claim: "The daily quota is enough for the shop",
		untried: "the probe does not use the quota up, so ask Kakao Pay for its size"}
	callerAddress = question{id: "caller_address", claim: "Calls are accepted from any IP address",
		untried: "the probe calls from one address with a test key; `hanbeon doctor` calls from the stack"}
)

const untilOneFails = "this cannot be forced; the probe asks it only if the approval that it watches fails in this way"

// kakaoPayProber asks the questions that are Kakao Pay's own.
type kakaoPayProber struct {
	*prober
	// unopened is a payment that was begun at unopenedAt, and whose window nobody opens.
	unopened   *testPayment
	unopenedAt time.Time
	// refusals are the answers to requests that were wrong on purpose.
	refusals []kakaoPayRefusal
}

type kakaoPayRefusal struct {
	request string
	payment.Answer
}

func newKakaoPayProfile(common *prober) profile {
	p := &kakaoPayProber{prober: common}
	hasNoCancelRow := func(a payment.Answer) bool { return len(a.Payment.Cancels) == 0 }
	return profile{
		questions: []question{
			balanceGuard, cancelRows, rowAmounts, approvalShown, cancelShown, tokenChecked, refusalSpares, duringApproval, failureIsFinal, sameOrderID,
			declineIsFinal, errorIsFinal, lateOneStands, earlyFields, afterExpiry, refusalCodes, nullFields, timeZone, cancelDeadline, dailyQuota, callerAddress,
		},
		answers: []knownAnswer{
			// hanbeon knows no code of a failed approval here, and always looks the payment up.
			{to: refusalsAreFree, matches: always, result: Held},
			{to: echoedTag, matches: hasNoCancelRow, meaning: coped + byAmount, quirk: fakekakaopay.HidesCancelRows},
			{to: echoedTag, matches: always, meaning: coped + byAmount, quirk: fakekakaopay.RowsLackPayload},
		},
		absentKey:     "T0000000000000000001",
		passingFaults: []string{"-429", "-780/USER_LOCKED", "-780/BANK_FIRM_UNKNOWN"},
		window: windowProfile{
			host: "localhost", port: 8765,
			setup: "First register the page's scheme, host and port as a site domain of your application in Kakao Pay's developer center. " +
				"You need a phone with Kakao Pay. The last question waits for a payment to expire, which takes 15 minutes.",
		},
		redaction: redaction{
			harmless: regexp.MustCompile(`^(\w*amount|total|tax_free|vat|point|discount|green_deposit|quantity|status|\w+_at|` +
				`error_code|method_result_code|payment_(method|action)_type)$`),
			identifiers: []string{"tid", "aid"},
		},
		afterApproval: p.readApproval, afterRefusal: p.tryWrongToken, repeatRefund: p.tryCancels,
		steps: []step{p.tryUnopened, p.tryWatchedApproval, p.tryLeaving, p.trySameOrderID, p.tryCodes, p.tryExpiry},
	}
}

// kakaoPayReply has the fields of a reply that the adapter does not pass on as they came.
type kakaoPayReply struct {
	Status     string `json:"status"`
	ApprovedAt string `json:"approved_at"`
	OrderID    any    `json:"partner_order_id"`
	Amount     any    `json:"amount"`
	// SID is empty if the field is absent, and "null" if it is null.
	SID  json.RawMessage `json:"sid"`
	Rows []struct {
		Type   string `json:"payment_action_type"`
		Amount any    `json:"amount"`
	} `json:"payment_action_details"`
}

func (p *kakaoPayProber) lastReply() (reply kakaoPayReply) {
	_ = json.Unmarshal(p.recorder.last().received, &reply) // a field that cannot be read counts as absent
	return reply
}

// saidWithStatus is like [said] for the latest call, with Kakao Pay's own word for the payment's status.
func (p *kakaoPayProber) saidWithStatus(answer payment.Answer) string {
	if status := p.lastReply().Status; answer.Verdict == payment.Found && status != "" {
		return "the status " + status
	}
	return said(answer)
}

// keepRefusal keeps the answer to a request that was wrong on purpose, if that answer is an error.
func (p *kakaoPayProber) keepRefusal(request string, answer payment.Answer) {
	if answer.IsError() {
		p.refusals = append(p.refusals, kakaoPayRefusal{request, answer})
	}
}

// recordCodes says which codes the wrong requests got. Kakao Pay's own list of codes could not be read.
func (p *kakaoPayProber) recordCodes() {
	var each []string
	general, blamesSetup := false, false
	for _, r := range p.refusals {
		code, _, _ := strings.Cut(r.Reason.Code, "/")
		each = append(each, fmt.Sprintf("%s got %s", r.request, r.Reason.Code))
		general = general || slices.Contains([]string{"-400", "-780", "-781", "-785"}, code)
		blamesSetup = blamesSetup || r.Cause == payment.CauseSetup
	}
	switch observed := strings.Join(each, "; "); {
	case len(each) == 0:
	case blamesSetup:
		p.fail(refusalCodes, "%s", observed)
	case general:
		p.note(refusalCodes, observed, coped+" It takes -400 as a refusal, and looks the payment up after the other codes.", fakekakaopay.OtherCodes)
	default:
		p.hold(refusalCodes, "%s", observed)
	}
}
