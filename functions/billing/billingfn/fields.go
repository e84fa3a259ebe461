package billingfn

import (
	"time"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/billing"
	"hanbeon/shared/web/wire"
)

// optionalTime parses a time field that may be empty. It refuses relative times such as "tomorrow", because a
// retry of the request must mean the same time.
func optionalTime(field, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	period, ok := typed.Time(text, time.Time{})
	if !ok || period.Start.Year() < 2000 || period.IsMonth() {
		return time.Time{}, apperr.Invalidf("%s must be a time such as 2027-01-31T10:00:00+09:00", field)
	}
	return period.Start, nil
}

// timeOfCharge is optionalTime for a field that sets the time of a charge. For a date with no time, it returns
// [billing.ChargeTimeOn] the day that is daysLater than that date.
func timeOfCharge(field, text string, daysLater int) (time.Time, error) {
	at, err := optionalTime(field, text)
	if period, _ := typed.Time(text, time.Time{}); err == nil && period.IsDay() {
		at = billing.ChargeTimeOn(at.AddDate(0, 0, daysLater))
	}
	return at, err
}

// firstChargeOf parses an import's paidThrough. A date with no time is the last paid day, so the charge is on the next day.
func firstChargeOf(field, paidThrough string) (time.Time, error) {
	return timeOfCharge(field, paidThrough, 1)
}

func optionalWon(amount *wire.Whole) *money.Won {
	if amount == nil {
		return nil
	}
	return new(money.Won(*amount))
}
