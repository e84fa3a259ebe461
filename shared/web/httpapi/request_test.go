package httpapi_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/engine"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
)

func requireInvalid(t *testing.T, err error, detail string) {
	t.Helper()
	require.ErrorContains(t, err, detail)
	require.Equal(t, apperr.CodeInvalidRequest, apperr.CodeOf(err))
}

func TestDecode_Accepts(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		body   string
		fields httpapi.Fields
		amount wire.Whole
	}{
		"an object":         {`{"amount":5}`, httpapi.KnownOnly, 5},
		"an empty body":     {" \n", httpapi.KnownOnly, 0},
		"a byte order mark": {"\uFEFF{\"amount\":5}\n", httpapi.KnownOnly, 5},
		"an unknown field":  {`{"amount":5,"other":1}`, httpapi.IgnoreOthers, 5},
	} {
		var into wire.CreateRefund
		require.NoError(t, (&httpapi.Request{Body: []byte(test.body)}).Decode(&into, test.fields), name)
		require.Equal(t, test.amount, into.Amount, name)
	}
}

func TestDecode_SaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]string{
		`{"manaul":true}`:           `"manaul" is not a field`,
		`{"amount":"5"}`:            "amount must be a whole number",
		`{"reason":5}`:              "reason must be a string",
		`{"manual":"yes"}`:          "manual must be true or false",
		`{"refundAccount":"1-2"}`:   "refundAccount must be an object",
		`{"methods":"card"}`:        "methods must be an array",
		`{"metadata":"a"}`:          "metadata must be an object whose values are all strings",
		`[]`:                        "body must be a JSON object",
		`{"amount":`:                "not valid JSON",
		`{} {}`:                     "more follows the first value",
		"{\"reason\":\"\xb0\xa1\"}": "must be UTF-8",
	} {
		var into struct {
			Amount   wire.Whole        `json:"amount"`
			Reason   string            `json:"reason"`
			Manual   bool              `json:"manual"`
			Account  *wire.BankAccount `json:"refundAccount"`
			Methods  []string          `json:"methods"`
			Metadata map[string]string `json:"metadata"`
		}
		requireInvalid(t, (&httpapi.Request{Body: []byte(body)}).Decode(&into, httpapi.KnownOnly), want)
	}
}

func TestFormFields(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ query, body, contentType, want string }{
		"the query, in UTF-8":     {query: "m=%EA%B0%80", want: "가"},
		"the body, in EUC-KR":     {body: "m=%B0%A1", want: "가"},
		"both valid, so UTF-8":    {body: "m=%C3%A5", want: "å"},
		"both valid, but labeled": {body: "m=%C3%A5", contentType: "application/x-www-form-urlencoded; charset=EUC-KR", want: "책"},
		"after a malformed pair":  {body: "x=%zz&m=1", want: "1"},
	} {
		r := httpapi.Request{Event: &event{RawQueryString: test.query, Headers: map[string]string{"content-type": test.contentType}}, Body: []byte(test.body)}
		require.Equal(t, test.want, r.FormFields().Get("m"), name)
	}
}

func TestBaseURL_IgnoresTheHostHeader(t *testing.T) {
	t.Parallel()
	r := httpapi.Request{Event: &event{Headers: map[string]string{"host": "other.example", "x-forwarded-host": "other.example"}}}
	r.Event.RequestContext.DomainName = "api.example"
	require.Equal(t, "https://api.example", r.BaseURL(""))
	require.Equal(t, "https://shop.example/pay", r.BaseURL("https://shop.example/pay"))
	r.Event.Headers["x-forwarded-proto"] = "http"
	require.Equal(t, "http://api.example", r.BaseURL(""))
}

func readQuery(query string) (engine.Span, error) {
	_, span, err := (&httpapi.Request{Event: &event{RawQueryString: query}}).ReadQuery(time.Date(2090, 3, 14, 9, 0, 0, 0, clock.KST), "status")
	return span, err
}

func TestReadQuery_SelectsAPage(t *testing.T) {
	t.Parallel()
	require.Nil(t, httpapi.NextCursor(""))
	for query, want := range map[string]engine.Span{
		"": {Limit: 50}, "status=PAID&limit=&cursor=": {Limit: 50}, "limit=1": {Limit: 1}, "limit=100": {Limit: 100},
		"cursor=" + *httpapi.NextCursor("SHOP-1#감귤"): {Limit: 50, Cursor: "SHOP-1#감귤"},
	} {
		span, err := readQuery(query)
		require.NoError(t, err, query)
		require.Equal(t, want, span, query)
	}
	span, err := readQuery("from=2090-03-01&to=2090-03-02")
	require.NoError(t, err)
	require.Equal(t, "2090-02-28T15:00:00Z", span.From.UTC().Format(time.RFC3339))
	require.Equal(t, "2090-03-02T15:00:00Z", span.To.UTC().Format(time.RFC3339), "the last day is included")
}

func TestReadQuery_SaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	for query, want := range map[string]string{
		"stauts=PAID": `"stauts" is not a parameter`, "a=%zz": "not URL-encoded", "from=soon": "from must be a date",
		"limit=0": "limit must be", "limit=101": "limit must be", "limit=ten": "limit must be",
		"cursor=!": "cursor must be", "cursor=YWJj": "cursor must be", "cursor=" + *httpapi.NextCursor(strings.Repeat("-", 129)): "cursor must be",
	} {
		_, err := readQuery(query)
		requireInvalid(t, err, want)
	}
}

func TestFittingPage_ReadsFewerItemsUntilThePageFits(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		item string
		want []int
	}{
		"small items":             {"a", []int{3}},
		"2 MiB each":              {strings.Repeat("a", 2<<20), []int{3, 2}},
		"quotes count four times": {strings.Repeat(`"`, 1<<19), []int{3, 2}},
		"one item is never split": {strings.Repeat("a", 5<<20), []int{3, 1}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var limits []int
			_, err := httpapi.FittingPage(engine.Span{Limit: 3}, func(span engine.Span) (any, error) {
				limits = append(limits, span.Limit)
				return strings.Repeat(test.item, span.Limit), nil
			})
			require.NoError(t, err)
			require.Equal(t, test.want, limits)
		})
	}
	failure := errors.New("throttled")
	_, err := httpapi.FittingPage(engine.Span{Limit: 3}, func(engine.Span) (any, error) { return nil, failure })
	require.ErrorIs(t, err, failure)
}
