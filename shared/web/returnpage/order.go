package returnpage

import (
	"cmp"
	"slices"

	"hanbeon/shared/base/apperr"
	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/pagekit"
)

const (
	waitForPayment = "다시 결제하지 말고 이 화면에서 기다려 주세요."
	notPaid        = "결제가 완료되지 않았습니다"
)

// CannotPayAgain is said of an open order that takes no further attempt.
const CannotPayAgain = "이 주문은 지금 다시 결제할 수 없습니다. 상점에 문의해 주세요."

// PaymentNotice decides what the return page says to the buyer of an attempt. It is based on the order's current
// state, because confirm's response only says how one attempt first ended.
func PaymentNotice(s Situation) Notice {
	o, again := s.Order, "상점에서 다시 결제해 주세요."
	switch {
	case s.CheckoutURL != "":
		again = "결제 화면에서 다시 결제해 주세요."
	case o.ReturnURL == "":
		again = "이 창을 닫고, 주문하신 곳에서 다시 결제해 주세요."
	}
	if o.CheckAnotherAttempt() != nil {
		again = CannotPayAgain
	}
	n := s.standing(again)
	if n.Code == codeNotConfirmed {
		// This tab came back with neither a payment nor an error. Another tab may be about to confirm.
		n.Title, n.Message = "아직 결제되지 않았습니다", "다른 창에서 결제하고 계시다면 그 창에서 마쳐 주세요.\n그렇지 않다면 "+again
	}
	n = s.withRemarks(n)
	if n.Result == Paid {
		n.Facts, n.ReceiptURL = append(n.Facts, receiptFacts(o.ActiveAttempt())...), o.ActiveAttempt().ReceiptURL
	}
	n.Facts = slices.Concat(pagekit.Facts("상점", s.Shop, "상품", o.Name, "금액", pagekit.Won(o.Amount)), n.Facts, pagekit.Facts("주문번호", o.OrderNo))
	n.ReturnURL = s.returnURL(n)

	// The hosted checkout repeats the whole notice, so the buyer need not stay to read it here.
	if s.CheckoutURL != "" && n.Payable {
		n.CheckoutURL = pagekit.ReturnURL(s.CheckoutURL, "attempt", s.Attempt.PGOrderID, "code", s.Arrival.Code)
		if n.Result != Pending {
			n.Leave = LeaveNow
		}
	}
	return n
}

// CheckoutNotice is [PaymentNotice] for the hosted checkout. It has no title if the order is open and no attempt needs
// explaining. A payment link can be passed on, so the notice has nothing that identifies the payer. hasButtons says
// whether the page shows a way to pay.
func CheckoutNotice(s Situation, hasButtons bool) Notice {
	again := ""
	if hasButtons {
		again = "아래에서 다시 결제해 주세요."
	}
	n := s.withRemarks(s.standing(again))
	// Back from the shop leads to the checkout. Leaving it again at once would trap the buyer at the shop.
	n.Leave = Stay
	if n.Code == codeNotConfirmed {
		n.Result, n.Code = Failed, checkout.CodeBuyerLeft // what the shop is told if the buyer goes back now
	}
	if n.Payable {
		// A buyer can leave this page open for days, so the page follows the order slowly.
		n.Final = true
	}
	n.ReturnURL = s.returnURL(n)
	return n
}

func (s Situation) returnURL(n Notice) string {
	if s.held() {
		return ""
	}
	return n.addTo(s.Order.ReturnURL, "orderNo", s.Order.OrderNo, s.Order.Reference)
}

// standing says how the order stands. again tells the buyer of an open order where to pay again.
func (s Situation) standing(again string) Notice {
	switch status := s.status(); {
	case s.held():
		// The order may have been paid in the lost interval, so the page must not call it unpaid or expired.
		n := checking()
		n.Message = "시스템 점검으로 확인이 늦어지고 있습니다.\n이미 결제하셨다면 다시 결제하지 말고, 나중에 주문 내역을 확인해 주세요."
		return n
	case status == payment.OrderProcessing:
		return checking()
	case status == payment.OrderWaitingForDeposit:
		return s.withCashReceipt(s.withEscrow(s.awaitingDeposit()))
	case s.wasPaid():
		return s.withCashReceipt(s.withEscrow(s.paid()))
	case status == payment.OrderExpired:
		next := "구매하시려면 새로 주문해 주세요."
		if s.Order.ReturnURL == "" {
			next = "구매하시려면 새로 주문하거나, 상점에 새 결제 링크를 요청해 주세요."
		}
		return s.closed(apperr.CodeOrderExpired, "결제 기한이 지났습니다", "이 주문은 더 결제할 수 없습니다. "+next)
	case status == payment.OrderCanceled:
		return s.closed(apperr.CodeOrderCanceled, "취소된 주문입니다", "이 주문은 더 결제할 수 없습니다.")
	default:
		n := s.unpaid(again)
		n.Payable = n.Code != string(apperr.CodeOutcomeUnknown)
		return n
	}
}

func checking() Notice {
	return Notice{
		Result: Pending, Code: string(apperr.CodeOutcomeUnknown), Leave: Stay,
		Title: "결제를 확인하고 있습니다", Message: waitForPayment + "\n결과가 나오면 바로 알려 드립니다.",
	}
}

// overtaken reports whether two windows had the same attempt, and the other window's payment was confirmed first.
func (s Situation) overtaken() bool { return s.Arrival.Code == string(apperr.CodeIdempotencyMismatch) }

func (s Situation) paid() Notice {
	o, active := s.Order, s.Order.ActiveAttempt()
	n := Notice{Result: Paid, Title: "결제가 완료되었습니다", Facts: paymentFacts(o, active), Leave: LeaveNow}
	n.Final = !o.DepositInDoubt(active, s.Now)
	switch {
	case o.WorstArrival() != payment.Arrived:
		title := "환불을 확인하고 있습니다"
		n.Message, n.Leave = "환불금이 전달됐는지 아직 확인되지 않았습니다. 받지 못하셨다면 상점에 문의해 주세요.", LeaveAfterReading
		if o.WorstArrival() == payment.ArrivalBounced {
			title, n.Message = "환불금이 입금되지 않았습니다", "환불금이 계좌에 들어가지 않았습니다. 상점에 문의해 환불받을 계좌를 확인해 주세요."
		}
		if o.Status() == payment.OrderRefunded {
			n.Code, n.Title = string(apperr.CodeOrderRefunded), title // the shop must not ship, whatever became of the refund
		}
	case o.Status() == payment.OrderRefunded:
		n.Code, n.Title, n.Message, n.Leave = string(apperr.CodeOrderRefunded), "환불된 주문입니다", "결제하신 금액을 모두 환불했습니다.", LeaveAfterReading
	case s.Attempt != active || s.overtaken():
		n.Code, n.Title, n.Message = string(apperr.CodeOrderPaid), "이미 결제된 주문입니다", "다시 결제하지 않으셔도 됩니다."
	case o.Refunded() > 0:
		n.Title = "일부 환불된 주문입니다"
	case o.ReturnURL == "":
		n.Message = "이 창을 닫으셔도 됩니다."
	}
	return n
}

// awaitingDeposit shows the virtual account that is currently open. That account may belong to another
// attempt.
func (s Situation) awaitingDeposit() Notice {
	o, active := s.Order, s.Order.ActiveAttempt()
	account, undone := active.Account, depositUndone(o, active)
	switch {
	// With an open case, such as a deposit of the wrong amount, it is unclear whether the buyer should
	// deposit.
	case o.HasCaseExplaining(active.PGOrderID) && active.Status != payment.AttemptClosing:
		n := checking()
		n.Title, n.Message = "입금 내역을 확인하고 있습니다", "이미 입금하셨다면 다시 입금하지 마세요.\n확인이 늦어지면 상점에 문의해 주세요."
		return n
	case active.Status == payment.AttemptClosing || !account.DueAt.IsZero() && !s.Now.Before(account.DueAt):
		n := checking()
		n.Title, n.Message = "가상계좌를 닫고 있습니다", "안내받으신 계좌에는 입금하지 마세요."
		if !undone {
			n.Message += "\n이미 입금하셨다면 곧 반영됩니다."
		}
		return n
	}
	n := Notice{
		Result: Waiting, Leave: LeaveNow, Payable: true, Facts: append(accountFacts(account), pagekit.Facts("입금할 금액", pagekit.Won(o.Amount))...),
		Title: "입금을 기다리고 있습니다", Message: "기한 안에 정확한 금액을 입금하시면 결제가 완료됩니다.",
	}
	if s.Attempt != active {
		n.Code, n.Message = string(apperr.CodeAwaitingDeposit), "이 주문은 아래 계좌의 입금을 기다리고 있습니다."
	}
	if undone {
		n.Message = "출금되지 않았다면 기한 안에 다시 입금해 주세요."
	}
	return n
}

// closed is the notice for an order that has ended unpaid.
func (s Situation) closed(code apperr.Code, title, message string) Notice {
	if s.nothingCharged() {
		message = "결제된 금액은 없습니다.\n" + message
	}
	return failed(code, title, message)
}

// nothingCharged reports whether no money has ever come in for the order, and nothing suggests that some did.
func (s Situation) nothingCharged() bool {
	inDoubt := func(a payment.Attempt) bool {
		// A failed attempt is polled while its approval may still land. A closed account was seen to be empty.
		refused := a.Status == payment.AttemptFailed && a.Foreign == "" && (a.Poll == nil || a.Account != nil)
		return a.Status != payment.AttemptReady && !refused
	}
	o := s.Order
	return len(o.Entries) == 0 && !o.Cases.AnyOpen() && !s.Restore.Affects(o.CreatedAt) && !slices.ContainsFunc(o.Attempts, inDoubt)
}

// unpaid is the notice for an order that is still open for payment. If there is nothing to say of the buyer's
// attempt, the notice has codeNotConfirmed and no text.
func (s Situation) unpaid(again string) Notice {
	a, code := s.Attempt, apperr.Code(s.Arrival.Code)
	why := cmp.Or(a.Failure, &apperr.Reason{}).Message
	if why != "" {
		why = "결제되지 않은 이유: " + why // a remark about an earlier attempt may stand just above it
	}
	switch {
	case a.Outcome == payment.AttemptNetCanceled:
		return failed(apperr.CodePaymentNetCanceled, notPaid, pagekit.Lines(why, again))
	case a.Account != nil:
		return failed(apperr.CodePaymentFailed, notPaid, again)
	case a.Status == payment.AttemptFailed && s.overtaken():
		return failed(apperr.CodePaymentFailed, notPaid, pagekit.Lines("다른 창에서 먼저 시도한 결제가 승인되지 않아, 이번 결제는 진행하지 않았습니다.", again))
	case a.Status == payment.AttemptFailed:
		return failed(apperr.CodePaymentFailed, notPaid, pagekit.Lines(why, again))
	case s.BuyerCanceled:
		n := failed(code, "결제를 취소하셨습니다", again)
		n.Leave = LeaveNow
		return n
	case code != "":
		return failed(code, notPaid, pagekit.Lines("이번 시도로 청구된 금액은 없습니다.", again))
	case s.Arrival.Authenticated:
		return checking()
	default:
		return Notice{Result: Pending, Code: codeNotConfirmed, Leave: Stay}
	}
}
