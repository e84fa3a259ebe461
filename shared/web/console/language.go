package console

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"time"

	"hanbeon/shared/base/money"
)

// language is the language of a page. Each text is written in Korean and English side by side where it is
// used, so that no translation can be missing. words.go has the texts for the domain's values.
type language string

const (
	korean  language = "ko"
	english language = "en"
)

func languageOf(r *http.Request) language {
	return languageNamed(cookieOf(r, languageCookie).Get("to"))
}

func languageNamed(name string) language {
	if language(name) == english {
		return english
	}
	return korean
}

func (l language) pick(ko, en string) string {
	if l == english {
		return en
	}
	return ko
}

func (l language) translate(text translation) string { return l.pick(text.ko, text.en) }

// t returns the text in this language. With args, the text is a format string. In it, {sale|sales} picks the
// singular or the plural by the first int among the args.
func (l language) t(ko, en string, args ...any) string {
	if len(args) == 0 {
		return l.pick(ko, en)
	}
	form := "$2"
	if i := slices.IndexFunc(args, func(arg any) bool { _, isInt := arg.(int); return isInt }); i >= 0 && args[i] == 1 {
		form = "$1"
	}
	return fmt.Sprintf(pluralForms.ReplaceAllString(l.pick(ko, en), form), args...)
}

var pluralForms = regexp.MustCompile(`\{([^{|}]*)\|([^{|}]*)\}`)

// word returns the label of a status, a kind or a similar value. An unknown value, which a newer release may
// have stored, is shown untranslated.
func (l language) word(value any) string {
	if pair, ok := words[value]; ok {
		return l.translate(pair)
	}
	return fmt.Sprint(value)
}

func (l language) won(amount money.Won) string {
	if amount < 0 {
		return "−" + l.won(-amount)
	}
	return l.t("%s원", "₩%s", amount.Grouped())
}

func (l language) signed(amount money.Won) string {
	if amount > 0 {
		return "+" + l.won(amount)
	}
	return l.won(amount)
}

const languageLife = 365 * 24 * time.Hour

func (c *Console) setLanguage(_ context.Context, req *request) (page, error) {
	req.setCookie(languageCookie, url.Values{"to": {string(languageNamed(req.query("to")))}}, languageLife)
	return c.redirect(safeNextPath(req.query("next")))
}
