package console_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestExport_LogsTheDatesThatItsRangeMeant(t *testing.T) {
	t.Parallel()
	for logged, query := range map[string]url.Values{
		"from=2090-03-13 to=2090-03-14":             {"from": {"어제"}, "to": {"오늘"}},
		"from=2090-02-01 to=2090-02-28":             {"from": {"2090-02"}, "to": {"2090년 2월"}},
		"from=2090-03-01 21:30:00":                  {"from": {"3/1 오후 9:30"}},
		"channel=window to=2090-03-14 08:00:00.001": {"to": {"2090-03-13T23:00:00.001Z"}, "channel": {"window"}},
	} {
		d := newDesk(t, google, false)
		d.signIn(kim, "")
		d.open(http.MethodGet, consoleURL+"/export/sales?"+query.Encode())
		_, log := d.open(http.MethodGet, consoleURL+"/log")
		require.Contains(t, log, "<bdi>0행 · "+logged+"</bdi>")
	}
}
