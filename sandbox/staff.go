package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"hanbeon/functions/orders/ordersfn"
	"hanbeon/sandbox/fakeoidc"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/money"
	"hanbeon/shared/engine"
	"hanbeon/shared/support/staff"
)

const providerPath = "/sandbox/oidc"

// AccountOf returns the address of the ready account that has a role.
func AccountOf(role actor.Role) string { return string(role) + "@shop.example" }

// The ready account of a support member who has a refund limit, and that limit.
const (
	LimitedAccount           = "trainee@shop.example"
	RefundLimit    money.Won = 10_000
)

var readyAccounts = []struct {
	email, about string
	role         actor.Role
	refundLimit  *money.Won
}{
	{AccountOf(actor.Viewer), "조회만 · reads", actor.Viewer, nil},
	{AccountOf(actor.Accountant), "조회와 정산서 · reads, statements too", actor.Accountant, nil},
	{LimitedAccount, "1만원을 넘는 환불은 승인 필요 · needs approval to refund over 10,000 won", actor.Support, new(RefundLimit)},
	{AccountOf(actor.Support), "환불과 확인 처리 · refunds and resolves cases", actor.Support, nil},
	{AccountOf(actor.Finance), "모든 작업 · does everything", actor.Finance, nil},
}

func accounts() (all []fakeoidc.Account) {
	for _, account := range readyAccounts {
		all = append(all, fakeoidc.Account{Email: account.email, About: account.about})
	}
	return all
}

// routeProvider serves the built-in sign-in provider, if the console uses it.
func (s *Sandbox) routeProvider(mux *http.ServeMux) {
	if s.provider != nil {
		mux.Handle(providerPath+"/", http.StripPrefix(providerPath, s.provider.Handler()))
	}
}

// addStaff adds the built-in sign-in provider's accounts to the staff, unless they were added before.
func (s *Sandbox) addStaff(ctx context.Context) error {
	if s.provider == nil {
		return nil
	}
	members := ordersfn.Staff(s.functions["orders"].core)
	for _, account := range readyAccounts {
		// Tables that outlive the sandbox may hold this account already, perhaps with another role. Leave such an account alone.
		_, err := members.Members.Get(ctx, account.email)
		if errors.Is(err, engine.ErrNotFound) {
			_, err = members.SetRole(ctx, actor.Shop, staff.Change{Email: account.email, Operator: "sandbox", RefundLimit: account.refundLimit}, account.role)
		}
		if err != nil {
			return fmt.Errorf("adding the console's accounts: %w", err)
		}
	}
	return nil
}
