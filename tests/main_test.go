package tests

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Go selects tests only by name, so this flag looks for the calls in the source.
var onlyCalling = flag.String("calling", "", "run only the tests that call one of these functions, such as mainFlow,inBackground, in place of -run")

func TestMain(m *testing.M) {
	// The SDK and the emulator make much garbage over a small heap, so collecting less often saves time.
	debug.SetGCPercent(400)
	// Browser tests spend much of their time waiting, so by default more tests run at once than there are cores.
	_ = flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0))) // the flag exists, and takes any number
	flag.Parse()
	if *onlyCalling != "" {
		names, err := findTestsCalling(strings.Split(*onlyCalling, ","))
		if err != nil {
			log.Fatal(err)
		}
		_ = flag.Set("test.run", "^("+strings.Join(names, "|")+")$") // the flag exists, and takes any text
	}
	m.Run()
	if chromium.stop != nil {
		chromium.stop()
	}
}

// mainFlow marks a test that CI runs a second time, on moto. The embedded emulator accepts requests that
// DynamoDB refuses, and moto is too slow for every test. So the marked tests must, between them, make every
// kind of DynamoDB request: mark a test if it is the first to make a new kind.
//
// The call does nothing when it runs. Put it in the test function itself, where the flag -calling finds it.
func mainFlow(*testing.T) {}

// findTestsCalling returns the names of the test functions that mention any of the given functions or methods. A
// function that no test mentions is an error, so that a rename cannot silently shrink what CI runs.
func findTestsCalling(functions []string) (names []string, _ error) {
	unseen := slices.Clone(functions)
	paths, _ := filepath.Glob("*_test.go") // the pattern is valid
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, declaration := range file.Decls {
			test, ok := declaration.(*ast.FuncDecl)
			if !ok {
				continue
			}
			for node := range ast.Preorder(test.Body) {
				switch name, ok := node.(*ast.Ident); {
				case !ok || !slices.Contains(functions, name.Name):
				case strings.HasPrefix(test.Name.Name, "Test"):
					names = append(names, test.Name.Name)
					unseen = slices.DeleteFunc(unseen, func(function string) bool { return function == name.Name })
				case name.Name == "mainFlow":
					return nil, fmt.Errorf("%s calls mainFlow, which only a test function may do", test.Name.Name)
				}
			}
		}
	}
	if len(unseen) > 0 {
		return nil, fmt.Errorf("no test calls %v", unseen)
	}
	return slices.Compact(names), nil
}
