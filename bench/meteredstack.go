package main

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"sync"

	"github.com/aws/aws-lambda-go/events"

	"hanbeon/sandbox"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/payments/payment"
	"hanbeon/tests/testkit/fakeaws"
)

// meteredStack is a sandbox whose API Gateway passes each request to the function's real binary, so that the
// function's processor time can be measured.
type meteredStack struct {
	*rig
	ctx   context.Context
	cloud *cloud
	// cli is the path of the hanbeon command.
	cli string

	mu        sync.Mutex
	functions map[string]*fakeaws.Process
	// spent is the functions' processor time so far, in milliseconds.
	spent float64
}

// cost is what one use of a feature took. The times are milliseconds of processor time.
type cost struct {
	functions float64
	// caller is the time of the hanbeon command or of the package.
	caller float64
	// calls counts the functions' calls to DynamoDB.
	calls float64
}

// newMeteredStack starts a stack with the settings in env. Until [meteredStack.deploy], the sandbox serves the
// requests itself, which fills the stack faster.
func newMeteredStack(ctx context.Context, env map[string]string) *meteredStack {
	s := &meteredStack{ctx: ctx}
	s.rig = newRig(ctx, sandbox.Options{NoWebhooks: true, NoStream: true, WrapAPI: s.serve}, env, nil)
	return s
}

// deploy starts the real binaries, with the keys of the named gateways.
func (s *meteredStack) deploy(gateways ...payment.GatewayName) {
	s.cloud = newCloud(s.ctx, s.rig, gateways...)
	console, timing := s.Settings.Console, s.Settings.Timing
	maps.Copy(s.cloud.env, map[string]string{
		"PUBLIC_URL": s.URL, "CONSOLE_OIDC_ISSUER": console.Issuer, "CONSOLE_OIDC_CLIENT_ID": console.ClientID,
		"CONSOLE_OIDC_CLIENT_SECRET_ID": newSecret(s.ctx, console.ClientSecret),
		"TABLE_IS_ADOPTED":              strconv.FormatBool(s.Settings.TableIsAdopted),
		"TMPDIR":                        must(os.MkdirTemp(s.cloud.dir, "tmp")),

		"GATEWAY_TIMEOUT": timing.GatewayTimeout.String(), "LOCK_LEASE": timing.LockLease.String(),
		"STUCK_AFTER": timing.StuckAfter.String(), "WATCH_FOR": timing.WatchFor.String(),

		// The sandbox has no alarm topics.
		"ALARM_TOPIC_ARN": "", "URGENT_ALARM_TOPIC_ARN": "", "MORNING_ALARM_TOPIC_ARN": "",
	})
	s.cli = buildCommand(s.ctx, s.cloud.dir)
	functions := map[string]*fakeaws.Process{}
	for _, f := range fakeaws.Template().Functions {
		if len(f.Routes) > 0 || f.Name == "audit" {
			functions[f.Name] = s.cloud.startFunction(s.ctx, f.Name)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.functions = functions
}

func (s *meteredStack) close() {
	for _, function := range s.functions {
		function.Stop()
	}
	s.cloud.close()
	s.Close()
}

func (s *meteredStack) serve(function string, inSandbox sandbox.APIHandler) sandbox.APIHandler {
	return func(ctx context.Context, event events.APIGatewayV2HTTPRequest) (resp events.APIGatewayV2HTTPResponse, err error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.functions == nil {
			return inSandbox(ctx, event)
		}
		err = json.Unmarshal(s.invoke(function, must(json.Marshal(event))), &resp)
		// On AWS, the stream would pass these two requests on to the audit function.
		switch event.RouteKey {
		case "POST /audits/{day}":
			s.invoke("audit", streamEvent("AUDIT#"+event.PathParameters["day"], "REQUEST"))
		case "POST /statements/{month}":
			s.invoke("audit", statementRequested(books.Month(event.PathParameters["month"])))
		}
		return resp, err
	}
}

// invoke must be called with s.mu held.
func (s *meteredStack) invoke(function string, event []byte) (answer []byte) {
	process := s.functions[function]
	s.spent += processorTimeFor(process.PID(), func() { answer = must(process.Invoke(event)) })
	return answer
}

// measure returns what the functions spend while use runs.
func (s *meteredStack) measure(use func()) cost {
	total := func() (functions, calls float64) {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.spent, float64(s.cloud.dynamoDB.calls.Load())
	}
	functionsBefore, callsBefore := total()
	use()
	functions, calls := total()
	return cost{functions: functions - functionsBefore, calls: calls - callsBefore}
}

// measureCommand runs the hanbeon command, which must succeed.
func (s *meteredStack) measureCommand(args ...string) cost {
	command := exec.CommandContext(s.ctx, s.cli, args...)
	command.Dir, command.Env = s.cloud.dir, []string{"HANBEON_URL=" + s.URL, "HANBEON_API_KEY=" + sandbox.APIKey}
	spent := s.measure(func() {
		output, err := command.CombinedOutput()
		check(err == nil, "hanbeon %s: %v: %s", args, err, output)
	})
	spent.caller = millis(processorTimeOfEnded(command))
	return spent
}

// get and post send a request with the shop's API key, which must succeed.

func (s *meteredStack) get(path string, into any) {
	must(s.shop.Do(s.ctx, http.MethodGet, path, nil, into))
}

func (s *meteredStack) post(path string, body, into any) {
	must(s.shop.Do(s.ctx, http.MethodPost, path, body, into))
}
