package console

import (
	"net/http"
	"net/url"
	"strings"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/support/staff"
)

// request is an HTTP request, with its language, its signed-in member and its response writer.
type request struct {
	*http.Request
	language
	w http.ResponseWriter
	// member is nil on a page that needs no sign-in.
	member *staff.Member
	by     actor.Actor
}

func (req *request) query(name string) string { return req.URL.Query().Get(name) }

// page is what a handler returns: a template with its data, a redirect or a file.
type page struct {
	template string
	// Section is the menu item to highlight, and Title is the page's title.
	Section, Title string
	Data           any
	// AutoRefresh makes the browser poll for a newer page. It is set while the page awaits a result.
	AutoRefresh bool
	// Address is the path that shows this page again with a GET. It is needed only if that differs from the
	// request's path.
	Address string

	status   int
	location string
	// file is sent in place of a page.
	file *exportFile
	// noExport hides the link to the list's export.
	noExport bool
}

// redirect redirects to a path inside the console. pairs holds the query's names and values, alternately.
func (c *Console) redirect(path string, pairs ...string) (page, error) {
	return page{location: c.link(path, pairs...)}, nil
}

func (c *Console) link(path string, pairs ...string) string {
	return c.root + withQuery(path, pairs...)
}

// stackURL returns the stack's public address, which is the base of the links for buyers and members.
func (c *Console) stackURL() string { return strings.TrimSuffix(c.SignIn.ConsoleURL(), "/console") }

// withQuery appends a query to a path, and omits the parameters whose value is empty.
func withQuery(path string, pairs ...string) string {
	query := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}
