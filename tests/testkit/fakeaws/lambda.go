package fakeaws

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// BuildBootstrap builds a function's binary with the flags of a deployment, but for the local OS and processor.
func BuildBootstrap(ctx context.Context, root, function, dir string) (string, error) {
	path := filepath.Join(dir, function, "bootstrap")
	build := exec.CommandContext(ctx, "go", "build", "-tags=lambda.norpc", "-ldflags=-s", "-o", path, "./functions/"+function)
	build.Dir, build.Env = root, append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w: %s", function, err, out)
	}
	return path, nil
}

// Runtime is one instance of AWS's Lambda runtime emulator. It handles one invocation at a time, and restarts
// the function if its process has died.
type Runtime struct {
	url string
	cmd *exec.Cmd
}

// StartRuntime runs a command as a Lambda function. The function inherits no environment variables. It gets only
// env, and dummy credentials for the AWS emulator at endpoint.
func StartRuntime(ctx context.Context, emulator, endpoint string, env map[string]string, log io.Writer, command ...string) (*Runtime, error) {
	addresses, err := freeAddresses(ctx)
	if err != nil {
		return nil, err
	}
	args := append([]string{"--runtime-interface-emulator-address", addresses[0], "--runtime-api-address", addresses[1]}, command...)
	r := &Runtime{url: "http://" + addresses[0] + "/2015-03-31/functions/function/invocations", cmd: exec.CommandContext(ctx, emulator, args...)}
	r.cmd.Stdout, r.cmd.Stderr, r.cmd.WaitDelay = log, log, time.Second
	r.cmd.Env = functionEnvironment(endpoint, env)
	if err := r.cmd.Start(); err != nil {
		return nil, err
	}
	// The emulator does not announce that it is ready, so poll until its port is open.
	for range 3000 {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", addresses[0])
		if err == nil {
			return r, conn.Close()
		}
		time.Sleep(5 * time.Millisecond)
	}
	r.Stop()
	return nil, errors.New("the runtime emulator did not start")
}

func functionEnvironment(endpoint string, env map[string]string) []string {
	variables := []string{
		"AWS_REGION=ap-northeast-2", "AWS_ENDPOINT_URL=" + endpoint, "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test",
	}
	for name, value := range env {
		variables = append(variables, name+"="+value)
	}
	return variables
}

// portsTried counts the ports that this process has tried, so that no two emulators get the same port.
var portsTried atomic.Int64

// freeAddresses finds two free ports for an emulator, which cannot be given port 0. They lie below the range from which
// Linux answers port 0. Otherwise another test's server could take a port before the emulator has opened it.
func freeAddresses(ctx context.Context) (addresses [2]string, err error) {
	const firstPort, ports = 20_000, 12_000
	start := int64(os.Getpid()) * 200 // keeps two test processes apart
	for found, tries := 0, 0; found < len(addresses); tries++ {
		address := fmt.Sprintf("127.0.0.1:%d", firstPort+(start+portsTried.Add(1))%ports)
		if listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address); err == nil {
			_ = listener.Close() // nothing was accepted
			addresses[found] = address
			found++
		} else if tries > 100 {
			return addresses, err
		}
	}
	return addresses, nil
}

// Invoke sends an event to the function, and returns the emulator's response. After a timeout the response is
// plain text. If the process died, the response is a JSON error object.
func (r *Runtime) Invoke(ctx context.Context, event []byte) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url, bytes.NewReader(event))
	if err != nil {
		return nil, err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return io.ReadAll(resp.Body)
}

// Function returns the function's running process. It needs Linux.
func (r *Runtime) Function() (*os.Process, error) {
	stats, _ := filepath.Glob("/proc/[0-9]*/stat") // the pattern is valid
	for _, path := range stats {
		stat, _ := os.ReadFile(path) // the process may have gone
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) > 1 && fields[0] != "Z" && fields[1] == strconv.Itoa(r.cmd.Process.Pid) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			return os.FindProcess(pid)
		}
	}
	return nil, errors.New("the function is not running")
}

// Stop kills the emulator and its function.
func (r *Runtime) Stop() {
	function, err := r.Function()
	_ = r.cmd.Process.Kill()
	if err == nil {
		_ = function.Kill()
	}
	_ = r.cmd.Wait()
}
