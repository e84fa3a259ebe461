// Dispatch follows the table's stream and does an order's new work at once.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"hanbeon/shared/app"
)

func main() { lambda.Start(app.OnLambda().Dispatch) }
