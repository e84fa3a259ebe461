package memberpage

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/text"
	"hanbeon/shared/billing"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/pagekit"
)

// Sentences that several states share.
const (
	reopen        = "상점에서 구독 관리를 다시 열어 주세요."
	goesOn        = "이 화면을 닫아도 처리는 계속됩니다."
	noMoreCharges = "더 이상 결제되지 않습니다."
	notYourCard   = "카드 문제는 아니며, 자동으로 다시 시도합니다."
	maintenance   = "시스템 점검으로 확인이 늦어지고 있습니다."
	outOfWindows  = "이 주소에서는 카드를 더 등록할 수 없습니다."
)

// paragraph puts each sentence that is not empty on its own line.
func paragraph(lines ...string) string {
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

// only returns the words if the condition holds, and otherwise "".
func only(condition bool, words string) string {
	if condition {
		return words
	}
	return ""
}

// date formats a day in Korea. It returns "" for the zero time.
func date(t time.Time) string { return only(!t.IsZero(), t.In(clock.KST).Format("2006년 1월 2일")) }

// dateAndTime formats a deadline to the minute. It returns "" for the zero time.
func dateAndTime(t time.Time) string {
	return only(!t.IsZero(), t.In(clock.KST).Format("2006년 1월 2일 15:04"))
}

// price formats a plan's price, as in "매월 9,900원".
func price(p billing.Plan) string {
	every := map[billing.Interval]string{billing.Weekly: "매주", billing.Monthly: "매월", billing.Yearly: "매년"}
	return every[p.Interval] + " " + pagekit.Won(p.Amount)
}

// nextAmount is the amount of the owed period, or else of the next period.
func nextAmount(v billing.Visit) string { return pagekit.Won(v.ExpectedAmount(v.At)) }

// cardName names a card by its issuer and its masked number. It returns "" for nil.
func cardName(c *billing.Card) string {
	if c == nil {
		return ""
	}
	d := cmp.Or(c.Details, &payment.Details{})
	return cmp.Or(text.OneLine(d.Issuer+" "+d.CardNumber), "등록된 카드") // an imported card may have no details
}

// because returns the gateway's reason for a decline.
func because(failure *apperr.Reason) string {
	message := cmp.Or(failure, &apperr.Reason{}).Message
	if strings.Contains(message, "빌링") || strings.Contains(message, "customerKey") {
		message = "삭제되었거나 사용할 수 없는 카드입니다." // the gateway wrote that message for the shop's developers
	}
	return "사유: " + cmp.Or(message, "카드사에서 승인하지 않았습니다.")
}
