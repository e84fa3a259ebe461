package httpapi

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-lambda-go/events"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/text"
)

// MaxBody is the largest request body, in bytes.
const MaxBody = 64 << 10

// Request is an authenticated request, as a route's handler receives it.
type Request struct {
	Event *events.APIGatewayV2HTTPRequest
	Actor actor.Actor
	Body  []byte
	// Subject is the id of the order, attempt, card or subscription that the request is about. It is only
	// used in the log.
	Subject string
}

// Path returns a path parameter.
func (r *Request) Path(name string) string { return r.Event.PathParameters[name] }

// BaseURL returns publicURL if that is set. Otherwise it builds the URL from the domain name that API Gateway
// reports, which a caller cannot forge with a header.
func (r *Request) BaseURL(publicURL string) string {
	scheme := "https://"
	if r.Event.Headers["x-forwarded-proto"] == "http" {
		scheme = "http://"
	}
	return cmp.Or(publicURL, scheme+r.Event.RequestContext.DomainName)
}

func (r *Request) readBody() error {
	var body io.Reader = strings.NewReader(r.Event.Body)
	if r.Event.IsBase64Encoded {
		body = base64.NewDecoder(base64.StdEncoding, body)
	}
	var err error
	if r.Body, err = io.ReadAll(io.LimitReader(body, MaxBody+1)); err != nil {
		return apperr.Invalidf("body is not valid base64")
	}
	if len(r.Body) > MaxBody {
		return apperr.Errorf(apperr.CodeTooLarge, "body is over %d KiB", MaxBody>>10)
	}
	return nil
}

// Fields says how [Request.Decode] treats unknown JSON fields.
type Fields bool

const (
	// KnownOnly refuses unknown fields. It is for requests that the shop writes, where ignoring a misspelt
	// `manual` or `gateway` would move money in the wrong way.
	KnownOnly Fields = true
	// IgnoreOthers ignores unknown fields. It is for a browser that forwards whatever a gateway gave it.
	IgnoreOthers Fields = false
)

// Decode parses the body as one JSON object. An empty body counts as an empty object.
func (r *Request) Decode(into any, strict Fields) error {
	body := bytes.TrimSpace(bytes.TrimPrefix(r.Body, []byte("\uFEFF")))
	if len(body) == 0 {
		return nil
	}
	if !utf8.Valid(body) {
		return apperr.Invalidf("body must be UTF-8; it may have been sent as EUC-KR or UTF-16")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	if strict {
		decoder.DisallowUnknownFields()
	}
	err := decoder.Decode(into)
	wrongType, isWrongType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case isWrongType && wrongType.Field == "metadata":
		return apperr.Invalidf("metadata must be an object whose values are all strings")
	case isWrongType && wrongType.Field != "":
		return apperr.Invalidf("%s must be %s", wrongType.Field, describe(wrongType.Type))
	case isWrongType:
		return apperr.Invalidf("body must be a JSON object")
	case err != nil:
		if name, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
			return apperr.Invalidf("%s is not a field of this request", text.Truncate(name, 64))
		}
		return apperr.Invalidf("body is not valid JSON: %v", err)
	case decoder.InputOffset() < int64(len(body)):
		return apperr.Invalidf("body is not valid JSON: more follows the first value")
	}
	return nil
}

// describe names the JSON that a Go type takes, for an error message.
func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int64:
		return "a whole number with no quotes or separators, such as 15000"
	case reflect.Slice:
		return "an array"
	default:
		return "an object"
	}
}
