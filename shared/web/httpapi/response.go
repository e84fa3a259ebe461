package httpapi

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/aws/aws-lambda-go/events"
)

// Response is what a route's handler returns.
type Response struct {
	status   int
	headers  map[string]string
	cookies  []string
	body     string
	isReplay bool
}

// Text builds a response with any content type. Caching is disabled.
func Text(status int, contentType, body string) Response {
	return Response{status: status, body: body, headers: map[string]string{
		"Content-Type": contentType, "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff",
	}}
}

// Reply builds a JSON response.
func Reply(status int, body any) (Response, error) {
	encoded, err := json.Marshal(body)
	return Text(status, "application/json", string(encoded)+"\n"), err
}

// ReplyOrReplay builds the JSON response of an idempotent request. If replayed is true, an earlier request
// had already done the work, and the response gets the Idempotent-Replayed header.
func ReplyOrReplay(status int, body any, replayed bool) (Response, error) {
	resp, err := Reply(status, body)
	return resp.Replayed(replayed), err
}

// SourceHash returns the hash that allows an inline script or style in a Content-Security-Policy. It converts
// CRLF to LF as a browser does, in case git changed the line endings on checkout.
func SourceHash(source string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(source, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// With adds a header.
func (r Response) With(header, value string) Response {
	r.headers[header] = value
	return r
}

// Replayed marks the response as a replay of an earlier request's result. A handler can also return a marked
// empty response with an error, and the error's response then gets the mark.
func (r Response) Replayed(isReplay bool) Response {
	r.isReplay = isReplay
	return r
}

func (r Response) event() events.APIGatewayV2HTTPResponse {
	if r.isReplay {
		r.headers["Idempotent-Replayed"] = "true"
	}
	event := events.APIGatewayV2HTTPResponse{StatusCode: r.status, Headers: r.headers, Cookies: r.cookies, Body: r.body}
	// Lambda carries the body in a JSON string, which would garble a file's bytes.
	if r.headers["Content-Disposition"] != "" {
		event.Body, event.IsBase64Encoded = base64.StdEncoding.EncodeToString([]byte(r.body)), true
	}
	return event
}
