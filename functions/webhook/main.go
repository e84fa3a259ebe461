// Webhook receives a gateway's webhook, and schedules a look-up of the order that the webhook is about.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"hanbeon/functions/webhook/webhookfn"
	"hanbeon/shared/app"
)

func main() { lambda.Start(webhookfn.New(app.OnLambda(app.GatewaySecret)).Handle) }
