package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/typed"
	"hanbeon/shared/payments/payment"
)

type deliveryData struct {
	Order    *payment.Order
	Escrow   *escrowView
	Notice   *notice
	Couriers []payment.Courier
	Form     deliveryForm
}

// deliveryForm holds the fields as they were typed. OtherCourier is the gateway's code of a courier that is not listed.
type deliveryForm struct{ Courier, OtherCourier, TrackingNumber string }

// Shown identifies the delivery that the page shows as registered. The form carries it, so that an old form cannot
// overwrite a delivery that its sender has not seen.
func (d *deliveryData) Shown() string {
	switch {
	case d.Escrow.Delivery != nil:
		return d.Escrow.Delivery.Courier + " " + d.Escrow.Delivery.TrackingNumber
	case !d.Escrow.RegisteredAt.IsZero():
		return "at the gateway"
	default:
		return "none"
	}
}

var errDeliveryChanged = errors.New("the delivery has changed since the form was opened")

// deliveryPage returns the form. If the order takes no delivery, it returns the order's page with the reason, and no data.
func (c *Console) deliveryPage(ctx context.Context, req *request) (page, *deliveryData, error) {
	o, err := c.Support.Orders.ReadAndExpire(ctx, req.by, actor.Support, req.PathValue("orderNo"))
	if err != nil {
		return page{}, nil, err
	}
	if refusal := o.CheckTakesDelivery(); refusal != nil {
		p, err := c.orderPageWith(ctx, req, refusal)
		return p, nil, err
	}
	d := &deliveryData{Order: o, Escrow: escrowOf(req.language, o), Couriers: payment.Couriers()}
	d.Form = deliveryForm{req.PostFormValue("courier"), req.PostFormValue("otherCourier"), req.PostFormValue("trackingNumber")}
	title := req.t("배송 등록", "Register the delivery")
	if !d.Escrow.RegisteredAt.IsZero() {
		title = req.t("배송 정보 고치기", "Correct the delivery")
	}
	return page{template: "delivery", Section: "orders", Title: title, Data: d, Address: d.Escrow.DeliveryPath}, d, nil
}

func (c *Console) showDeliveryForm(ctx context.Context, req *request) (page, error) {
	p, d, err := c.deliveryPage(ctx, req)
	if d == nil || d.Escrow.Delivery == nil {
		return p, err
	}
	parcel := d.Escrow.Delivery
	d.Form = deliveryForm{Courier: parcel.Courier, TrackingNumber: parcel.TrackingNumber}
	if !slices.ContainsFunc(d.Couriers, func(listed payment.Courier) bool { return listed.Code == parcel.Courier }) {
		d.Form.Courier, d.Form.OtherCourier = "", parcel.Courier
	}
	return p, nil
}

func (c *Console) registerDelivery(ctx context.Context, req *request) (p page, err error) {
	var d *deliveryData
	// Each try reads the order again. The lock that it waited for may have been a colleague's, with another parcel.
	failure := c.retryWhileBusy(ctx, func() error {
		if p, d, err = c.deliveryPage(ctx, req); d == nil {
			return nil
		}
		parcel, fault := d.Form.read(req.language)
		switch {
		case fault != "":
			d.Notice, p.status = &notice{Tone: bad, Text: fault}, http.StatusBadRequest
			return nil
		case req.PostFormValue("shown") != d.Shown() && !d.Order.HasDelivery(parcel):
			return errDeliveryChanged
		}
		return errorOf(c.Deliveries.Register(ctx, req.by, d.Order.OrderNo, parcel.Courier, parcel.TrackingNumber))
	})
	switch code := apperr.CodeOf(failure); {
	case d == nil || d.Notice != nil: // nothing was sent, and the page already says why
	case failure == nil:
		return c.redirect(orderPath(d.Order), "done", "delivery")
	case errors.Is(failure, errDeliveryChanged):
		d.Notice, p.status = &notice{Tone: waiting, Text: req.t("그 사이에 다른 배송 정보가 등록돼, 입력한 내용은 등록하지 않았습니다. 아래의 등록된 배송을 바꾸려면 다시 보내세요.",
			"Another delivery was registered meanwhile, so yours was not. To replace the one shown below, send the form again.")}, http.StatusConflict
	case code == apperr.CodeEscrowState || code == apperr.CodeRegisterAtGateway:
		return c.orderPageWith(ctx, req, failure)
	default:
		d.Notice, p.status = c.explain(ctx, req, failure)
		if code == apperr.CodeOutcomeUnknown {
			d.Notice.Text = req.t("배송이 등록됐는지 알 수 없습니다. 자동으로 다시 보내지 않으니 그대로 다시 보내세요. 두 번 등록되지 않습니다.",
				"It is not known whether the delivery was registered, and hanbeon does not retry by itself. Send the form again as it is: that cannot register two deliveries.")
		}
	}
	return p, err
}

// read returns the parcel, or the message for the first invalid field.
func (f deliveryForm) read(l language) (_ payment.Delivery, fault string) {
	const validNumber = "000000" // lets the courier be validated on its own
	other := typed.Plain(f.OtherCourier)
	courier := cmp.Or(f.Courier, other)
	if f.Courier != "" && other != "" {
		return payment.Delivery{}, l.t("택배사를 목록에서 골랐다면 다른 택배사 코드는 비우세요.", "You chose a courier from the list, so clear the code of another courier.")
	}
	if _, err := payment.NewDelivery(courier, validNumber); err != nil {
		return payment.Delivery{}, l.t("택배사를 고르세요. 목록에 없으면 PG사가 정한 영문 코드를 입력하세요.", "Choose the courier. If it is not listed, give the gateway's code for it, in Latin letters.")
	}
	parcel, err := payment.NewDelivery(courier, f.TrackingNumber)
	if err != nil {
		return parcel, l.t("운송장 번호는 숫자나 영문 6~40자입니다. 엑셀의 6.8912E+11 같은 표기는 뒷자리가 없어진 것이니 원래 번호를 입력하세요.",
			"A tracking number has 6 to 40 digits or letters. A spreadsheet's 6.8912E+11 has lost its last digits, so give the original number.")
	}
	return parcel, ""
}
