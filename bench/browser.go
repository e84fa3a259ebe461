package main

import (
	"context"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
)

// browser opens pages and submits the console's forms. It keeps cookies, and runs no scripts.
type browser struct {
	client http.Client
	// formToken is the console's token against cross-site requests. It is empty before a sign-in.
	formToken string
}

var formTokenField = regexp.MustCompile(`name="formToken" value="(\w+)"`)

// signIn returns the browser of a member of staff who has signed in to the console.
func (r *rig) signIn(ctx context.Context, email string) *browser {
	b := &browser{client: http.Client{Jar: must(cookiejar.New(nil))}}
	_, provider := b.load(ctx, http.MethodGet, r.URL+"/console/sign-in/start", nil)
	home := b.open(ctx, provider+"&email="+email, "formToken")
	b.formToken = formTokenField.FindStringSubmatch(home)[1]
	return b
}

// open returns a page, which must show the given text.
func (b *browser) open(ctx context.Context, address, shows string) string {
	page, _ := b.load(ctx, http.MethodGet, address, nil)
	check(strings.Contains(page, shows), "%s does not show %q", address, shows)
	return page
}

// submit posts a form of the console, and loads the page that follows.
func (b *browser) submit(ctx context.Context, address string, form url.Values) {
	form.Set("formToken", b.formToken)
	b.load(ctx, http.MethodPost, address, form)
}

// load follows redirects to a page, which must answer 200.
func (b *browser) load(ctx context.Context, method, address string, form url.Values) (page, arrivedAt string) {
	req := must(http.NewRequestWithContext(ctx, method, address, strings.NewReader(form.Encode())))
	if form != nil {
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	resp, err := b.client.Do(req)
	try(err)
	defer resp.Body.Close()
	check(resp.StatusCode == http.StatusOK, "%s answered %s", address, resp.Status)
	return string(must(io.ReadAll(resp.Body))), resp.Request.URL.String()
}
