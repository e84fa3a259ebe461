// Statements serves the monthly statements that the audit function makes.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"hanbeon/functions/statements/statementsfn"
	"hanbeon/shared/app"
)

func main() { lambda.Start(statementsfn.New(app.OnLambda(app.APIKeySecret)).Handle) }
