package tests

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/tests/testkit"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func codeBlocks(t *testing.T, path, language string) (blocks []string) {
	t.Helper()
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(readFile(t, path), -1) {
		blocks = append(blocks, match[1])
	}
	require.NotEmpty(t, blocks)
	return blocks
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	return string(encoded)
}

// runIn runs a command that must succeed, and returns its output. As in a shell, leading NAME=value words set its
// environment.
func runIn(t *testing.T, dir string, words ...string) string {
	t.Helper()
	n := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(word, "=") })
	command := exec.CommandContext(t.Context(), words[n], words[n+1:]...)
	var complaints strings.Builder
	command.Dir, command.Env, command.Stderr = dir, append(os.Environ(), words[:n]...), &complaints
	out, err := command.Output()
	require.NoError(t, err, "%s\n%s%s", words[n:], out, &complaints)
	return string(out)
}

// npmFile returns the path of a file among the packages that these tests check against.
func npmFile(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs("types/node_modules/" + name)
	require.NoError(t, err)
	_, err = os.Stat(path)
	testkit.Need(t, "npm ci in tests/types", err == nil)
	return path
}
