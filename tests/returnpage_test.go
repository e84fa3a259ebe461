package tests

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/korean"

	"hanbeon/cmd/hanbeon/client"
)

func TestReturnPage_ChangesNothingAndIsLockedDown(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.order(object{"orderName": hostileText}).authenticate()
		form := url.Values{}
		for name, value := range a.fields {
			form.Set(name, fmt.Sprint(value))
		}
		path := "/return/" + w.gateway.Name() + "/" + a.id + "/"
		asForm := client.Client{Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}}
		require.Zero(t, writes(w.aws.during(func() {
			for _, r := range []reply{
				w.callAs(client.Client{}, get, path+a.CheckoutToken+"?"+form.Encode(), nil), w.callAs(asForm, post, path+a.CheckoutToken, []byte(form.Encode())),
			} {
				require.Contains(t, string(r.is(http.StatusOK).Body), a.key)
				require.NotContains(t, html.UnescapeString(string(r.Body)), "<img")
				require.Regexp(t, `^default-src 'none'; script-src( 'sha256-[^' ]+'){2}; `, r.Header.Get("Content-Security-Policy"))
				require.Equal(t, "no-referrer", r.Header.Get("Referrer-Policy"))
				require.Equal(t, "no-store", r.Header.Get("Cache-Control"))
				require.Empty(t, r.Header.Get("Set-Cookie"))
			}
			require.NotContains(t, string(w.callAs(client.Client{}, get, path+"ct_wrong", nil).is(http.StatusUnauthorized).Body), a.OrderNo)
		})))
		require.Empty(t, w.gateway.Calls(""))

		// The buyer has authenticated, so a store that is down must not strand them.
		w.aws.inject(1, anyCall, denied)
		require.Contains(t, string(w.callAs(client.Client{}, get, path+a.CheckoutToken+"?"+form.Encode(), nil).is(http.StatusOK).Body), a.key)
	})
}

func TestReturnPage_ReadsAFormInEUCKR(t *testing.T) {
	t.Parallel()
	const message, form = "카드 인증에 실패하였습니다", "application/x-www-form-urlencoded"
	a := start(t, "nicepay").order().authenticate()
	eucKR, err := korean.EUCKR.NewEncoder().String(message)
	require.NoError(t, err)
	// A browser names no character set when it posts a form.
	for _, sent := range [][2]string{{form + "; charset=EUC-KR", eucKR}, {form, eucKR}, {form, message}, {form + ";charset=utf-8", message}} {
		body := url.Values{"authResultCode": {"9991"}, "authResultMsg": {sent[1]}}.Encode()
		page := a.callAs(client.Client{Header: http.Header{"Content-Type": {sent[0]}}}, post, "/return/nicepay/"+a.id+"/"+a.CheckoutToken, []byte(body))
		require.True(t, strings.Contains(string(page.is(http.StatusOK).Body), message), sent[0])
	}
}
