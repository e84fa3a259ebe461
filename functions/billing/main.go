// Billing saves cards, charges them, and every minute renews the subscriptions that are due.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"hanbeon/shared/app"
	"hanbeon/shared/app/recurring"
)

func main() { lambda.Start(recurring.Handler(app.OnLambda())) }
