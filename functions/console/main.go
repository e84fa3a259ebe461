// Console serves the pages that support and finance work in.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"hanbeon/shared/app"
	"hanbeon/shared/app/consoles"
)

func main() { lambda.Start(consoles.Serve(app.OnLambda()).Handle) }
