package pagekit

import (
	"net/url"
	"slices"
	"strings"
)

// ReturnURL adds our parameters to the shop's URL, replacing any that have the same names. It takes their names and
// values in turn, and leaves out a parameter with no value. The rest of the URL stays exactly as the shop wrote it.
func ReturnURL(shopURL string, namesAndValues ...string) string {
	if shopURL == "" {
		return ""
	}
	ours := slices.Collect(slices.Chunk(namesAndValues, 2))
	address, fragment, hasFragment := strings.Cut(shopURL, "#")
	address, query, _ := strings.Cut(address, "?")
	pairs := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		name, _ = url.QueryUnescape(name) // a name that fails to decode is not one of ours
		return pair == "" || slices.ContainsFunc(ours, func(p []string) bool { return p[0] == name })
	})
	for _, p := range ours {
		if name, value := p[0], p[1]; value != "" {
			// Encode a space as %20, because a mobile app's URL parser may not decode "+".
			pairs = append(pairs, name+"="+strings.ReplaceAll(url.QueryEscape(value), "+", "%20"))
		}
	}
	address += "?" + strings.Join(pairs, "&")
	if hasFragment {
		address += "#" + fragment
	}
	return address
}

// ShopLabel returns what a hosted page calls the shop: its name, or else the host of its returnUrl. A returnUrl that
// leads to an app has no host to show.
func ShopLabel(shopName, returnURL string) string {
	if u, err := url.Parse(returnURL); shopName == "" && err == nil && !leadsToApp(u) {
		return u.Hostname()
	}
	return shopName
}

// AppScheme returns the scheme of a returnUrl that leads to an app, and "" for a site's.
func AppScheme(returnURL string) string {
	if u, err := url.Parse(returnURL); err == nil && leadsToApp(u) {
		return u.Scheme + "://"
	}
	return ""
}

func leadsToApp(u *url.URL) bool { return u.Scheme != "" && u.Scheme != "https" && u.Scheme != "http" }
