// Package source reads the project's Go source for tests.
package source

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Constants returns the values of a string type's constants. It parses the source in dirs, so that a test
// needs no list that could miss a new value.
func Constants(t *testing.T, typeName string, dirs ...string) (values []string) {
	t.Helper()
	found := Declarations{StoreTags: map[string][]string{}}
	for _, dir := range dirs {
		files, err := filepath.Glob(filepath.Join(dir, "*.go"))
		require.NoError(t, err)
		for _, path := range files {
			require.NoError(t, found.addFile(path))
		}
	}
	for _, constant := range found.Constants {
		if strings.HasSuffix(constant.Type, "."+typeName) {
			values = append(values, constant.Value)
		}
	}
	require.NotEmpty(t, values, typeName)
	return values
}
