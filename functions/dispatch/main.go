// Dispatch reads the table's stream, and does a record's new work without waiting for a schedule.
package main

import (
	"context"
	"os"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-lambda-go/lambdacontext"

	"hanbeon/functions/dispatch/dispatchfn"
	"hanbeon/shared/app"
	"hanbeon/shared/app/invoke"
)

func main() {
	core := app.OnLambda(app.GatewaySecret, app.EventsSecret)
	start := dispatchfn.Starters{
		Billing:  invoke.Starter[app.RenewEvent](core, core.Settings.BillingFunction),
		Dispatch: invoke.Starter[dispatchfn.Event](core, lambdacontext.FunctionName),
	}
	// `sam local invoke` runs one invocation, which cannot start another. So that invocation makes the look-ups.
	if os.Getenv("AWS_SAM_LOCAL") != "" {
		start.Dispatch = func(ctx context.Context, event dispatchfn.Event) error {
			return dispatchfn.New(core, start)(ctx, event)
		}
	}
	lambda.Start(dispatchfn.New(core, start))
}
