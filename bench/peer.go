package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"hanbeon/sandbox"
	"hanbeon/shared/gateway/toss"
	"hanbeon/tests/testkit/fakeaws"
)

var (
	coldStarts = flag.Int("starts", 30, "how many processes the part peer starts for each side")
	longRun    = flag.Int("payments", 2000, "how many payments the part peer's longest process takes")
)

const (
	// youngRequests is how many requests each started process serves.
	youngRequests = 20
	// handlerSlowdown is how much longer work takes in a 256 MB function's handler than on a whole core.
	handlerSlowdown = 7
)

// contender is one side of the comparison: hanbeon, the peer, or the peer with priming.
type contender struct {
	program program
	// figures holds the samples of each row of the table.
	figures map[string][]float64
}

func (c *contender) add(row string, sample float64) { c.figures[row] = append(c.figures[row], sample) }

// The rows of the table. Times are processor time.
const (
	rowInit          = "init, ms"
	rowFirst         = "first request, ms"
	rowCold          = "cold to a paid order (init + 7 x first), ms"
	rowYoung         = "warm, mean of requests 2 to 20, ms"
	rowReconnect     = "the next, on a new connection to the gateway, ms"
	rowYoungMemory   = "peak memory by then, MiB"
	rowSettled       = "warm, mean of the long run's last half, ms"
	rowReplay        = "a replay, likewise, ms"
	rowMemory        = "peak memory after the long run, MiB"
	rowCalls         = "DynamoDB calls of a confirm"
	rowCallsOfReplay = "DynamoDB calls of a replay"
)

// comparison runs the contenders in turn, on one emulator and one gateway.
type comparison struct {
	*rig
	cloud      *cloud
	contenders []*contender
	paid       int
}

// buildNodePrograms bundles the programs in bench/peer: the peer, and the caller of the npm package.
func buildNodePrograms(ctx context.Context) {
	for _, args := range [][]string{{"ci", "--silent"}, {"run", "--silent", "build"}} {
		npm := exec.CommandContext(ctx, "npm", args...)
		npm.Dir, npm.Stderr = "bench/peer", os.Stderr
		try(npm.Run())
	}
}

func besidePeer(ctx context.Context) {
	buildNodePrograms(ctx)
	d := &comparison{rig: newRig(ctx, sandbox.Options{NoWebhooks: true, NoStream: true}, nil, nil)}
	defer d.Close()
	d.cloud = newCloud(ctx, d.rig, toss.Name)
	defer d.cloud.close()
	node, peer := must(exec.LookPath("node")), must(filepath.Abs("bench/peer/node_modules/.peer/peer.cjs"))
	for _, p := range []program{d.cloud.build(ctx, "confirm"), {command: []string{node, peer}}, {command: []string{node, peer, "primed"}}} {
		d.contenders = append(d.contenders, &contender{p, map[string][]float64{}})
	}
	for _, name := range []string{"PEER_KEYS_TABLE", "PEER_ATTEMPTS_TABLE"} {
		d.cloud.env[name] = name
		try(fakeaws.Template().CreateTable(ctx, fakeaws.Client(), "LocksTable", name)) // any table keyed by pk
	}

	for range *coldStarts {
		for _, c := range d.contenders {
			d.runYoungProcess(ctx, c)
		}
	}
	d.runLong(ctx)
	ledger := d.toss.Entries("")
	check(len(ledger) == d.paid && ledger.Net() == int64(d.paid)*price, "the ledger has %d entries for %d payments", len(ledger), d.paid)

	fmt.Printf("%-50s %8s %15s %15s\n", "medians", "hanbeon", "peer", "primed peer")
	for _, row := range []string{rowInit, rowFirst, rowCold, rowYoung, rowReconnect, rowYoungMemory, rowSettled, rowReplay, rowMemory, rowCalls, rowCallsOfReplay} {
		ours := median(d.contenders[0].figures[row])
		fmt.Printf("%-50s %8.2f", row, ours)
		for _, c := range d.contenders[1:] {
			fmt.Printf(" %8.2f %5.1fx", median(c.figures[row]), median(c.figures[row])/ours)
		}
		fmt.Println()
	}
}

// newEvents returns confirms that any contender could act on.
func (d *comparison) newEvents(ctx context.Context, n int) (confirms [][]byte) {
	for range n {
		c := d.newCheckout(ctx)
		attempt := must(attributevalue.MarshalMap(map[string]any{"pk": c.body["orderId"], "phase": "READY", "amount": price, "checkoutToken": c.token}))
		must(d.store.Client.PutItem(ctx, &dynamodb.PutItemInput{TableName: new(d.cloud.env["PEER_ATTEMPTS_TABLE"]), Item: attempt}))
		confirms = append(confirms, must(json.Marshal(events.APIGatewayV2HTTPRequest{
			Version: "2.0", RouteKey: "POST /payments/confirm", RawPath: "/payments/confirm", Body: string(must(json.Marshal(c.body))),
			Headers:        map[string]string{"content-type": "application/json", "authorization": "Bearer " + c.token},
			RequestContext: events.APIGatewayV2HTTPRequestContext{DomainName: "api.shop.example", RequestID: rand.Text()},
		})))
	}
	d.paid += n
	return confirms
}

// confirm sends the events one after another, and returns the mean processor time to an answer of COMPLETED.
func confirm(p *fakeaws.Process, confirms ...[]byte) float64 {
	return processorTimeFor(p.PID(), func() {
		for _, event := range confirms {
			answer := must(p.Invoke(event))
			check(bytes.Contains(answer, []byte(`"statusCode":200`)) && bytes.Contains(answer, []byte("COMPLETED")), "confirm answered %s", answer)
		}
	}) / float64(len(confirms))
}

// runYoungProcess measures a process from its start. In a small shop, few processes serve many more requests.
func (d *comparison) runYoungProcess(ctx context.Context, c *contender) {
	confirms := d.newEvents(ctx, youngRequests+1)
	p := d.cloud.start(ctx, c.program)
	defer p.Stop()
	start := millis(processorTimeOf(p.PID()))
	first := confirm(p, confirms[0])
	c.add(rowInit, start)
	c.add(rowFirst, first)
	c.add(rowCold, start+handlerSlowdown*first)
	c.add(rowYoung, confirm(p, confirms[1:youngRequests]...))
	d.cloud.gateways[toss.Name].CloseClientConnections()
	c.add(rowReconnect, confirm(p, confirms[youngRequests]))
	c.add(rowYoungMemory, peakMiBOf(p.PID()))
}

// runLong measures processes that have had time to settle, which matters to Node's compiler.
func (d *comparison) runLong(ctx context.Context) {
	const batch = 50
	var processes []*fakeaws.Process
	for _, c := range d.contenders {
		processes = append(processes, d.cloud.start(ctx, c.program))
	}
	for done := 0; done < *longRun; done += batch {
		for i, c := range d.contenders {
			confirms := d.newEvents(ctx, batch)
			// The second pass sends the same events again, so each is a replay.
			for _, pass := range []struct{ timeRow, callsRow string }{{rowSettled, rowCalls}, {rowReplay, rowCallsOfReplay}} {
				d.cloud.dynamoDB.calls.Store(0)
				if took := confirm(processes[i], confirms...); done >= *longRun/2 {
					c.add(pass.timeRow, took)
					c.add(pass.callsRow, float64(d.cloud.dynamoDB.calls.Load())/batch)
				}
			}
		}
	}
	for i, c := range d.contenders {
		c.add(rowMemory, peakMiBOf(processes[i].PID()))
		processes[i].Stop()
	}
}
