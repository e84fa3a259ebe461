package payment

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"hanbeon/shared/base/clock"
)

// The characters of an order number's parts. A regular expression would be slower, and a statement checks each
// entry's number several times.
const (
	decimalDigits = "0123456789"
	hexDigits     = decimalDigits + "ABCDEF"
	prefixLetters = decimalDigits + "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

// consistsOf reports whether s is not empty, and has only these characters.
func consistsOf(s, characters string) bool { return s != "" && strings.TrimLeft(s, characters) == "" }

// MaxPrefix is the longest prefix of an order number. It leaves room for the suffixes that we append, since a
// gateway's ids are limited to 64 bytes.
const MaxPrefix = 16

// ValidPrefix reports whether order numbers may start with prefix.
func ValidPrefix(prefix string) bool {
	return len(prefix) <= MaxPrefix && consistsOf(prefix, prefixLetters)
}

// NewOrderNo formats an order number. Two numbers can collide, and the store then refuses the second order.
func NewOrderNo(prefix string, now time.Time, random uint16) string {
	return fmt.Sprintf("%s-%s-%04X", prefix, now.In(clock.KST).Format(orderNoTime), random)
}

const orderNoTime = "060102150405"

// TimeInOrderNo returns the second in which a valid order number was made, or zero if its digits are no time.
func TimeInOrderNo(orderNo string) time.Time {
	t, _ := time.ParseInLocation("20"+orderNoTime, "20"+strings.Split(orderNo, "-")[1], clock.KST)
	return t.UTC()
}

// ValidOrderNo reports whether s has the shape of an order number, such as SHOP-260131235959-0A1F.
func ValidOrderNo(s string) bool {
	prefix, rest, _ := strings.Cut(s, "-")
	second, random, _ := strings.Cut(rest, "-")
	return len(s) <= maxID && consistsOf(prefix, prefixLetters) &&
		len(second) == len(orderNoTime) && consistsOf(second, decimalDigits) &&
		len(random) == 4 && consistsOf(random, hexDigits)
}

// SplitOrderNo returns a valid order number's prefix, and the KST day that it names as yyyy-mm-dd.
func SplitOrderNo(orderNo string) (prefix, day string) {
	prefix, digits, _ := strings.Cut(orderNo, "-")
	return prefix, "20" + digits[:2] + "-" + digits[2:4] + "-" + digits[4:6]
}

// OrderNoOf returns the order number in a pgOrderId. ok is false if the id does not have our format.
func OrderNoOf(pgOrderID string) (orderNo string, ok bool) {
	orderNo, number, _ := strings.Cut(pgOrderID, "_")
	if _, err := strconv.ParseUint(number, 10, 16); err != nil || !ValidOrderNo(orderNo) {
		return "", false
	}
	return orderNo, true
}
