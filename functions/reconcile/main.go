// Reconcile runs every minute and does all work that is due, net-cancels first.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-lambda-go/lambdacontext"

	"hanbeon/functions/reconcile/reconcilefn"
	"hanbeon/shared/app"
	"hanbeon/shared/app/invoke"
)

func main() {
	core := app.OnLambda(app.GatewaySecret)
	lambda.Start(reconcilefn.New(core, invoke.Starter[reconcilefn.Event](core, lambdacontext.FunctionName)))
}
