package gatewayhttp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"hanbeon/shared/base/money"
	"hanbeon/shared/base/text"
	"hanbeon/shared/payments/payment"
)

// Decode parses a gateway's JSON, and reports whether the data was valid JSON. A field of an unexpected type
// is left empty instead of failing the whole reply, because we may not need that field at all. Callers must
// validate the fields that they do need.
func Decode(data []byte, into any) bool {
	err := json.Unmarshal(data, into)
	return err == nil || errors.As(err, new(*json.UnmarshalTypeError))
}

// Text is a string that a gateway may also write as a number or a boolean.
type Text string

// UnmarshalJSON implements [json.Unmarshaler]. Null, an object or an array becomes "".
func (t *Text) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		if bytes.ContainsRune(data, '\\') || !utf8.Valid(data) {
			return json.Unmarshal(data, (*string)(t))
		}
		*t = Text(data[1 : len(data)-1]) // a list has millions of plain strings, which need no second decoder
	case 'n', '{', '[':
		*t = ""
	default:
		*t = Text(data)
	}
	return nil
}

// Bool parses the text as a boolean. It returns nil if the text is not a boolean.
func (t Text) Bool() *bool {
	if value, err := strconv.ParseBool(string(t)); err == nil {
		return &value
	}
	return nil
}

// Number is an amount or a count in any of the notations that gateways use: 10000, 10000.0, 1e4 or "10000".
type Number struct {
	// Value is rounded away from zero, so that an amount such as 0.5 is not mistaken for no money.
	Value int64
	// Known is false if the field is missing, is not a number, or does not fit in Value.
	Known bool
	// Fraction is set if Value had to be rounded.
	Fraction bool
	// Written is the number exactly as the gateway wrote it.
	Written Text
}

// numberPattern limits the number of digits, because big.Rat would compute all the digits of 1e999999. The
// pattern is rarely needed, so it is compiled on first use.
var numberPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-?\d{1,30}(\.\d{1,30})?([eE][-+]?\d{1,3})?$`) })

// UnmarshalJSON implements [json.Unmarshaler].
func (n *Number) UnmarshalJSON(data []byte) error {
	*n = Number{}
	if err := n.Written.UnmarshalJSON(data); err != nil {
		return err
	}
	written := strings.TrimSpace(string(n.Written))
	if value, err := strconv.ParseInt(written, 10, 64); err == nil {
		n.Value, n.Known = value, true
		return nil
	}
	if !numberPattern().MatchString(written) {
		return nil
	}
	exact, _ := new(big.Rat).SetString(written) // cannot fail on text that matches the pattern
	whole, rest := new(big.Int).QuoRem(exact.Num(), exact.Denom(), new(big.Int))
	whole.Add(whole, big.NewInt(int64(rest.Sign()))) // rounds away from zero
	if whole.IsInt64() {
		n.Value, n.Known, n.Fraction = whole.Int64(), true, !exact.IsInt()
	}
	return nil
}

// Won returns the number as an amount.
func (n Number) Won() money.Won { return money.Won(n.Value) }

// WonOrNil returns the number as an amount, or nil if the gateway gave no number.
func (n Number) WonOrNil() *money.Won {
	if !n.Known {
		return nil
	}
	return new(n.Won())
}

// Date parses text that starts with yyyy-mm-dd or yyyymmdd, and returns the day as yyyy-mm-dd. It returns ""
// for any other text.
func (t Text) Date() string {
	day, err := time.Parse("20060102", text.Truncate(strings.ReplaceAll(string(t), "-", ""), len("yyyymmdd")))
	if err != nil {
		return ""
	}
	return day.Format(time.DateOnly)
}

// Count returns the number as an int, or nil if it is missing or has a fraction.
func (n Number) Count() *int {
	if !n.Known || n.Fraction {
		return nil
	}
	return new(int(n.Value))
}

// SignedAmount returns the money that a row of a gateway's list moved. The sign comes from direction: 1 for a
// charge, -1 for a cancel, and 0 for a row that moved nothing. A missing amount is an error only if the order
// id looks like ours, so that another system's odd row does not fail the list.
func (n Number) SignedAmount(direction money.Won, orderID string) (money.Won, error) {
	if _, ours := payment.OrderNoOf(orderID); ours && direction != 0 && !n.Known {
		return 0, fmt.Errorf("the list has a row of %s with no amount", orderID)
	}
	return direction * max(n.Won(), -n.Won()), nil
}

// Currency is a payment's currency. A missing currency means Korean won.
type Currency struct{ IsForeign bool }

// UnmarshalJSON implements [json.Unmarshaler].
func (c *Currency) UnmarshalJSON(data []byte) error {
	const isoNumberOfWon = "410"
	code := strings.ToUpper(strings.Trim(string(data), `" `))
	c.IsForeign = code != "KRW" && code != isoNumberOfWon && code != "NULL" && code != ""
	return nil
}
