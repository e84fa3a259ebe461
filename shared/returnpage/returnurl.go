package returnpage

import (
	"net/url"
	"slices"
	"strings"
)

// returnURL puts our parameters in the place of any that have their names, and
// leaves the rest of the shop's URL as it was written.
func returnURL(shops string, id Fact, reference string, n Notice) string {
	if shops == "" {
		return ""
	}
	ours := []Fact{id, {"reference", reference}, {"result", string(n.Result)}, {"code", n.Code}}
	address, fragment, hasFragment := strings.Cut(shops, "#")
	address, query, _ := strings.Cut(address, "?")
	pairs := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		name, _ = url.QueryUnescape(name) // one that does not decode is none of ours
		return pair == "" || slices.ContainsFunc(ours, func(f Fact) bool { return f.Label == name })
	})
	for _, f := range known(ours...) {
		// An app's URL parser may not read a plus as a space.
		pairs = append(pairs, f.Label+"="+strings.ReplaceAll(url.QueryEscape(f.Value), "+", "%20"))
	}
	if address += "?" + strings.Join(pairs, "&"); hasFragment {
		address += "#" + fragment
	}
	return address
}
