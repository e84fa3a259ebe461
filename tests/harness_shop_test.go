package tests

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"sync"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hanbeon/examples/receiver"
	"hanbeon/sandbox"
)

// shop runs the guide's receiver.
type shop struct {
	url string

	mu     sync.Mutex
	orders map[string]receiver.State
	posts  []string // the id of each
	// rejects, if set, makes saving fail for the states it matches.
	rejects func(receiver.State) bool
}

func newShop(t *testing.T) *shop {
	t.Helper()
	hook, err := standardwebhooks.NewWebhook(sandbox.EventsSecret)
	require.NoError(t, err)
	s := &shop{orders: map[string]receiver.State{}}
	receive := receiver.Handler(hook, func(state receiver.State) error {
		if s.rejects != nil && s.rejects(state) {
			return errors.New("the shop's database is down")
		}
		if state.Sequence > s.orders[state.OrderNo].Sequence {
			s.orders[state.OrderNo] = state
		}
		return nil
	})
	s.url = serve(t, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		assert.Contains(t, string(body), `"id":"`+r.Header.Get("Webhook-Id")+`"`)
		s.posts, r.Body = append(s.posts, r.Header.Get("Webhook-Id")), io.NopCloser(bytes.NewReader(body))
		receive(w, r)
	})
	return s
}

func (s *shop) reject(which func(receiver.State) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rejects = which
}

func (s *shop) knows(a *attempt) (status string, posts int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.orders[a.OrderNo].OrderStatus, len(s.posts)
}

// mustKnow asserts the order's status at the shop, and how many events have been posted to the shop in all.
func (s *shop) mustKnow(a *attempt, status string, posts int) {
	a.t.Helper()
	a.Wait()
	gotStatus, gotPosts := s.knows(a)
	require.Equal(a.t, status, gotStatus)
	require.Equal(a.t, posts, gotPosts)
}
