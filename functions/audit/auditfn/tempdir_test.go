//go:build unix

package auditfn_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/functions/audit/auditfn"
	"hanbeon/shared/base/spool"
)

func TestUseEmptyTempDir_RemovesWhatAKilledProcessLeft(t *testing.T) {
	tmp := t.TempDir()
	startProcess := func() {
		t.Setenv("TMPDIR", tmp)
		require.NoError(t, auditfn.UseEmptyTempDir())
	}
	files := func() (names []string) {
		require.NoError(t, filepath.WalkDir(tmp, func(_ string, entry os.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				names = append(names, strings.TrimRight(entry.Name(), "0123456789"))
			}
			return err
		}))
		return names
	}
	require.NoError(t, os.WriteFile(filepath.Join(tmp, "of-an-extension"), nil, 0o600))

	// The process dies in the middle of an upload, while a spool has its rows on disk.
	startProcess()
	upload, err := os.CreateTemp("", "statement") //nolint:usetesting // the default folder is under test
	require.NoError(t, err)
	require.NoError(t, upload.Close())
	var rows spool.Groups[string]
	defer rows.Close()
	require.NoError(t, rows.Add("", make([]byte, 8<<20)))
	require.ElementsMatch(t, []string{"spool", "statement", "of-an-extension"}, files())

	startProcess()
	require.Equal(t, []string{"of-an-extension"}, files())
}
