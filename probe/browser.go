package probe

import (
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"hanbeon/shared/base/text"
	"hanbeon/shared/billing"
	"hanbeon/shared/gateway"
	"hanbeon/shared/gateway/gateways"
	"hanbeon/shared/payments/payment"
)

//go:embed web
var web embed.FS

// BrowserBuyer is a person at a page that opens the gateway's real window.
type BrowserBuyer struct {
	// URL is the page's address. Its random path keeps other sites from posting to it.
	URL string

	gateway payment.GatewayName
	out     io.Writer
	server  *http.Server

	mu      sync.Mutex
	task    task
	answers chan url.Values
}

// task is what the page shows. The zero value asks the person to wait.
type task struct {
	Kind string `json:"kind,omitempty"`
	// Step tells one task from the next, so that a stale tab answers neither.
	Step    string              `json:"step,omitempty"`
	Gateway payment.GatewayName `json:"gateway,omitempty"`
	Title   string              `json:"title,omitempty"`
	Text    string              `json:"text,omitempty"`
	// Problem is why the last try at this task failed.
	Problem    string              `json:"problem,omitempty"`
	ByAccount  bool                `json:"byAccount,omitempty"`
	Window     *gateway.Window     `json:"window,omitempty"`
	CardWindow *gateway.CardWindow `json:"cardWindow,omitempty"`
}

// NewBrowserBuyer serves the page on a free port of this machine, and tells the
// person on out what to do. Close it afterwards.
func NewBrowserBuyer(ctx context.Context, name payment.GatewayName, out io.Writer) (*BrowserBuyer, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	base := "/" + rand.Text()
	b := &BrowserBuyer{URL: "http://" + listener.Addr().String() + base + "/", gateway: name, out: out, answers: make(chan url.Values, 1)}
	files, _ := fs.Sub(web, "web") // the name is valid
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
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

// takeAnswer receives Toss's redirect, NICEPAY's form post, and the page's own buttons.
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
	t.Gateway = b.gateway
	b.mu.Lock()
	b.task = t
	b.mu.Unlock()
	select {
	case fields := <-b.answers:
		return fields, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Pay implements [Buyer]. A window that was closed can be opened again.
func (b *BrowserBuyer) Pay(ctx context.Context, purchase Purchase) (gateway.Fields, error) {
	method := "by card"
	if purchase.ByAccount {
		method = "by virtual account (가상계좌)"
	}
	t := task{
		Kind: "pay", Step: purchase.OrderID, ByAccount: purchase.ByAccount, Window: new(purchase.Window(b.URL + "answer/" + purchase.OrderID)),
		Title: fmt.Sprintf("Payment %d: pay %d won of test money %s", purchase.Number, purchase.Amount, method), Text: "It is for " + purchase.Purpose + ".",
	}
	fmt.Fprintf(b.out, "%s. %s\n", t.Title, t.Text)
	for {
		form, err := b.ask(ctx, t)
		fields, driver := gateway.FieldsOf(form), gateways.All.Find(b.gateway)
		authenticated, failure := driver.ReadReturn(fields)
		switch _, badKey := driver.Authorization(fields); {
		case err != nil:
			return nil, err
		case form.Has("skip"):
			return nil, ErrSkipped
		case authenticated && badKey == nil && fields["orderId"] == purchase.OrderID:
			return fields, nil
		}
		t.Problem = "The window came back unpaid: " + text.Truncate(failure.Code+" "+failure.Message, 200)
	}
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
		Title: "Register a test card", Text: "The probe charges it, returns the money, and deletes its key. The code that the window asks for is 000000.",
	}
	fmt.Fprintf(b.out, "%s, as the page says.\n", t.Title)
	for {
		form, err := b.ask(ctx, t)
		switch auth, failure := gateways.All.BillingDriver().ReadCardReturn(gateway.FieldsOf(form)); {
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
