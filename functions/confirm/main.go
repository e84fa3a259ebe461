// Confirm takes a payment exactly once, and serves the page that buyers return to.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"hanbeon/shared/app"
)

func main() { lambda.Start(app.OnLambda().Confirm().Handle) }
