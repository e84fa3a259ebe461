// Prepare opens an attempt and returns the arguments for the payment window.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"hanbeon/shared/app"
)

func main() { lambda.Start(app.OnLambda().Prepare().Handle) }
