package typed

import (
	"time"

	"hanbeon/shared/base/money"
)

// CardText is what a card company's text message (카드 승인 문자) says about a payment.
type CardText struct {
	Amount money.Won
	// Day is zero if the message has no date, and At if it has no time of day. At is exact to the minute.
	Day Period
	At  time.Time
	// Approval is the approval number. Most messages have none.
	Approval string
	// Canceled is true for the message about a cancel. The amount and the time are then the cancel's.
	Canceled bool
}

// Each company has its own layout, and some browsers join the lines of a paste with no space. So each fact is
// matched by its own shape.
var (
	cardWordPattern = pattern(`(?i)web ?발신|승인|취소|일시불|할부|개월|카드|체크|사용|출금`)
	canceledPattern = pattern(`취소`)
	// Group 1 is the year, groups 2 and 3 the month and day, and group 4 the time of day.
	cardTimePattern = pattern(`(?:(20\d\d)[-./년] ?)?(1[0-2]|0?[1-9])[-./월] ?(\d{1,2})일?[ ,]*(?:\(.\) ?)?((?:오전|오후)? ?\d{1,2}:\d\d)(?::\d\d)?`)
	cardDayPattern  = pattern(`(?:(20\d\d)[/년] ?)?(1[0-2]|0?[1-9])[/월] ?(\d{1,2})()`)
	// otherSumPattern matches the sums that are not the payment's, such as the month's total or the balance.
	otherSumPattern   = pattern(`(?:누적|누계|잔액|잔여|잔고|한도|가용|적립|할인|캐시백)(?: ?(?:이용|사용|금액|한도|액))*[ :(-]*[\d,]+원?`)
	cardAmountPattern = pattern(`(\d{1,3}(?:,\d{3})+|\d+) ?원`)
	// withdrawalPattern matches the amount in a bank's message about a debit card, which may have no 원.
	withdrawalPattern   = pattern(`출금(?:취소)? ?(\d{1,3}(?:,\d{3})+)`)
	cardApprovalPattern = pattern(`승인 ?번호[ :(]*(\d{4,12})`)
)

// ReadCardText parses a whole pasted message. It reports false for a text that is not one.
func ReadCardText(text string, now time.Time) (read CardText, ok bool) {
	text = Plain(text)
	if !cardWordPattern().MatchString(text) {
		return read, false
	}
	read.Canceled = canceledPattern().MatchString(text)
	if m := cardApprovalPattern().FindStringSubmatch(text); m != nil {
		read.Approval, text = m[1], cardApprovalPattern().ReplaceAllString(text, " ")
	}
	dated := cardTimePattern()
	if !dated.MatchString(text) {
		dated = cardDayPattern()
	}
	if m := dated.FindStringSubmatch(text); m != nil {
		read.Day, read.At = cardTime(m[1], m[2]+"-"+m[3], m[4], now)
		text = dated.ReplaceAllString(text, " ")
	}
	m := cardAmountPattern().FindStringSubmatch(otherSumPattern().ReplaceAllString(text, " "))
	if m == nil {
		m = withdrawalPattern().FindStringSubmatch(text)
	}
	if m == nil {
		return CardText{}, false
	}
	read.Amount, ok = parseGroupedWon(m[1])
	return read, ok
}

func cardTime(year, monthAndDay, timeOfDay string, now time.Time) (day Period, at time.Time) {
	if year != "" {
		monthAndDay = year + "-" + monthAndDay
	}
	day, ok := Time(monthAndDay, now)
	if !ok {
		return Period{}, at
	}
	if instant, ok := Time(day.Start.Format(time.DateOnly)+" "+timeOfDay, now); ok && timeOfDay != "" {
		at = instant.Start
	}
	return day, at
}
