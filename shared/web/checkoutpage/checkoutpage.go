// Package checkoutpage renders the hosted checkout. [Describe] decides what the page shows, and takes the wording of
// the order's state from package returnpage. The script displays that view, follows the order, and opens the payment
// window of the method that the buyer taps.
package checkoutpage

import (
	_ "embed"
	"regexp"
	"strings"

	"hanbeon/browser"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/pagekit"
	"hanbeon/shared/web/returnpage"
)

var (
	//go:embed page.html
	body string
	//go:embed page.css
	style string
	//go:embed render.js
	renderScript string
	//go:embed tap.js
	tapScript string
	//go:embed page.js
	pageScript string

	scripts = []string{pagekit.Script(
		browser.Client, browser.Gateways, pagekit.Poll, pagekit.Display, pagekit.Reason, returnpage.ReceiptFormScript, renderScript, tapScript, pageScript,
	)}
)

// Page is the data that the script starts with. With the zero value, the page says that the link is wrong.
type Page struct {
	OrderNo string `json:"orderNo,omitempty"`
	Token   string `json:"token,omitempty"`
	// View is nil if reading the order failed. The script then fetches the view.
	View *View `json:"view,omitempty"`
}

var leadingToken = regexp.MustCompile(`^\w*`)

// New returns the page at an address. A messenger often takes the text that follows a link, such as a full stop or
// "입니다", for a part of the link. That text is dropped.
func New(orderNo, token string) Page {
	return Page{OrderNo: orderNo, Token: leadingToken.FindString(token)}
}

// Response renders the page. The gateways' scripts can read its address, but a gateway gets the same token in the
// return URL anyway.
func (p Page) Response(status int) (httpapi.Response, error) {
	return pagekit.Document{
		Title: "결제", Body: strings.Replace(body, "{{receiptForm}}", returnpage.ReceiptFormBody, 1), Style: style + returnpage.ReceiptFormStyle,
		Data: p, Scripts: scripts, LoadsGateway: p.Token != "",
	}.Response(status)
}
