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

// NumberFault is the likely mistake in a typed number. A page uses it to explain the mistake in its own words.
type NumberFault string

// The mistakes.
const (
	NumberMissing NumberFault = "missing"
	// NumberReserved is the tax office's number for a buyer who gave none.
	NumberReserved NumberFault = "reserved"
	// NumberIsPhone and NumberIsBusiness are valid numbers for the other type of receipt.
	NumberIsPhone    NumberFault = "is_phone"
	NumberIsBusiness NumberFault = "is_business"
	// NumberTooLong may be a resident registration number or a card number.
	NumberTooLong       NumberFault = "too_long"
	NumberBadCheckDigit NumberFault = "bad_check_digit"
	NumberNotBusiness   NumberFault = "not_business"
	NumberNotMobile     NumberFault = "not_mobile"
)

var faultDetails = map[NumberFault]string{
	NumberMissing:       "is required; for a buyer who gave none, use the type unidentified",
	NumberReserved:      "is the tax office's number for a buyer who gave none; use the type unidentified",
	NumberIsPhone:       "is a phone number; use the type personal, or give the business number",
	NumberIsBusiness:    "is a business number; use the type business, or give a mobile number",
	NumberTooLong:       "must be a mobile number; a resident registration number or a card number is not accepted",
	NumberBadCheckDigit: "is not a valid business number: its check digit is wrong, so a digit is probably mistyped",
	NumberNotBusiness:   "must be a business number of ten digits, such as 000-00-00000",
	NumberNotMobile:     "must be a Korean mobile number, such as 010-0000-0000",
}

// NumberError is the validation error of a typed number.
type NumberError struct{ Fault NumberFault }

func (e NumberError) Error() string { return e.Unwrap().Error() }

// Unwrap returns the error that the API shows.
func (e NumberError) Unwrap() error { return apperr.Invalidf("number %s", faultDetails[e.Fault]) }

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
		return "", "", NumberError{NumberMissing}
	case digits == unidentifiedNumber:
		return "", "", NumberError{NumberReserved}
	case kind == payment.CashReceiptPersonal && mobilePattern.MatchString(phone):
		return phone, phone[:3] + "-" + strings.Repeat("*", len(phone)-7) + "-" + phone[len(phone)-4:], nil
	case kind == payment.CashReceiptBusiness && isBusinessNumber(digits):
		return digits, digits[:3] + "-**-***" + digits[8:], nil
	default:
		return "", "", NumberError{whyNot(kind, digits, phone)}
	}
}

// whyNot names the likely mistake in a number that does not fit the type of receipt.
func whyNot(kind payment.CashReceiptType, digits, phone string) NumberFault {
	switch business := kind == payment.CashReceiptBusiness; {
	case business && strings.HasPrefix(digits, "0") && mobilePattern.MatchString(phone):
		return NumberIsPhone
	case business && len(digits) == businessDigits:
		return NumberBadCheckDigit
	case business:
		return NumberNotBusiness
	case isBusinessNumber(digits):
		return NumberIsBusiness
	case len(digits) >= residentDigits:
		return NumberTooLong
	default:
		return NumberNotMobile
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

// checksumOf returns a number's remainder by 97, as an IBAN's check digits do. Any one wrong digit, or two digits
// swapped, changes it. Unlike a hash, it leaves about a hundred numbers that fit the mask.
func checksumOf(digits string) (sum int) {
	for _, digit := range digits {
		sum = (sum*10 + int(digit-'0')) % 97
	}
	return sum
}
