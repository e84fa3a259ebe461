// Dispatch follows the table's stream and does a record's new work at once.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"hanbeon/shared/app"
	"hanbeon/shared/app/background"
	"hanbeon/shared/app/invoke"
)

func main() {
	core := app.OnLambda()
	lambda.Start(background.Dispatch(core, invoke.Starter[app.RenewEvent](core, core.Settings.BillingFunction)))
}
