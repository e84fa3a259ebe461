package demoshop

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/gateway/gateways"
)

func TestPages_NameNoGateway(t *testing.T) {
	t.Parallel()
	files, err := fs.Glob(web, "web/*")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		text, err := web.ReadFile(file)
		require.NoError(t, err)
		for _, driver := range gateways.All {
			korean, english := driver.Title()
			for _, name := range []string{string(driver.Name()), korean, english} {
				require.False(t, strings.Contains(strings.ToLower(string(text)), strings.ToLower(name)), "%s names %s", file, name)
			}
		}
	}
}
