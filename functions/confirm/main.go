// Confirm takes a payment exactly once, and serves the page that buyers return to.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"hanbeon/functions/confirm/confirmfn"
	"hanbeon/shared/app"
)

func main() { lambda.Start(confirmfn.New(app.OnLambda(app.GatewaySecret, app.APIKeySecret)).Handle) }
