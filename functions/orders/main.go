// Orders serves the shop's routes: orders, refunds, cash receipts, events, cases, audits, gateways and staff.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"hanbeon/functions/orders/ordersfn"
	"hanbeon/shared/app"
	"hanbeon/shared/app/alarms"
)

func main() {
	lambda.Start(ordersfn.New(alarms.Attach(app.OnLambda(app.GatewaySecret, app.APIKeySecret, app.BuyerKeySecret))).Handle)
}
