package fakeaws

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strconv"
	"time"
)

// Process is a function's process, attached to a small stand-in for Lambda's runtime API. Unlike [Runtime], it
// finishes init before it gets an event, so that init can be observed apart from the first request.
type Process struct {
	cmd *exec.Cmd
	api *httptest.Server
	// idle receives each time that the function asks for an event. exited is closed when the process has ended.
	idle, exited    chan struct{}
	events, answers chan []byte
}

// StartProcess runs a command as a Lambda function, and returns when its init is over. The function's
// environment is the same as under [StartRuntime].
func StartProcess(ctx context.Context, endpoint string, env map[string]string, log io.Writer, command ...string) (*Process, error) {
	p := &Process{idle: make(chan struct{}, 1), exited: make(chan struct{}), events: make(chan []byte, 1), answers: make(chan []byte, 1)}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /2018-06-01/runtime/invocation/next", p.serveEvent)
	mux.HandleFunc("POST /2018-06-01/runtime/invocation/{id}/{result}", p.takeAnswer)
	p.api = httptest.NewServer(mux)

	p.cmd = exec.CommandContext(ctx, command[0], command[1:]...)
	p.cmd.Env = append(functionEnvironment(endpoint, env), "AWS_LAMBDA_RUNTIME_API="+p.api.Listener.Addr().String())
	p.cmd.Stdout, p.cmd.Stderr = log, log
	if err := p.cmd.Start(); err != nil {
		p.api.Close()
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait() // a function ends only by failing or by being killed
		close(p.exited)
	}()
	if err := p.waitUntilIdle(); err != nil {
		p.api.Close()
		return nil, err
	}
	return p, nil
}

func (p *Process) serveEvent(w http.ResponseWriter, _ *http.Request) {
	const longestTimeout = 15 * time.Minute
	p.idle <- struct{}{}
	select {
	case event := <-p.events:
		w.Header().Set("Lambda-Runtime-Aws-Request-Id", "request")
		w.Header().Set("Lambda-Runtime-Deadline-Ms", strconv.FormatInt(time.Now().Add(longestTimeout).UnixMilli(), 10))
		_, _ = w.Write(event)
	case <-p.exited:
	}
}

func (p *Process) takeAnswer(w http.ResponseWriter, r *http.Request) {
	answer, _ := io.ReadAll(r.Body) // if the process died meanwhile, Invoke reports that
	p.answers <- answer
	w.WriteHeader(http.StatusAccepted)
}

func (p *Process) waitUntilIdle() error {
	select {
	case <-p.idle:
		return nil
	case <-p.exited:
		return errors.New("the function's process ended")
	}
}

// Invoke sends an event, and returns the function's answer once the function has asked for the next event.
func (p *Process) Invoke(event []byte) ([]byte, error) {
	p.events <- event
	if err := p.waitUntilIdle(); err != nil {
		return nil, err
	}
	return <-p.answers, nil
}

// PID returns the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Stop kills the process.
func (p *Process) Stop() {
	_ = p.cmd.Process.Kill()
	<-p.exited
	p.api.Close()
}
