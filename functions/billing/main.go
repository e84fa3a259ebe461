// Billing saves cards, charges them, and every minute renews the subscriptions that are due.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"hanbeon/functions/billing/billingfn"
	"hanbeon/shared/app"
)

func main() { lambda.Start(billingfn.New(app.OnLambda(app.GatewaySecret, app.APIKeySecret))) }
