package tests

import (
	"errors"
	"flag"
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

var onlyMainFlows = flag.Bool("main-flows", false, "run only the tests that call mainFlow, in place of -run")

func TestMain(m *testing.M) {
	// The SDK and the emulator make much garbage over a small heap, so collecting less often saves time.
	debug.SetGCPercent(400)
	// Browser tests spend much of their time waiting, so by default more tests run at once than there are cores.
	_ = flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0))) // the flag exists, and takes any number
	flag.Parse()
	if *onlyMainFlows {
		names, err := findMainFlows()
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
// The call does nothing when it runs. Go selects tests only by name, so the -main-flows flag looks for the
// call in the source, and runs the test functions that contain it.
func mainFlow(*testing.T) {}

// findMainFlows returns the names of the tests that call mainFlow. Finding none is an error.
func findMainFlows() (names []string, _ error) {
	paths, _ := filepath.Glob("*_test.go") // the pattern is valid
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, declaration := range file.Decls {
			function, ok := declaration.(*ast.FuncDecl)
			if !ok || !slices.ContainsFunc(slices.Collect(ast.Preorder(function.Body)), isMainFlowMark) {
				continue
			}
			if !strings.HasPrefix(function.Name.Name, "Test") {
				return nil, errors.New(function.Name.Name + " calls mainFlow, which only a test function may do")
			}
			names = append(names, function.Name.Name)
		}
	}
	if len(names) == 0 {
		return nil, errors.New("no test calls mainFlow")
	}
	return names, nil
}

func isMainFlowMark(node ast.Node) bool {
	name, ok := node.(*ast.Ident)
	return ok && name.Name == "mainFlow"
}
