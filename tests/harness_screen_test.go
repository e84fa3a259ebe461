package tests

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"
)

// screen is one response of the console.
type screen struct {
	*clerk
	status int
	header http.Header
	html   string
}

func (s screen) is(status int) screen {
	s.t.Helper()
	if s.status != status {
		require.FailNow(s.t, "wrong status", "want %d, got %d: %s %s", status, s.status, s.header.Get("Location"), s.text())
	}
	return s
}

func (s screen) leadsTo(prefix string) screen {
	s.t.Helper()
	location := s.is(http.StatusSeeOther).header.Get("Location")
	require.True(s.t, strings.HasPrefix(location, prefix), "%s does not start with %s", location, prefix)
	return s
}

// followed returns the page of the console that a redirect leads to.
func (s screen) followed() screen {
	s.t.Helper()
	return s.request(get, s.URL+s.leadsTo("/console").header.Get("Location"), nil)
}

var (
	htmlTag = regexp.MustCompile(`<[^>]*>`)
	// A bdi element is in the middle of a line, so its tags do not separate words.
	withoutBdi = strings.NewReplacer("<bdi>", "", "</bdi>", "")
)

// text returns the text of the page's main element, on one line.
func (s screen) text() string {
	main, _, _ := strings.Cut(s.html[max(0, strings.LastIndex(s.html, "<main")):], "</main>")
	spaced := htmlTag.ReplaceAllString(withoutBdi.Replace(main), " ")
	return html.UnescapeString(strings.Join(strings.Fields(spaced), " "))
}

// says asserts that the page has these texts, in this order.
func (s screen) says(texts ...string) screen {
	s.t.Helper()
	all := s.text()
	rest := all
	for _, text := range texts {
		_, after, found := strings.Cut(rest, text)
		require.True(s.t, found, "%q is missing, or out of order, in: %s", text, all)
		rest = after
	}
	return s
}

// neverSays asserts that a regular expression matches nowhere in the page's text.
func (s screen) neverSays(pattern string) {
	s.t.Helper()
	require.NotRegexp(s.t, pattern, s.text())
}

// hasNotice asserts the colour of the page's notice.
func (s screen) hasNotice(tone string) screen {
	s.t.Helper()
	require.Regexp(s.t, `class="notice `+tone+`" role="\w+" id="notice"`, s.html)
	return s
}

// refreshesItself reports whether the page polls for an outcome that is not known yet.
func (s screen) refreshesItself() bool {
	return strings.Contains(s.html, `<main data-follow="/console`)
}

// offers asserts the ids of the page's action buttons, in order.
func (s screen) offers(want ...string) screen {
	s.t.Helper()
	var got []string
	for _, found := range offered.FindAllStringSubmatch(s.html, -1) {
		got = append(got, found[1])
	}
	require.Equal(s.t, want, got)
	return s
}

// linkOf returns the target of the link with that id, or "".
func (s screen) linkOf(id string) string {
	if found := regexp.MustCompile(`id="` + id + `" href="([^"]+)"`).FindStringSubmatch(s.html); found != nil {
		return strings.TrimPrefix(html.UnescapeString(found[1]), "/console")
	}
	return ""
}

// opens follows the link with that id.
func (s screen) opens(id string) screen {
	s.t.Helper()
	link := s.linkOf(id)
	if link == "" {
		require.FailNow(s.t, "no such link", "%s in: %s", id, s.text())
	}
	return s.get(link)
}

var (
	postedForm  = regexp.MustCompile(`(?s)<form[^>]* method="post" action="([^"]+)">.*?</form>`)
	hiddenField = regexp.MustCompile(`<input type="hidden" name="(\w+)" value="([^"]*)">`)
	offered     = regexp.MustCompile(`<a class="button" id="([\w-]+)"`)
)

// press submits the form that has the button with that id, as a browser does. pairs are the fields that a person enters.
func (s screen) press(id string, pairs ...string) screen {
	s.t.Helper()
	for _, form := range postedForm.FindAllStringSubmatch(s.html, -1) {
		if !strings.Contains(form[0], `id="`+id+`"`) {
			continue
		}
		fields := url.Values{}
		for _, field := range hiddenField.FindAllStringSubmatch(form[0], -1) {
			fields.Set(field[1], html.UnescapeString(field[2]))
		}
		for i := 0; i < len(pairs); i += 2 {
			fields.Set(pairs[i], pairs[i+1])
		}
		return s.request(post, s.URL+html.UnescapeString(form[1]), fields)
	}
	require.FailNow(s.t, "no such button", "%s in: %s", id, s.text())
	return s
}

// confirmThrice presses the confirm button three times at once, and returns the page that all three lead to.
func (s screen) confirmThrice() screen {
	s.t.Helper()
	var answers [3]screen
	var clicks sync.WaitGroup
	for i := range answers {
		clicks.Go(func() { answers[i] = s.press("confirm") })
	}
	clicks.Wait()
	s.Wait()
	for _, answer := range answers[1:] {
		require.Equal(s.t, answers[0].header.Get("Location"), answer.is(http.StatusSeeOther).header.Get("Location"))
	}
	return answers[0].followed()
}
