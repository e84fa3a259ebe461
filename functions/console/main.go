// Console serves the pages that support and finance work in.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"hanbeon/functions/console/consolefn"
	"hanbeon/shared/app"
)

func main() { lambda.Start(consolefn.New(app.OnLambda(app.GatewaySecret, app.ConsoleSecret)).Handle) }
