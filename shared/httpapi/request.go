package httpapi

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-lambda-go/events"

	"hanbeon/shared/payment"
	"hanbeon/shared/service"
)

// MaxBody is the largest request body, in bytes.
const MaxBody = 64 << 10

type request struct {
	event  *events.APIGatewayV2HTTPRequest
	caller service.Caller
	body   []byte
	// subject is the orderNo or pgOrderId for the log.
	subject string
}

func (r *request) path(name string) string { return r.event.PathParameters[name] }

func (r *request) readBody() error {
	var body io.Reader = strings.NewReader(r.event.Body)
	if r.event.IsBase64Encoded {
		body = base64.NewDecoder(base64.StdEncoding, body)
	}
	var err error
	if r.body, err = io.ReadAll(io.LimitReader(body, MaxBody+1)); err != nil {
		return payment.Invalidf("body is not valid base64")
	}
	if len(r.body) > MaxBody {
		return payment.Errorf(payment.CodeTooLarge, "body is over %d KiB", MaxBody>>10)
	}
	return nil
}

// fields says what becomes of a field that the route does not know.
type fields bool

const (
	// knownOnly is for the shop's requests, where a misspelt `manual` or
	// `taxFreeAmount` would move the wrong money.
	knownOnly fields = true
	// ignoreOthers is for a browser that passes on whatever a gateway gave it.
	ignoreOthers fields = false
)

// decode reads the body as one JSON object. An empty body is an empty object.
func (r *request) decode(into any, strict fields) error {
	body := bytes.TrimSpace(bytes.TrimPrefix(r.body, []byte("\uFEFF")))
	if len(body) == 0 {
		return nil
	}
	if !utf8.Valid(body) {
		return payment.Invalidf("body must be UTF-8; it may have been sent as EUC-KR or UTF-16")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	if strict {
		decoder.DisallowUnknownFields()
	}
	err := decoder.Decode(into)
	wrongType, isWrongType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case isWrongType && wrongType.Field == "metadata":
		return payment.Invalidf("metadata must be an object whose values are all strings")
	case isWrongType && wrongType.Field != "":
		return payment.Invalidf("%s must be %s", wrongType.Field, describe(wrongType.Type))
	case isWrongType:
		return payment.Invalidf("body must be a JSON object")
	case err != nil:
		if name, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
			return payment.Invalidf("%s is not a field of this request", payment.Truncate(name, 64))
		}
		return payment.Invalidf("body is not valid JSON: %v", err)
	case decoder.InputOffset() < int64(len(body)):
		return payment.Invalidf("body is not valid JSON: more follows the first value")
	}
	return nil
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int64:
		return "a whole number with no quotes or separators, such as 15000"
	default:
		return "an object"
	}
}
