package simulator

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Generic code asks what a gateway can do, and never which gateway it is. So a new gateway changes none of that code.
func TestGenericCodeNamesNoGateway(t *testing.T) {
	t.Parallel()
	root := os.DirFS("..")
	exceptions := []string{
		"simulator/mutants", // a mutant names the file of its safeguard
		// These name wallets and banks, some of which share their name with a gateway.
		"shared/payments/payment/method.go", "shared/payments/payment/details.go", "shared/payments/payment/bank.go",
	}
	checked := 0
	for _, folder := range []string{"shared/payments", "simulator", "probe"} {
		require.NoError(t, fs.WalkDir(root, folder, func(file string, _ fs.DirEntry, err error) error {
			excepted := slices.ContainsFunc(exceptions, func(prefix string) bool { return strings.HasPrefix(file, prefix) })
			isGatewaysOwn := folder == "probe" && anyGatewayName.MatchString(file)
			if err != nil || path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") || excepted || isGatewaysOwn {
				return err
			}
			source, err := fs.ReadFile(root, file)
			assert.Empty(t, gatewayNamesIn(source), file)
			checked++
			return err
		}))
	}
	require.Greater(t, checked, 100)
}

func TestGatewayNamesIn(t *testing.T) {
	t.Parallel()
	source := `package p // Toss
		import "hanbeon/sandbox/faketoss"
		func isToss() string { return "NICE Pay" /* nicepay */ }`
	require.Equal(t, []string{`"hanbeon/sandbox/faketoss"`, "isToss", `"NICE Pay"`}, gatewayNamesIn([]byte(source)))
}

var anyGatewayName = regexp.MustCompile("(?i)" + strings.ReplaceAll(strings.Join(gatewayNames, "|"), "pay", "[ _]?pay"))

// gatewayNamesIn returns the identifiers and literals of a Go file that have a gateway's name in them.
func gatewayNamesIn(source []byte) (found []string) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
		if anyGatewayName.MatchString(text) {
			found = append(found, text)
		}
	}
	return found
}
