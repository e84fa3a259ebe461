package console

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"hanbeon/shared/billing"
)

// A member's link is a credential. It is shown only in the body of the response to the form, and never put in a URL.
// Its token is derived from the sign-in and from the time when the form was opened. So submitting the form again shows
// the same link, and makes no other.

// linkFormLife is shorter than a link's life, so that an old form cannot bring an expired link back.
const linkFormLife = 30 * time.Minute

type linkData struct {
	membership
	Notice *notice
	// OpenedAt is in Unix nanoseconds.
	OpenedAt int64
	// AllowPause is the box as it was ticked.
	AllowPause bool
	// URL and ExpiresAt are set once the link is made.
	URL       string
	ExpiresAt time.Time
}

// HasMemberPage is false until a hosted join is finished. Until then the member uses the join's own page.
func (m membership) HasMemberPage() bool { return m.Join == nil || !m.Joining() }

// makeMemberLink shows the form for a GET, and the new link for a POST.
func (c *Console) makeMemberLink(ctx context.Context, req *request) (page, error) {
	m, err := c.readMembership(ctx, req, req.PathValue("subscriptionId"))
	if err != nil {
		return page{}, err
	}
	if !m.HasMemberPage() {
		return c.refuseChange(ctx, req, req.t("회원이 아직 가입을 마치지 않았습니다.", "The member has not finished joining."))
	}
	d := &linkData{membership: m, OpenedAt: m.at.Now.UnixNano(), AllowPause: req.PostFormValue("allowPause") != ""}
	p := page{template: "link", Section: "subscriptions", Title: req.t("회원 페이지 링크", "The member's link"), Data: d, Address: subscriptionPath(m.SubscriptionID) + "/link"}
	if req.Method != http.MethodPost {
		return p, nil
	}

	opened, _ := strconv.ParseInt(req.PostFormValue("opened"), 10, 64)
	if m.at.Now.Sub(time.Unix(0, opened)).Abs() > linkFormLife {
		p.status, d.Notice = http.StatusConflict, &notice{Tone: waiting, Text: req.t("화면을 연 지 오래되어 링크를 만들지 않았습니다. 다시 눌러 주세요.",
			"This page was opened too long ago, so no link was made. Press the button again.")}
		return p, nil
	}
	terms := billing.LinkTerms{AllowPause: d.AllowPause}
	secret := req.sessionSecret("link", m.SubscriptionID, strconv.FormatInt(opened, 10), strconv.FormatBool(terms.AllowPause))
	link, err := c.Billing.CreateLinkFrom(ctx, req.by, m.SubscriptionID, terms, secret)
	if err != nil {
		return page{}, err
	}
	d.URL, d.ExpiresAt = link.URL(c.stackURL()), link.ExpiresAt
	return p, nil
}
