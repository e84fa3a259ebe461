package app

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/clock"
)

// These tests run on synctest's clock, so a sleep takes no time, and a call that waits for ever fails at once.

// slowManager is a Secrets Manager that holds each read until the test answers it.
type slowManager struct {
	t      *testing.T
	secret *cachedSecret
	// reads has a channel for each read that has begun. The answer "" is a failure.
	reads chan chan string
}

// newSlowManager returns a manager whose secret has just been read as "old".
func newSlowManager(t *testing.T) slowManager {
	t.Helper()
	m := slowManager{t: t, reads: make(chan chan string, 10)}
	m.secret = &cachedSecret{id: "id", host: clock.Real{}, read: func(ctx context.Context, _ string) (string, error) {
		answer := make(chan string)
		m.reads <- answer
		if value := <-answer; value != "" {
			return value, ctx.Err()
		}
		return "", errors.New("unreachable")
	}}
	require.Equal(t, "old", m.getAnswering("old"))
	return m
}

// get is one request, whose context ends with it.
func (m slowManager) get() string {
	ctx, cancel := context.WithCancel(m.t.Context())
	defer cancel()
	value, err := m.secret.get(ctx)
	require.NoError(m.t, err)
	synctest.Wait()
	return value
}

// getAnswering is a request whose read is answered at once.
func (m slowManager) getAnswering(value string) string {
	go func() { <-m.reads <- value }()
	return m.get()
}

// startRefresh returns the function that ends the refresh.
func (m slowManager) startRefresh() (answer func(value string)) {
	time.Sleep(secretRefreshAge)
	require.Equal(m.t, "old", m.get())
	require.Equal(m.t, "old", m.get())
	require.Len(m.t, m.reads, 1, "two requests start one refresh")
	read := <-m.reads
	return func(value string) {
		read <- value
		synctest.Wait()
	}
}

func TestCachedSecret(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]func(*testing.T, slowManager){
		"no request waits for a refresh": func(t *testing.T, m slowManager) {
			m.startRefresh()("new")
			require.Equal(t, "new", m.get())
			time.Sleep(secretMaxAge - secretRefreshAge)
			require.Equal(t, "new", m.get())
			require.Empty(t, m.reads)
		},
		"an idle process does not use an expired value": func(t *testing.T, m slowManager) {
			time.Sleep(secretMaxAge)
			require.Equal(t, "new", m.getAnswering("new"))
		},
		"a refresh that was frozen is as old as its beginning": func(t *testing.T, m slowManager) {
			answer := m.startRefresh()
			time.Sleep(secretMaxAge)
			answer("old")
			require.Equal(t, "new", m.getAnswering("new"))
		},
		"a refresh that was frozen does not replace a later value": func(t *testing.T, m slowManager) {
			answer := m.startRefresh()
			time.Sleep(secretMaxAge - secretRefreshAge)
			require.Equal(t, "new", m.getAnswering("new"))
			answer("old")
			require.Equal(t, "new", m.get())
		},
		"a refresh that fails does not extend the old value": func(t *testing.T, m slowManager) {
			answer := m.startRefresh()
			time.Sleep(secretMaxAge - secretRefreshAge)
			answer("")
			require.Equal(t, "new", m.getAnswering("new"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) { test(t, newSlowManager(t)) })
		})
	}
}
