package tests

import (
	"os/exec"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFunctions_LinkNothingOfTheSandbox(t *testing.T) {
	t.Parallel()
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "../functions/...").Output()
	require.NoError(t, err)
	require.Contains(t, string(out), "hanbeon/shared/payments/settle")
	require.NotRegexp(t, `hanbeon/(sandbox|simulator|tests)|kumo`, string(out))

	// The simulated gateways judge the adapters, so they share no code with them.
	out, err = exec.CommandContext(t.Context(), "go", "list", "-deps", "../sandbox/faketoss", "../sandbox/fakenicepay", "../sandbox/fakekakaopay").Output()
	require.NoError(t, err)
	require.NotContains(t, string(out), "hanbeon/shared")
}

func TestFunctions_LinkOnlyTheLibrariesThatTheyUse(t *testing.T) {
	t.Parallel()
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{if eq .Name "main"}}{{.ImportPath}} {{join .Deps " "}} {{end}}`, "../functions/...").Output()
	require.NoError(t, err)
	for library, want := range map[string][]string{
		"/excelize/v2 ": {"audit"}, "/service/sns ": {"orders"}, "/service/s3 ": {"audit", "console", "statements"},
		"/go-oidc/v3/oidc ": {"console", "orders"}, "/service/lambda ": {"dispatch", "reconcile"},
	} {
		var linking []string
		for line := range strings.Lines(string(out)) {
			if strings.Contains(line, library) {
				linking = append(linking, path.Base(strings.Fields(line)[0]))
			}
		}
		require.Equal(t, want, linking, library)
	}
}

func TestPackages_ImportOnlyWhatTheyUse(t *testing.T) {
	t.Parallel()
	for pkg, unwanted := range map[string]string{
		"functions/confirm":       `shared/(payments/(refunds|recovery)|support$|finance)`,
		"functions/reconcile":     `shared/(payments/(checkout|refunds)|support$|finance|web/returnpage)`,
		"functions/audit":         `shared/(payments/(checkout|refunds|recovery)|support$|web/returnpage)`,
		"shared/engine":           `shared/(payments|billing|gateway|store)`,
		"shared/payments/payment": `^(net/http|log/slog|hanbeon/shared/engine)$`,
		"shared/payments/settle":  `toss|nicepay|dynamo`,
	} {
		out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "../"+pkg).Output()
		require.NoError(t, err)
		require.Contains(t, string(out), "hanbeon/"+pkg)
		require.Empty(t, regexp.MustCompile("(?m)"+unwanted).FindString(string(out)), pkg)
	}
}
