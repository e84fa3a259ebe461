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
	// Headers holds the idempotency key and the gateway's test headers, where they were sent.
	Headers map[string]string `json:"headers,omitempty"`
	Sent    any               `json:"sent,omitempty"`
	// Status is zero if no reply came.
	Status   int   `json:"status"`
	Received any   `json:"received,omitempty"`
	MS       int64 `json:"ms"`
}

const hidden = "[hidden]"

var (
	// longPart matches a segment of a path, or a query's parameter, that is long enough to be a key.
	longPart = regexp.MustCompile(`(/|(\w+)=)([^/?&]{16,})`)
	// plainID has nothing after the run's id but what the probe adds to it.
	plainID = regexp.MustCompile(`^[\w-]+$`)
)

// redactor hides by default, so that a field which a gateway adds is never shown.
type redactor struct {
	redaction
	// run starts the probe's own order ids.
	run     string
	aliases map[string]string
}

func (r *recorder) redacted(run string, rules redaction) []Exchange {
	x := redactor{redaction: rules, run: run, aliases: map[string]string{}}
	shown := make([]Exchange, len(r.exchanges))
	for i, e := range r.exchanges {
		shown[i] = Exchange{
			Request: e.method + " " + x.target(e.target), Headers: map[string]string{},
			Sent: x.body(e.sent), Status: e.status, Received: x.body(e.received), MS: e.took.Milliseconds(),
		}
		for _, name := range append([]string{"Idempotency-Key"}, rules.headers...) {
			if value := e.header.Get(name); value != "" {
				shown[i].Headers[name] = value
			}
		}
	}
	return shown
}

func (x redactor) isHarmless(field string) bool {
	return x.harmless != nil && x.harmless.MatchString(field)
}

// isOurs reports whether the text is an order id or a cancel's id that the probe made up.
func (x redactor) isOurs(text string) bool {
	return strings.HasPrefix(text, x.run) && plainID.MatchString(text)
}

func (x redactor) target(target string) string {
	return longPart.ReplaceAllStringFunc(target, func(match string) string {
		parts := longPart.FindStringSubmatch(match)
		before, parameter, value := parts[1], parts[2], parts[3]
		if x.isOurs(value) || x.isHarmless(parameter) {
			return match
		}
		return before + x.alias(value)
	})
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
		if !x.isHarmless(field) {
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
	orderID, isRow := row[x.orderID]
	return isRow && !strings.HasPrefix(fmt.Sprint(orderID), x.run)
}

func (x redactor) text(field, text string) string {
	switch {
	case text == "" || x.isHarmless(field) || x.isOurs(text):
		return text
	case slices.Contains(x.identifiers, field):
		return x.alias(text)
	case strings.HasPrefix(text, refundReason) && !strings.Contains(strings.TrimPrefix(text, refundReason+" "), " "):
		return text // our own reason with its tag, or what is left of it
	default:
		// A gateway's message is hidden too, since it may quote anything.
		return hidden
	}
}
