package main

import (
	"crypto/rand"
	"os/exec"
	"strconv"
	"strings"

	"hanbeon/sandbox"
)

func (t *tour) useCommandLine(orderNo string) {
	for _, args := range [][]string{
		{"show", orderNo},
		{"search", "15000"},
		{"list"},
		{"cases"},
		{"subscriptions"},
		{"refund", orderNo, "--amount=700", "--reason=반품", "--operator=support", "--yes"},
		{"staff", "add", rand.Text() + "@shop.example", "--role=support"},
		{"doctor"},
		{"audit", "today"},
		{"statement", "this", "--remake"},
	} {
		t.record(feature{"Command line", args[0]}, t.measureCommand(args...))
	}
}

// usePackage has bench/peer/client.js make each call many times, and records the cost of one call.
func (t *tour) usePackage(orderNo string) {
	const times = 20
	for _, call := range []string{"createOrder", "getOrder", "listOrders"} {
		node := exec.CommandContext(t.ctx, "node", "bench/peer/node_modules/.peer/client.cjs", t.URL, sandbox.APIKey, call, orderNo, strconv.Itoa(times))
		var printed []byte
		all := t.measure(func() { printed = must(node.Output()) })
		caller := must(strconv.ParseFloat(strings.TrimSpace(string(printed)), 64))
		// The program makes one more call first, in which Node loads fetch.
		t.record(feature{"Package", call}, cost{functions: all.functions / (times + 1), caller: caller, calls: all.calls / (times + 1)})
	}
}
