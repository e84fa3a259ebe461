// Prepare opens an attempt and returns the arguments for the payment window. It also serves the hosted checkout.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"hanbeon/functions/prepare/preparefn"
	"hanbeon/shared/app"
)

func main() { lambda.Start(preparefn.New(app.OnLambda(app.GatewaySecret, app.APIKeySecret)).Handle) }
