package typed

import "cmp"

var (
	// mobileAmongWordsPattern matches a Korean mobile number that is not a part of an id or of a longer number. A
	// space counts as a boundary only if no digit is beyond it.
	mobileAmongWordsPattern = pattern(`(?:^|[^\w +-] ?|[A-Za-z] )((?:\+82[ -]?0?|0)1\d[ .-]?\d{3,4}[ .-]?\d{4})(?:$| ?[^\w -]| [A-Za-z])`)
	// emailAmongWordsPattern matches an address that has a Korean word, a label or a bracket beside it.
	emailAmongWordsPattern = pattern(`(?:^|[가-힣] |[/:,(<] ?)([\w.%+'-]+@[\w-]+(?:\.[\w-]+)+)(?:$| [가-힣]| ?[/,()>])`)
)

// MobileAmongWords returns the mobile number in a text such as "홍길동 010-1234-5678", or "".
func MobileAmongWords(text string) string {
	if Digits(text) != "" {
		return ""
	}
	return firstGroup(mobileAmongWordsPattern().FindStringSubmatch(Plain(text)))
}

// EmailAmongWords returns the address in a text such as "홍길동 gildong@example.com", or else the whole text.
func EmailAmongWords(text string) string {
	return cmp.Or(firstGroup(emailAmongWordsPattern().FindStringSubmatch(Plain(text))), text)
}

func firstGroup(match []string) string {
	if match == nil {
		return ""
	}
	return match[1]
}
