package main

import (
	"context"
	"fmt"
	"time"

	"hanbeon/sandbox"
	"hanbeon/shared/gateway/toss"
	"hanbeon/shared/web/wire"
)

// restoreLostPayments measures `hanbeon restore` on a restored table that has lost every order.
func restoreLostPayments(ctx context.Context) {
	for _, payments := range []int{*smallStack, 10 * *smallStack} {
		lost := newRig(ctx, sandbox.Options{NoStream: true, NoWebhooks: true}, nil, nil)
		lost.seedPaid(ctx, 0, payments)
		restored := newMeteredStack(ctx, map[string]string{
			"TABLE_IS_ADOPTED": "true", "TOSS_API_URL": lost.Settings.Gateways[toss.Name].URL,
			// The hold cannot be lifted until WATCH_FOR has passed, which is an hour in production.
			"GATEWAY_TIMEOUT": "5s", "LOCK_LEASE": "6s", "STUCK_AFTER": "7s", "WATCH_FOR": "7s",
		})
		restored.deploy(toss.Name)
		time.Sleep(restored.Settings.Timing.WatchFor)

		start := time.Now()
		spent := restored.measureCommand("restore", "--finish", "--operator=support", "--yes")
		took := time.Since(start)
		var status wire.Restore
		restored.get("/restore", &status)
		check(status.Adopted == payments, "%d of %d payments were recorded", status.Adopted, payments)
		fmt.Printf("%d lost payments recorded in %.1f s; processor time %.0f ms in the functions and %.0f ms in the command; %.0f DynamoDB calls\n",
			payments, took.Seconds(), spent.functions, spent.caller, spent.calls)
		restored.close()
		lost.Close()
	}
}
