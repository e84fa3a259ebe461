package cashreceipt

import (
	"regexp"
	"strings"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/payments/payment"
)

// unidentifiedNumber is the number that the tax office has set aside for a buyer who gave none (자진발급).
const unidentifiedNumber = "0100001234"

var mobilePattern = regexp.MustCompile(`^(010\d{8}|01[16789]\d{7,8})$`)

// readNumber returns the digits of a number as people type it, and the masked form in which it is shown. No error
// repeats the number.
func readNumber(kind payment.CashReceiptType, typedNumber string) (digits, masked string, err error) {
	digits, blank := typed.Digits(typedNumber), typed.Plain(typedNumber) == ""
	phone, _ := typed.Phone(typedNumber)
	switch {
	case kind == payment.CashReceiptUnidentified && (blank || digits == unidentifiedNumber):
		return unidentifiedNumber, "010-000-1234", nil
	case kind == payment.CashReceiptUnidentified:
		return "", "", apperr.Invalidf("number must be left out for the type unidentified; for a buyer's own number, use personal or business")
	case kind != payment.CashReceiptPersonal && kind != payment.CashReceiptBusiness:
		return "", "", apperr.Invalidf("type must be personal (소득공제), business (지출증빙) or unidentified (자진발급)")
	case blank:
		return "", "", apperr.Invalidf("number is required; for a buyer who gave none, use the type unidentified")
	case digits == unidentifiedNumber:
		return "", "", apperr.Invalidf("number is the tax office's number for a buyer who gave none; use the type unidentified")
	case kind == payment.CashReceiptPersonal && mobilePattern.MatchString(phone):
		return phone, phone[:3] + "-" + strings.Repeat("*", len(phone)-7) + "-" + phone[len(phone)-4:], nil
	case kind == payment.CashReceiptBusiness && isBusinessNumber(digits):
		return digits, digits[:3] + "-**-***" + digits[8:], nil
	default:
		return "", "", apperr.Invalidf("number %s", whyNot(kind, digits, phone))
	}
}

// whyNot names the likely mistake in a number that does not fit the type of receipt.
func whyNot(kind payment.CashReceiptType, digits, phone string) string {
	switch business := kind == payment.CashReceiptBusiness; {
	case business && strings.HasPrefix(digits, "0") && mobilePattern.MatchString(phone):
		return "is a phone number; use the type personal, or give the business number"
	case business && len(digits) == businessDigits:
		return "is not a valid business number: its check digit is wrong, so a digit is probably mistyped"
	case business:
		return "must be a business number of ten digits, such as 000-00-00000"
	case isBusinessNumber(digits):
		return "is a business number; use the type business, or give a mobile number"
	case len(digits) >= residentDigits:
		return "must be a mobile number; a resident registration number or a card number is not accepted"
	default:
		return "must be a Korean mobile number, such as 010-0000-0000"
	}
}

const businessDigits, residentDigits = 10, 13

// isBusinessNumber verifies the last digit of a business registration number (사업자등록번호), which is a checksum.
func isBusinessNumber(digits string) bool {
	if len(digits) != businessDigits || digits[0] == '0' {
		return false
	}
	sum := int(digits[8]-'0') * 5 / 10
	for i, weight := range []int{1, 3, 7, 1, 3, 7, 1, 3, 5, 1} {
		sum += int(digits[i]-'0') * weight
	}
	return sum%10 == 0
}
