package main

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"hanbeon/shared/base/clock"
)

type importReport struct{ Imported, AlreadyImported int }

// importMembers times `hanbeon import` against a new `hanbeon sandbox` with its default settings, for each size.
func importMembers(ctx context.Context) {
	dir := must(os.MkdirTemp("", "bench"))
	defer os.RemoveAll(dir)
	program, file := buildCommand(ctx, dir), filepath.Join(dir, "members.csv")
	for _, rows := range []int{2000, 20_000} {
		try(os.WriteFile(file, []byte(madeUpMembers(rows)), 0o600))
		server := exec.CommandContext(ctx, program, "sandbox", "--listen", "127.0.0.1:0")
		url := startSandboxProgram(server)
		for _, run := range []struct {
			name string
			want importReport
		}{{"import", importReport{Imported: rows}}, {"the same file again", importReport{AlreadyImported: rows}}} {
			command := exec.CommandContext(ctx, program, "import", file, "--url", url, "--yes", "--json")
			var report importReport
			inSandbox := processorTimeFor(server.Process.Pid, func() { try(json.Unmarshal(must(command.Output()), &report)) })
			check(report == run.want, "%s: %+v", run.name, report)
			fmt.Printf("%d rows, %s: processor time %.1f s in the command and %.1f s in the sandbox\n",
				rows, run.name, processorTimeOfEnded(command).Seconds(), inSandbox/1000)
		}
		try(server.Process.Kill())
		_ = server.Wait() // it was killed
	}
}

// startSandboxProgram returns the sandbox's URL once it is ready.
func startSandboxProgram(server *exec.Cmd) (url string) {
	lines := bufio.NewScanner(must(server.StderrPipe()))
	try(server.Start())
	for lines.Scan() && !strings.HasPrefix(lines.Text(), "Ready") {
		if rest, found := strings.CutPrefix(lines.Text(), "Demo shop and API"); found {
			url = strings.TrimSpace(rest)
		}
	}
	check(url != "", "the sandbox did not start")
	return url
}

// madeUpMembers returns monthly members whose dates are spread over the next 30 days.
func madeUpMembers(n int) string {
	var file strings.Builder
	file.WriteString("reference,customerId,billingKey,customerKey,amount,orderName,interval,paidThrough,product\n")
	for i := range n {
		key := sha256.Sum256(fmt.Append(nil, i))
		fmt.Fprintf(&file, "old-%[1]d,member-%[1]d,%[2]s,shop_%[1]d,9900,감귤 클럽 월 회비,month,%[3]s,club\n",
			i, base64.URLEncoding.EncodeToString(key[:]), clock.DayOf(time.Now().AddDate(0, 0, 1+i%30)))
	}
	return file.String()
}
