package ordersfn

import (
	"context"
	"net/http"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/support/staff"
	"hanbeon/shared/web/httpapi"
	"hanbeon/shared/web/wire"
)

func (a *API) listStaff(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	members, err := a.Staff.List(ctx, r.Actor)
	if err != nil {
		return httpapi.Response{}, err
	}
	body := wire.Members{Members: []wire.Member{}}
	for _, m := range members {
		body.Members = append(body.Members, wire.FromMember(m))
	}
	return httpapi.Reply(http.StatusOK, body)
}

func (a *API) addMember(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	return changeMember(r, func(c staff.Change, role actor.Role) (*staff.Member, error) {
		return a.Staff.SetRole(ctx, r.Actor, c, role)
	})
}

func (a *API) removeMember(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	return changeMember(r, func(c staff.Change, _ actor.Role) (*staff.Member, error) { return a.Staff.Remove(ctx, r.Actor, c) })
}

func (a *API) signMemberOut(ctx context.Context, r *httpapi.Request) (httpapi.Response, error) {
	return changeMember(r, func(c staff.Change, _ actor.Role) (*staff.Member, error) { return a.Staff.EndSessions(ctx, r.Actor, c) })
}

func changeMember(r *httpapi.Request, change func(staff.Change, actor.Role) (*staff.Member, error)) (httpapi.Response, error) {
	var body wire.ChangeMember
	if err := r.Decode(&body, httpapi.KnownOnly); err != nil {
		return httpapi.Response{}, err
	}
	m, err := change(staff.Change{Email: body.Email, Operator: body.Operator, RefundLimit: body.RefundLimit, NoRefundLimit: body.NoRefundLimit}, body.Role)
	if err != nil {
		return httpapi.Response{}, err
	}
	return httpapi.Reply(http.StatusOK, wire.FromMember(m))
}
