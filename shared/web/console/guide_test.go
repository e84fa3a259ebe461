package console

import (
	"io/fs"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/docs"
)

// In a Korean guide, bold text is always a label, as staff see it on a page or in a workbook.
func TestGuides_QuoteOnlyLabelsThatExist(t *testing.T) {
	t.Parallel()
	pages := sourcesOf(t, "*.go", "web/*.html")
	for file, sources := range map[string]string{
		"console.ko.md": pages, "statements.ko.md": pages + sourcesOf(t, "../../finance/statement/workbook/*.go"),
	} {
		text, err := docs.Guides.ReadFile(file)
		require.NoError(t, err)
		labels := regexp.MustCompile(`\*\*(.+?)\*\*`).FindAllStringSubmatch(string(text), -1)
		require.Greater(t, len(labels), 30, file)
		for _, label := range labels {
			assert.True(t, strings.Contains(sources, `"`+label[1]+`"`), "%s quotes %q", file, label[1])
		}
	}
}

func TestGuides_HaveNoMarkdownLeftAndNoDeadLink(t *testing.T) {
	t.Parallel()
	files, err := fs.Glob(docs.Guides, "*.md")
	require.NoError(t, err)
	bodies := map[string]string{}
	for _, file := range files {
		source, err := docs.Guides.ReadFile(file)
		require.NoError(t, err)
		g, err := renderGuide(source, "/guides/")
		require.NoError(t, err)
		require.NotEmpty(t, g.Title)
		prose := regexp.MustCompile(`<code>.*?</code>`).ReplaceAllString(string(g.Body), "")
		assert.Empty(t, regexp.MustCompile(`.{0,20}(\*\*|\]\(|<img|\|---|raw HTML)`).FindAllString(prose, -1), file)
		bodies[file] = string(g.Body)
	}
	for file, body := range bodies {
		links := regexp.MustCompile(`href="([^":]*)"`).FindAllStringSubmatch(body, -1)
		require.NotEmpty(t, links, file)
		for _, link := range links {
			address, err := url.Parse(link[1])
			require.NoError(t, err)
			target := file
			if address.Path != "" {
				_, extensions, _ := strings.Cut(file, ".")
				target = strings.TrimPrefix(address.Path, "/guides/") + "." + extensions
			}
			require.Contains(t, bodies, target)
			assert.True(t, address.Fragment == "" || strings.Contains(bodies[target], `id="`+address.Fragment+`"`), "%s links to %s#%s", file, target, address.Fragment)
		}
	}
}
