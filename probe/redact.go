package probe

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Exchange is one call and its reply, fit for a bug report. Every field keeps
// its name and its type, but only those that are known to be harmless keep their value.
type Exchange struct {
	Request string `json:"request"`
	// Headers holds the idempotency key and the test code, where they were sent.
	Headers map[string]string `json:"headers,omitempty"`
	Sent    any               `json:"sent,omitempty"`
	// Status is zero if no reply came.
	Status   int   `json:"status"`
	Received any   `json:"received,omitempty"`
	MS       int64 `json:"ms"`
}

const hidden = "[hidden]"

var (
	// harmless names the fields that say how a payment stands, and nothing of who made it.
	harmless = regexp.MustCompile(`^(\w*([aA]mount|Amt|[sS]tatus|At)|dueDate|ediDate|vbankExpDate|code|resultCode|version|currency|method|payMethod|type|` +
		`bank|bankCode|vbankCode|vbankName|refundBankCode|expired|hasMore|nextSequence|count|sequence|isPartialCancelable|canPartCancel)$`)
	// identifiers are replaced by aliases, so that one payment can be followed through the file.
	identifiers = regexp.MustCompile(`^(paymentKey|(last)?[tT]ransactionKey|tid|cancelledTid|origina?lTid)$`)
	keyInPath   = regexp.MustCompile(`(/v1/payments/|/v1/billing/|startingAfter=)([^/?&]{16,})`)
)

// redactor hides by default, so that a field which a gateway adds is never shown.
type redactor struct {
	// run starts the probe's own order ids.
	run     string
	aliases map[string]string
}

func (r *recorder) redacted(run string) []Exchange {
	x := redactor{run: run, aliases: map[string]string{}}
	shown := make([]Exchange, len(r.exchanges))
	for i, e := range r.exchanges {
		target := keyInPath.ReplaceAllStringFunc(e.target, func(match string) string {
			parts := keyInPath.FindStringSubmatch(match)
			return parts[1] + x.alias(parts[2])
		})
		shown[i] = Exchange{
			Request: e.method + " " + target, Headers: map[string]string{},
			Sent: x.body(e.sent), Status: e.status, Received: x.body(e.received), MS: e.took.Milliseconds(),
		}
		for _, name := range []string{"Idempotency-Key", "TossPayments-Test-Code"} {
			if value := e.header.Get(name); value != "" {
				shown[i].Headers[name] = value
			}
		}
	}
	return shown
}

func (x redactor) alias(id string) string {
	if _, known := x.aliases[id]; !known && id != "" {
		x.aliases[id] = fmt.Sprint("id-", len(x.aliases)+1)
	}
	return x.aliases[id]
}

func (x redactor) body(data []byte) any {
	if len(data) == 0 {
		return nil
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber() // keeps the gateway's spelling
	if decoder.Decode(&value) != nil {
		return fmt.Sprintf("%d bytes that are not JSON", len(data))
	}
	return x.value("", value)
}

func (x redactor) value(field string, value any) any {
	switch v := value.(type) {
	case map[string]any:
		delete(v, "metadata") // even its keys are the shop's own text
		for name := range v {
			v[name] = x.value(name, v[name])
		}
	case []any:
		v = slices.DeleteFunc(v, x.isAnotherOrder)
		for i := range v {
			v[i] = x.value(field, v[i])
		}
		return v
	case json.Number:
		if !harmless.MatchString(field) {
			return 0
		}
	case string:
		return x.text(field, v)
	}
	return value
}

// isAnotherOrder matches the rows of a list that the probe did not make.
func (x redactor) isAnotherOrder(element any) bool {
	row, _ := element.(map[string]any)
	orderID, isRow := row["orderId"]
	return isRow && !strings.HasPrefix(fmt.Sprint(orderID), x.run)
}

func (x redactor) text(field, text string) string {
	switch {
	case text == "" || harmless.MatchString(field) || field == "orderId" && strings.HasPrefix(text, x.run):
		return text
	case identifiers.MatchString(field):
		return x.alias(text)
	case strings.HasPrefix(text, refundReason) && !strings.Contains(strings.TrimPrefix(text, refundReason+" "), " "):
		return text // our own reason with its tag, or what is left of it
	default:
		// A gateway's message is hidden too, since it may quote anything.
		return hidden
	}
}
