// Mutants shows that the checks can fail. It builds the project with a switch on
// each safeguard, by an overlay so that nothing of this is in the code that
// ships, and then turns one off at a time. Run it from the project's root.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"hanbeon/shared/base/clock"
)

// mutant is the project without one safeguard.
type mutant struct {
	safeguard string
	file      string
	// find occurs in the file exactly once. In replace, OFF is true while the safeguard is off.
	find, replace string
	judge         judge
}

// judge is a command that passes with every safeguard, and must fail without its own.
type judge struct {
	// pkg is the package whose tests are run, or commandLine for the program itself.
	pkg  string
	args string
}

const (
	commandLine = ""
	// switchName is the environment variable that names the safeguard to turn off.
	switchName = "HANBEON_MUTANT"
)

func simulated(payments, subscribers string) judge {
	return judge{commandLine, "simulate --seed 1 --payments " + payments + " --subscribers " + subscribers}
}

func tested(pkg, test string) judge {
	return judge{pkg, "-test.failfast -test.timeout 1m -test.run " + test}
}

// failure finds the guarantee or the test that broke.
var failure = regexp.MustCompile(`(?m)^(?:(?:G\d+|an invariant) is broken: .{1,90}|--- FAIL: \w+)`)

var packageClause = regexp.MustCompile(`(?m)^package \w+`)

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "mutants")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	overlay, err := writeOverlay(dir)
	if err != nil {
		return err
	}

	// An argument keeps only the safeguards whose file's path matches it.
	if len(os.Args) > 1 {
		mutants = slices.DeleteFunc(mutants, func(m mutant) bool { return !regexp.MustCompile(os.Args[1]).MatchString(m.file) })
	}
	if len(mutants) == 0 {
		return fmt.Errorf("no safeguard is in a file whose path matches %q", os.Args[1])
	}
	if err := buildJudges(ctx, dir, overlay); err != nil {
		return err
	}

	broke, survivors := make([]string, len(mutants)), make([]error, len(mutants))
	clock.Real{}.Each(len(mutants), 2, func(i int) {
		m := mutants[i]
		out, err := m.judge.run(ctx, dir, m.safeguard)
		if broke[i] = failure.FindString(out); err == nil || broke[i] == "" {
			survivors[i] = fmt.Errorf("nothing broke without: %s\n%.2000s", m.safeguard, out)
		}
	})
	for i, m := range mutants {
		fmt.Printf("%-52s %s\n", m.safeguard, broke[i])
	}
	return errors.Join(survivors...)
}

// buildJudges builds the judges' binaries in dir. It fails unless every judge passes with all the safeguards on, because
// a judge that fails anyway would catch every mutant.
func buildJudges(ctx context.Context, dir, overlay string) error {
	var judges []judge
	var packages []string
	for _, m := range mutants {
		if !slices.Contains(judges, m.judge) {
			judges = append(judges, m.judge)
		}
		if m.judge.pkg != commandLine && !slices.Contains(packages, m.judge.pkg) {
			packages = append(packages, m.judge.pkg)
		}
	}
	// One command builds all the tests, so that the packages that they share are compiled once.
	flags := []string{"-overlay=" + overlay, "-ldflags=-s", "-o=" + dir}
	commands := [][]string{slices.Concat([]string{"build"}, flags, []string{"./cmd/hanbeon"})}
	if len(packages) > 0 {
		commands = append(commands, slices.Concat([]string{"test", "-c", "-vet=off"}, flags, packages))
	}
	for _, args := range commands {
		if out, err := exec.CommandContext(ctx, "go", args...).CombinedOutput(); err != nil {
			return fmt.Errorf("building the judges: %w\n%s", err, out)
		}
	}

	errs := make([]error, len(judges))
	clock.Real{}.Each(len(judges), 2, func(i int) {
		if out, err := judges[i].run(ctx, dir, ""); err != nil || strings.Contains(out, "no tests to run") {
			errs[i] = fmt.Errorf("%s does not pass with every safeguard on:\n%s", judges[i].args, out)
		}
	})
	return errors.Join(errs...)
}

// run runs the judge's binary, which is in dir, without the safeguard that off names.
func (j judge) run(ctx context.Context, dir, off string) (string, error) {
	binary := "hanbeon"
	if j.pkg != commandLine {
		binary = filepath.Base(j.pkg) + ".test"
	}
	cmd := exec.CommandContext(ctx, filepath.Join(dir, binary), strings.Fields(j.args)...)
	cmd.Dir, cmd.Env = j.pkg, append(os.Environ(), switchName+"="+off, "HANBEON_TEST_ALL=1")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// switchedSources gives the text of each file that has a safeguard, with the switches put in. Its error names every
// mutant that no longer fits its file, so that one run shows all that a refactoring has moved.
func switchedSources() (map[string]string, error) {
	sources := map[string]string{}
	var misfits []error
	for _, m := range mutants {
		if sources[m.file] == "" {
			source, err := os.ReadFile(m.file)
			if err != nil {
				misfits = append(misfits, fmt.Errorf("%s: %w", m.safeguard, err))
				continue
			}
			sources[m.file] = string(source)
		}
		if strings.Count(sources[m.file], m.find) != 1 {
			misfits = append(misfits, fmt.Errorf("%s: %s must hold %q exactly once", m.safeguard, m.file, m.find))
		}
		if !strings.Contains(m.replace, "OFF") {
			misfits = append(misfits, fmt.Errorf("%s: the replacement must test OFF, or it changes the code for every judge", m.safeguard))
		}
		sources[m.file] = strings.Replace(sources[m.file], m.find, strings.ReplaceAll(m.replace, "OFF", fmt.Sprintf("(turnedOff == %q)", m.safeguard)), 1)
		clause := packageClause.FindString(sources[m.file])
		sources[filepath.Join(filepath.Dir(m.file), "mutant.go")] = fmt.Sprintf("%s\nimport \"os\"\nvar turnedOff = os.Getenv(%q)\n", clause, switchName)
	}
	return sources, errors.Join(misfits...)
}

// writeOverlay writes the switched sources into dir, and returns the path of the file for go build's -overlay.
func writeOverlay(dir string) (path string, _ error) {
	sources, err := switchedSources()
	if err != nil {
		return "", err
	}
	replace := map[string]string{}
	for file, source := range sources {
		replace[file] = filepath.Join(dir, strings.ReplaceAll(file, string(filepath.Separator), "_"))
		if err := os.WriteFile(replace[file], []byte(source), 0o600); err != nil {
			return "", err
		}
	}
	path = filepath.Join(dir, "overlay.json")
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	return path, errors.Join(err, os.WriteFile(path, overlay, 0o600))
}
