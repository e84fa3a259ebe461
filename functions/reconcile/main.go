// Reconcile runs every minute and does all work that is due, net-cancels first.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-lambda-go/lambdacontext"

	"hanbeon/shared/app"
	"hanbeon/shared/app/background"
	"hanbeon/shared/app/invoke"
)

func main() {
	core := app.OnLambda()
	lambda.Start(background.Reconcile(core, invoke.Starter[background.ReconcileEvent](core, lambdacontext.FunctionName)))
}
