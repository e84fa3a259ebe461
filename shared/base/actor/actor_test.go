package actor_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
)

func TestActor_Require(t *testing.T) {
	t.Parallel()
	const allowed, unauthorized, forbidden = apperr.Code(""), apperr.CodeUnauthorized, apperr.CodeForbidden
	for name, tt := range map[string]struct {
		by   actor.Actor
		role actor.Role
		want apperr.Code
	}{
		"the zero actor":           {actor.Actor{}, actor.Viewer, unauthorized},
		"a buyer":                  {actor.Buyer("token"), actor.Viewer, unauthorized},
		"a removed member":         {actor.Staff("kim", ""), actor.Viewer, unauthorized},
		"a viewer reading":         {actor.Staff("kim", actor.Viewer), actor.Viewer, allowed},
		"a viewer acting":          {actor.Staff("kim", actor.Viewer), actor.Support, forbidden},
		"support correcting":       {actor.Staff("kim", actor.Support), actor.Finance, forbidden},
		"finance acting":           {actor.Staff("kim", actor.Finance), actor.Support, allowed},
		"an accountant reading":    {actor.Staff("kim", actor.Accountant), actor.Viewer, allowed},
		"an accountant acting":     {actor.Staff("kim", actor.Accountant), actor.Support, forbidden},
		"an accountant correcting": {actor.Staff("kim", actor.Accountant), actor.Finance, forbidden},
		"support on statements":    {actor.Staff("kim", actor.Support), actor.Accountant, forbidden},
		"finance on statements":    {actor.Staff("kim", actor.Finance), actor.Accountant, allowed},
		"an unknown role":          {actor.Staff("kim", "admin"), actor.Viewer, unauthorized},
		"a mistyped requirement":   {actor.Staff("kim", actor.Finance), "finanse", forbidden},
		"the shop":                 {actor.Shop, actor.Finance, allowed},
		"hanbeon":                  {actor.Self, actor.Finance, allowed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if err := tt.by.Require(tt.role); tt.want == allowed {
				require.NoError(t, err)
			} else {
				require.Equal(t, tt.want, apperr.CodeOf(err))
			}
		})
	}
}

func TestActor_OnlyStaffHaveAVerifiedName(t *testing.T) {
	t.Parallel()
	kim, action := actor.Staff("kim", actor.Support), actor.Action{Kind: actor.ActionSync, By: "claimed"}
	require.Equal(t, "kim", kim.Operator("claimed"))
	require.Equal(t, &actor.Action{Kind: actor.ActionSync, By: "kim"}, kim.StaffAction(action))
	require.Equal(t, "claimed", actor.Shop.Operator("claimed"))
	require.Nil(t, actor.Shop.StaffAction(action))
}
