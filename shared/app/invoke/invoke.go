// Package invoke starts one function from another.
package invoke

import (
	"context"
	"encoding/json"

	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"

	"hanbeon/shared/app"
)

// Billing returns the function that starts functions/billing, and does not wait for it.
func Billing(core app.Core) func(context.Context, app.RenewEvent) error {
	client := lambda.NewFromConfig(core.AWS)
	return func(ctx context.Context, event app.RenewEvent) error {
		payload, err := json.Marshal(event)
		if err == nil {
			_, err = client.Invoke(ctx, &lambda.InvokeInput{FunctionName: &core.Settings.BillingFunction, InvocationType: types.InvocationTypeEvent, Payload: payload})
		}
		return err
	}
}
