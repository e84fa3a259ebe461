package probe

import (
	"cmp"
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"hanbeon/browser"
	"hanbeon/shared/base/money"
	"hanbeon/shared/base/text"
	"hanbeon/shared/billing"
	"hanbeon/shared/gateway"
	"hanbeon/shared/payments/payment"
)

//go:embed web
var web embed.FS

// BrowserBuyer is a person at a page that opens the gateway's real window.
type BrowserBuyer struct {
	// URL is the page's address. Its random path keeps other sites from posting to it.
	URL string
	// Setup is what the person must do at the gateway first. It may be empty.
	Setup string

	driver gateway.Driver
	window windowProfile
	out    io.Writer
	server *http.Server
	// windows counts the payment windows, each of which returns to an address of its own.
	windows int

	mu      sync.Mutex
	task    task
	answers chan url.Values
}

// task is what the page shows. The zero value asks the person to wait.
type task struct {
	Kind string `json:"kind,omitempty"`
	// Step tells one task from the next, so that a stale tab answers neither.
	Step  string `json:"step,omitempty"`
	Title string `json:"title,omitempty"`
	Text  string `json:"text,omitempty"`
	// Problem is why the last try at this task failed.
	Problem string `json:"problem,omitempty"`
	// MayRefuse adds a button with which the person says that the window did not let them pay.
	MayRefuse bool `json:"mayRefuse,omitempty"`
	// Prepared and Options are the arguments of openWindow, and CardWindow is that of openCardWindow.
	Prepared   *prepared           `json:"prepared,omitempty"`
	Options    map[string]any      `json:"options,omitempty"`
	CardWindow *gateway.CardWindow `json:"cardWindow,omitempty"`
}

// prepared is the part of prepare's answer that openWindow reads.
type prepared struct {
	Gateway payment.GatewayName `json:"gateway"`
	Method  payment.Method      `json:"method"`
	Amount  money.Won           `json:"amount"`
	Window  gateway.Window      `json:"window"`
}

// NewBrowserBuyer serves the page on this machine, and tells the person on out what to do. If port is zero, it takes
// the gateway's usual port, or else a free one. Close it afterwards.
func NewBrowserBuyer(ctx context.Context, driver gateway.Driver, port int, out io.Writer) (*BrowserBuyer, error) {
	window := profileOf(driver, nil).window
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprint("127.0.0.1:", cmp.Or(port, window.port)))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another port with --port", err)
	}
	base := "/" + rand.Text()
	b := &BrowserBuyer{
		URL:   fmt.Sprintf("http://%s:%d%s/", cmp.Or(window.host, "127.0.0.1"), listener.Addr().(*net.TCPAddr).Port, base),
		Setup: window.setup, driver: driver, window: window, out: out, answers: make(chan url.Values, 1),
	}
	files, _ := fs.Sub(web, "web") // the name is valid
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.HandleFunc("GET /gateways.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
		_, _ = io.WriteString(w, browser.Gateways)
	})
	mux.HandleFunc("GET /task", b.showTask)
	mux.HandleFunc("GET /answer/{step}", b.takeAnswer)
	mux.HandleFunc("POST /answer/{step}", b.takeAnswer)
	b.server = &http.Server{Handler: http.StripPrefix(base, mux), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = b.server.Serve(listener) }()
	return b, nil
}

// Close lets the page's last request finish, and stops serving it.
func (b *BrowserBuyer) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = b.server.Shutdown(ctx)
}

func (b *BrowserBuyer) showTask(w http.ResponseWriter, _ *http.Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	_ = json.NewEncoder(w).Encode(b.task)
}

// takeAnswer receives a window's redirect or form post, and the page's own buttons.
func (b *BrowserBuyer) takeAnswer(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, 64<<10)
	_ = r.ParseForm() // what does not parse is missing, and the task is shown again
	b.mu.Lock()
	if b.task.Step == r.PathValue("step") {
		b.task = task{}
		b.answers <- r.Form
	}
	b.mu.Unlock()
	http.Redirect(w, r, b.URL, http.StatusSeeOther)
}

// ask shows a task, and waits for the one answer to it.
func (b *BrowserBuyer) ask(ctx context.Context, t task) (url.Values, error) {
	b.show(t)
	select {
	case fields := <-b.answers:
		return fields, nil
	case <-ctx.Done():
		b.show(task{})
		return nil, ctx.Err()
	}
}

// show replaces the task, and drops an answer to the last task that came too late.
func (b *BrowserBuyer) show(t task) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.task = t
	select {
	case <-b.answers:
	default:
	}
}

// ReturnURL implements [Buyer].
func (b *BrowserBuyer) ReturnURL() string { return b.URL + "answer/none" }

func taskOf(purchase Purchase) task {
	t := task{Kind: "pay", Text: "It is for " + purchase.Purpose + "."}
	switch purchase.Visit {
	case VisitToLeave:
		t.Title = fmt.Sprintf("Payment %d: open the window, and cancel there without paying", purchase.Number)
	case VisitAgain:
		t.Title, t.MayRefuse = fmt.Sprintf("Payment %d again: try to pay in the window that you have left", purchase.Number), true
		t.Text = "If the window does not let you pay, come back here and say so."
	default:
		t.Title = fmt.Sprintf("Payment %d: pay %d won of test money by %s (%s)",
			purchase.Number, purchase.Amount, strings.ReplaceAll(string(purchase.Method), "_", " "), purchase.Method.Korean())
	}
	return t
}

// Pay implements [Buyer]. If the person is to pay, a window that came back unpaid is followed by a new one.
func (b *BrowserBuyer) Pay(ctx context.Context, purchase Purchase) (gateway.Fields, error) {
	t := taskOf(purchase)
	t.Options = map[string]any{"shopName": "hanbeon"}
	maps.Copy(t.Options, b.window.options)
	if purchase.Escrow {
		t.Options["escrow"] = true // a receipt is left to the person, because some keys cannot ask the window for one
	}
	fmt.Fprintf(b.out, "%s. %s\n", t.Title, t.Text)
	for {
		// A window that is opened again returns to the address that it had.
		if purchase.Visit != VisitAgain {
			b.windows++
		}
		t.Step = fmt.Sprint("window-", b.windows)
		window, err := purchase.Window(b.URL + "answer/" + t.Step)
		if err != nil {
			return nil, err
		}
		t.Prepared = &prepared{Gateway: b.driver.Name(), Method: purchase.Method, Amount: purchase.Amount, Window: window}
		form, err := b.ask(ctx, t)
		fields := gateway.FieldsOf(form)
		authenticated, failure := b.driver.ReadReturn(fields)
		switch _, badKey := b.driver.Authorization(fields); {
		case err != nil:
			return nil, err
		case form.Has("skip"):
			return nil, ErrSkipped
		case authenticated && badKey == nil && cmp.Or(fields["orderId"], purchase.OrderID) == purchase.OrderID:
			return fields, nil
		case purchase.Visit != VisitToPay:
			return nil, ErrUnpaid
		}
		t.Problem = "The window came back unpaid: " + text.Truncate(failure.Code+" "+failure.Message, 200)
	}
}

// Wait implements [Buyer].
func (b *BrowserBuyer) Wait(ctx context.Context, d time.Duration, purpose string) error {
	t := task{
		Kind: "wait", Step: "wait", Title: "Wait until " + time.Now().Add(d).Format("15:04") + ", or skip the last question",
		Text: "It is for " + purpose + ". There is nothing more to pay.",
	}
	fmt.Fprintf(b.out, "%s. %s\n", t.Title, t.Text)
	waiting, cancel := context.WithTimeout(ctx, d)
	defer cancel()
	if _, err := b.ask(waiting, t); err == nil {
		return ErrSkipped
	}
	return ctx.Err()
}

// Deposit implements [Buyer].
func (b *BrowserBuyer) Deposit(ctx context.Context, _ string, account payment.Account) (bool, error) {
	t := task{
		Kind: "deposit", Step: "deposit", Title: "Make a test deposit",
		Text: fmt.Sprintf("Find the account %s %s among the test payments in the gateway's console, and mark it as deposited (입금처리). Send no real money.",
			account.BankName, account.Number),
	}
	fmt.Fprintf(b.out, "%s, as the page says.\n", t.Title)
	fields, err := b.ask(ctx, t)
	return err == nil && !fields.Has("skip"), err
}

// SaveCard implements [Buyer].
func (b *BrowserBuyer) SaveCard(ctx context.Context, window func(string) gateway.CardWindow) (billing.Authorization, error) {
	t := task{
		Kind: "card", Step: "card", CardWindow: new(window(b.URL + "answer/card")),
		Title: "Register a test card", Text: "The probe charges it, returns the money, and deletes its key. " + b.window.cardHint,
	}
	fmt.Fprintf(b.out, "%s, as the page says.\n", t.Title)
	for {
		form, err := b.ask(ctx, t)
		switch auth, failure := b.driver.(gateway.BillingDriver).ReadCardReturn(gateway.FieldsOf(form)); {
		case err != nil:
			return auth, err
		case form.Has("skip"):
			return auth, ErrSkipped
		case auth.Check() == nil:
			return auth, nil
		default:
			t.Problem = "The window came back with no card: " + text.Truncate(failure.Code+" "+failure.Message, 200)
		}
	}
}
