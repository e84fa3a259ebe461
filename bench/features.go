package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/aws/aws-lambda-go/events"

	"hanbeon/sandbox"
	"hanbeon/shared/base/clock"
	"hanbeon/tests/testkit"
)

var (
	smallStack = flag.Int("small", 300, "the orders of the smaller stack in the part features; the larger has ten times as many")
	rounds     = flag.Int("rounds", 7, "how often the part features uses each feature")
)

// tour uses each feature of one stack as its users would. The real binaries serve the sandbox's API Gateway.
type tour struct {
	*rig
	ctx     context.Context
	cloud   *cloud
	browser http.Client
	// cli is the path of the hanbeon command.
	cli string

	mu        sync.Mutex
	functions map[string]*testkit.Process
	// spent is the processor time of the functions and of the caller's program in the present step, in milliseconds.
	spent struct{ functions, caller float64 }

	steps   []string
	samples map[string]*stepSamples
}

type stepSamples struct{ functions, caller, calls []float64 }

// timeFeatures prints what each feature costs on a small stack, and on one ten times larger.
func timeFeatures(ctx context.Context) {
	buildPeer(ctx)
	small := newTour(ctx, *smallStack)
	defer small.close()
	large := newTour(ctx, 10**smallStack)
	defer large.close()
	for round := range *rounds + 1 {
		for _, t := range []*tour{small, large} {
			t.useEverything()
			if round == 0 { // it met cold functions
				t.steps, t.samples = nil, map[string]*stepSamples{}
			}
		}
	}
	fmt.Println("| Feature | Functions, ms | Ten times larger | DynamoDB calls | Ten times larger | Caller, ms | Ten times larger |")
	for _, name := range small.steps {
		s, l := small.samples[name], large.samples[name]
		fmt.Printf("| %s | %.1f | %.1f | %.0f | %.0f | %.1f | %.1f |\n",
			name, median(s.functions), median(l.functions), median(s.calls), median(l.calls), median(s.caller), median(l.caller))
	}
}

// newTour starts a stack with that many paid orders, a quarter as many with trouble, and a tenth as many members.
func newTour(ctx context.Context, orders int) *tour {
	t := &tour{ctx: ctx, browser: http.Client{Jar: must(cookiejar.New(nil))}, samples: map[string]*stepSamples{}}
	t.rig = newRig(ctx, sandbox.Options{NoWebhooks: true, NoStream: true, WrapAPI: t.serve}, nil, nil)
	t.seed(ctx, 0, orders, true)
	t.seedTrouble(ctx, 0, orders/troubleEvery)
	cards := t.savedCards(ctx, orders/10)
	clock.Real{}.Each(len(cards), 4, func(i int) { t.subscribeLater(cards[i]) })

	t.cloud = newCloud(ctx, t.rig)
	console := t.Settings.Console
	maps.Copy(t.cloud.env, map[string]string{
		"PUBLIC_URL": t.URL, "CONSOLE_OIDC_ISSUER": console.Issuer, "CONSOLE_OIDC_CLIENT_ID": console.ClientID,
		"CONSOLE_OIDC_CLIENT_SECRET_ID": newSecret(ctx, console.ClientSecret),
	})
	t.cli = filepath.Join(t.cloud.dir, "hanbeon")
	try(exec.CommandContext(ctx, "go", "build", "-o", t.cli, "./cmd/hanbeon").Run())
	functions := map[string]*testkit.Process{}
	for _, f := range testkit.Template().Functions {
		if len(f.Routes) > 0 {
			functions[f.Name] = t.cloud.start(ctx, t.cloud.build(ctx, f.Name))
		}
	}
	t.mu.Lock()
	t.functions = functions
	t.mu.Unlock()
	t.signIn()
	return t
}

func (t *tour) close() {
	for _, function := range t.functions {
		function.Stop()
	}
	t.cloud.close()
	t.Close()
}

// serve passes a request to the function's real binary. While the stack is being filled, the sandbox serves it.
func (t *tour) serve(function string, inSandbox sandbox.APIHandler) sandbox.APIHandler {
	return func(ctx context.Context, event events.APIGatewayV2HTTPRequest) (resp events.APIGatewayV2HTTPResponse, err error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		process := t.functions[function]
		if process == nil {
			return inSandbox(ctx, event)
		}
		request := must(json.Marshal(event))
		var answer []byte
		t.spent.functions += processorTimeFor(process.PID(), func() { answer = must(process.Invoke(request)) })
		err = json.Unmarshal(answer, &resp)
		return resp, err
	}
}

// step measures one use of a feature.
func (t *tour) step(name string, use func()) {
	t.mu.Lock()
	t.spent.functions, t.spent.caller = 0, 0
	t.mu.Unlock()
	t.cloud.dynamoDB.calls.Store(0)
	use()

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.samples[name] == nil {
		t.steps, t.samples[name] = append(t.steps, name), new(stepSamples)
	}
	s := t.samples[name]
	s.functions, s.caller = append(s.functions, t.spent.functions), append(s.caller, t.spent.caller)
	s.calls = append(s.calls, float64(t.cloud.dynamoDB.calls.Load()))
}
