package tests

import (
	"fmt"
	"slices"
	"testing"

	"hanbeon/sandbox/fakenicepay"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/tests/testkit/short"
)

// onBoth runs a test against each gateway.
func onBoth(t *testing.T, test func(t *testing.T, w *world), options ...option) {
	t.Helper()
	t.Parallel()
	for _, gateway := range []string{"toss", "nicepay"} {
		t.Run(gateway, func(t *testing.T) {
			t.Parallel()
			test(t, start(t, gateway, options...))
		})
	}
}

// onEveryVariant runs a test against each gateway, and again under each quirk (undocumented behaviour) of that
// gateway. The quirks run only in CI.
func onEveryVariant(t *testing.T, test func(t *testing.T, w *world), options ...option) {
	t.Helper()
	onBoth(t, func(t *testing.T, w *world) {
		test(t, w)
		for _, quirk := range w.gateway.Quirks().Open {
			t.Run(string(quirk), func(t *testing.T) {
				short.SkipOutsideCI(t, "repeats one flow under each quirk")
				w := start(t, w.gateway.Name(), options...)
				w.gateway.SetQuirks(quirk)
				test(t, w)
			})
		}
	}, options...)
}

// underQuirks runs a test against one gateway, once with no quirk and once under each set of quirks.
func underQuirks(t *testing.T, gateway string, quirkSets [][]fakepg.Quirk, test func(t *testing.T, w *world), options ...option) {
	t.Helper()
	t.Parallel()
	for _, quirks := range append(quirkSets, nil) {
		t.Run(fmt.Sprint(quirks), func(t *testing.T) {
			t.Parallel()
			w := start(t, gateway, options...)
			w.gateway.SetQuirks(quirks...)
			test(t, w)
		})
	}
}

// onKakaoPay runs a test with no quirk, and again under each set of quirks.
func onKakaoPay(t *testing.T, test func(t *testing.T, w *world), quirkSets ...[]fakepg.Quirk) {
	t.Helper()
	underQuirks(t, "kakaopay", quirkSets, test)
}

// onNicePay runs a test with a NICEPAY that echoes a cancel's reason, and again with a NICEPAY that hides the reason.
func onNicePay(t *testing.T, test func(t *testing.T, w *world)) {
	t.Helper()
	underQuirks(t, "nicepay", [][]fakepg.Quirk{{fakenicepay.HidesReason}}, test)
}

// underEachBillingQuirk runs a test with no quirk. Unless -short is set, it also runs the test under each of Toss's
// billing quirks.
func underEachBillingQuirk(t *testing.T, test func(t *testing.T, w *world)) {
	t.Helper()
	var quirkSets [][]fakepg.Quirk
	if !testing.Short() {
		quirkSets = slices.Collect(slices.Chunk(faketoss.Protocol{}.Quirks().Billing, 1))
	}
	underQuirks(t, "toss", quirkSets, test, withWebhooks, withBillingAccount)
}

func (w *world) isToss() bool { return w.gateway.Name() == "toss" }

// perGateway returns the value for the world's default gateway, in a test that runs at Toss and at NICEPAY.
func perGateway[T any](w *world, atToss, atNicePay T) T {
	if w.isToss() {
		return atToss
	}
	return atNicePay
}

func (w *world) otherGateway() string { return perGateway(w, "nicepay", "toss") }
