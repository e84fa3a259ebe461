package tests

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/twins"
	"hanbeon/shared/app"
	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/fakeaws"
	"hanbeon/tests/testkit/short"
)

func TestDocs_TheCurlCommandsRunAsWritten(t *testing.T) {
	short.Skip(t, "runs bash and curl")
	t.Parallel()
	for _, tool := range []string{"bash", "curl", "jq"} {
		_, err := exec.LookPath(tool)
		testkit.Need(t, tool, err == nil)
	}
	for path, want := range map[string]struct {
		says string
		net  int64
	}{
		"../README.md": {`"PAID"`, price}, "../README.ko.md": {`"PAID"`, price}, "../docs/sandbox.md": {`"PARTIALLY_REFUNDED"`, price - 5000},
		"../docs/integration.md":   {"/checkout/", 0},
		"../docs/subscriptions.md": {"/join/", 0}, "../docs/saved-cards.md": {`"number": 2`, 2 * fee},
	} {
		w := start(t, "toss")
		var script string
		for _, block := range codeBlocks(t, path, "sh") {
			if strings.Contains(block, "curl") {
				script += strings.ReplaceAll(block, "http://127.0.0.1:8080", w.URL)
			}
		}
		out, err := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", script).CombinedOutput()
		require.NoError(t, err, "%s: %s", path, out)
		require.Contains(t, string(out), want.says, path)
		require.Equal(t, want.net, w.gateway.Entries("").Net(), path)
	}
}

func TestDocs_ShowTheReceiverThatIsTested(t *testing.T) {
	short.Skip(t, "only compares files")
	t.Parallel()
	require.Contains(t, readFile(t, "../examples/receiver/receiver.go"), codeBlocks(t, "../docs/events.md", "go")[0])
}

func TestDocs_NameEverySettingAndParameter(t *testing.T) {
	short.Skip(t, "only compares files")
	t.Parallel()
	for _, name := range app.SettingNames() {
		require.Contains(t, readFile(t, "../docs/settings.md"), "`"+name+"`")
	}
	for name := range fakeaws.Template().Parameters {
		require.Contains(t, readFile(t, "../docs/settings.md"), "`"+name+"`")
	}
}

func TestDocs_LinksLeadSomewhere(t *testing.T) {
	short.Skip(t, "only compares files")
	t.Parallel()
	pages, err := filepath.Glob("../docs/*.md")
	require.NoError(t, err)
	for _, page := range append(pages, "../README.md", "../README.ko.md", "../CHANGELOG.md", "../examples/README.md") {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(readFile(t, page), -1) {
			target := readFile(t, filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page))))
			if link[2] != "" {
				require.Contains(t, anchorsOf(target), link[2], page)
			}
		}
	}
}

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(page string) (anchors []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.+)`).FindAllStringSubmatch(page, -1) {
		words := regexp.MustCompile(`[^\pL\pN _-]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestDocs_TheKoreanGuideHasTheSameCode(t *testing.T) {
	short.Skip(t, "only compares files")
	t.Parallel()
	for _, language := range []string{"sh", "ts", "tsx", "js", "sql", "json", "text"} {
		code := func(page string) string {
			return regexp.MustCompile(` +(//|#) .*`).ReplaceAllString(strings.Join(codeBlocks(t, page, language), ""), "")
		}
		comments := regexp.MustCompile(`(?m)^//.*`)
		require.Equal(t, comments.ReplaceAllString(code("../docs/integration.md"), ""), comments.ReplaceAllString(code("../docs/integration.ko.md"), ""))
	}
}

func TestDocs_LinkToEveryQuirk(t *testing.T) {
	short.Skip(t, "only compares files")
	t.Parallel()
	var linked strings.Builder
	for _, link := range regexp.MustCompile(`\((\.\./sandbox/\S+?\.go)\)`).FindAllStringSubmatch(readFile(t, "../docs/sandbox.md"), -1) {
		linked.WriteString(readFile(t, link[1]))
	}
	for _, simulated := range twins.All {
		for _, quirk := range simulated.Protocol.Quirks().All() {
			require.Contains(t, linked.String(), `"`+string(quirk)+`"`)
		}
	}
}
