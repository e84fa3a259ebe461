// Package returnpage renders the page that a gateway redirects the buyer back to. [PaymentNotice] and
// [CardNotice] decide what the page says. Its scripts send the confirm, poll for the notice, and display it.
// The hosted checkout takes its wording from [CheckoutNotice].
package returnpage

import (
	"cmp"
	_ "embed"
	"net/url"
	"strings"

	"hanbeon/browser"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/text"
	"hanbeon/shared/gateway"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/pagekit"
)

var (
	//go:embed page.html
	body string
	//go:embed page.css
	style string
	//go:embed stack.js
	stackScript string
	//go:embed confirm.js
	confirmScript string
	//go:embed show.js
	showScript string
)

// Page is the data that the scripts start with. With the zero value, the page says that the link is wrong.
type Page struct {
	// ForCard is true when the buyer returns from registering a card. Such a page has a CardID instead of a
	// PGOrderID.
	ForCard   bool    `json:"forCard,omitempty"`
	CardID    string  `json:"cardId,omitempty"`
	PGOrderID string  `json:"pgOrderId,omitempty"`
	Token     string  `json:"token,omitempty"`
	Arrival   Arrival `json:"arrival"`
	// Confirm is the body of the confirm request. It is nil unless the buyer was authenticated.
	Confirm map[string]string `json:"confirm,omitempty"`
	// WindowMessage is the payment window's explanation of why the authentication failed.
	WindowMessage string `json:"windowMessage,omitempty"`
	// Notice is nil if reading the order or the card failed. The script then fetches the notice.
	Notice *Notice `json:"notice,omitempty"`
}

// maxCode is the longest error code that is accepted from a browser. A longer code is truncated.
const maxCode = 64

// MaxWindowMessage is the longest message of a gateway's window that a page shows.
const MaxWindowMessage = 200

// ArrivalOf reads the query of a request for a notice.
func ArrivalOf(query url.Values) Arrival {
	return Arrival{Authenticated: query.Get("authenticated") == "true", Code: text.Truncate(query.Get("code"), maxCode)}
}

// New builds the page from a gateway's redirect or form post. pgOrderID comes from our own URL, because the
// gateway sends no order id when the buyer cancels.
func New(driver gateway.Driver, pgOrderID, token string, form url.Values) Page {
	page, fields := Page{PGOrderID: pgOrderID, Token: token}, gateway.FieldsOf(form)
	if authenticated, failure := driver.ReadReturn(fields); authenticated {
		page.Arrival.Authenticated, page.Confirm = true, map[string]string{"orderId": cmp.Or(fields["orderId"], pgOrderID)}
		for _, name := range append(driver.ReturnFields(), "amount") {
			if form.Has(name) {
				page.Confirm[name] = fields[name]
			}
		}
	} else {
		page.windowFailed(driver, failure)
	}
	return page
}

// NewForCard builds the page from the redirect of a gateway's card registration window.
func NewForCard(driver gateway.BillingDriver, cardID, token string, form url.Values) Page {
	page := Page{ForCard: true, CardID: cardID, Token: token}
	if auth, failure := driver.ReadCardReturn(gateway.FieldsOf(form)); auth.AuthKey != "" {
		page.Arrival.Authenticated, page.Confirm = true, map[string]string{"authKey": auth.AuthKey, "customerKey": auth.CustomerKey}
	} else {
		page.windowFailed(driver, failure)
	}
	return page
}

func (p *Page) windowFailed(driver gateway.Driver, failure apperr.Reason) {
	p.Arrival.Code = text.Truncate(failure.Code, maxCode)
	if failure.Code != "" && !driver.BuyerCanceled(failure.Code) {
		p.WindowMessage = text.Truncate(failure.Message, MaxWindowMessage)
	}
}

// Response renders the page.
func (p Page) Response(status int) (httpapi.Response, error) { return p.document().Response(status) }

// Confirming and displaying are separate scripts, so that an error in the display cannot stop the confirm.
var scripts = []string{
	pagekit.Script(browser.Client, pagekit.Poll, stackScript, confirmScript),
	pagekit.Script(browser.Client, pagekit.Display, pagekit.Reason, stackScript, ReceiptFormScript, showScript),
}

func (p Page) document() pagekit.Document {
	// These texts are displayed until the script shows the first notice.
	task, advice := "결제를", waitForPayment
	if p.ForCard {
		task, advice = "카드 등록을", waitForCard
	}
	return pagekit.Document{
		Title: task + " 확인하고 있습니다", Body: strings.NewReplacer("{{task}}", task, "{{advice}}", advice, "{{receiptForm}}", ReceiptFormBody).Replace(body),
		Style: style + ReceiptFormStyle, Data: p, Scripts: scripts,
	}
}
