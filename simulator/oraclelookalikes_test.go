package simulator

import (
	"testing"

	"hanbeon/sandbox/fakepg"
)

func TestOracle_Lookalikes(t *testing.T) {
	t.Parallel()
	const ref, avoidable = sceneAttempt + "_r1", "a resend would have paid it"
	matched := func(amount int64, idUsed bool, sends ...Fault) func(*scene) {
		return func(s *scene) {
			for _, fault := range sends {
				(&process{world: s.world}).noteCall(s.g, fakepg.Call{Op: fakepg.OpCancel, PaymentKey: s.key, Ref: ref}, fault)
			}
			if idUsed {
				s.g.Use(ref)
			}
			s.consoleRefund(amount)
			s.addRefund("COMPLETED", "api", amount)
		}
	}
	judgeEach(t, func(s *scene) { s.judgeRefunds(s.r) }, []planted{
		{"the only send was lost", "nicepay", byCard, matched(3000, false, lostRequest), avoidable},
		{"the resend was lost too", "nicepay", byCard, matched(3000, false, lostRequest, lostRequest), avoidable},
		{"an error, and no resend", "nicepay", byCard, matched(3000, true, errorBefore), avoidable},
		{"an error, and a resend", "nicepay", byCard, matched(3000, true, errorBefore, noFault), ""},
		{"the keys were refused twice", "nicepay", byCard, matched(3000, false, lostRequest, keysRefused, keysRefused), avoidable},
		{"the keys were refused three times", "nicepay", byCard, matched(3000, false, keysRefused, keysRefused, keysRefused), ""},
		{"just enough is left for both", "nicepay", byCard, matched(5000, false, lostRequest), avoidable},
		{"a full refund", "nicepay", byCard, matched(price, false, lostRequest), ""},
		{"too little is left for both", "nicepay", byCard, matched(5001, false, lostRequest), ""},
	})
}
