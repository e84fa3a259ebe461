package cashreceipt_test

import (
	"testing"
	"time"

	"hanbeon/shared/payments/payment"
)

func TestResend_IsMadeOnlyWhileTheGatewayWouldRecogniseIt(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*story){
		"another key": func(s *story) { s.facts.Gateway.Secret = "new key" },
		"a day later": func(s *story) { s.pass(24 * time.Hour) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := requested(t, reader)
			s.send(lost)
			change(s)
			s.sendsNothing()
			s.shows(payment.ReceiptPending, 10_000, payment.CaseReceiptUnknown)
		})
	}
}

func TestResend_ThatIsRefusedSaysNothingAboutTheFirstSend(t *testing.T) {
	t.Parallel()
	s := requested(t, reader)
	s.send(lost)
	s.send(refused)
	s.shows(payment.ReceiptPending, 10_000, payment.CaseReceiptUnknown)
}
