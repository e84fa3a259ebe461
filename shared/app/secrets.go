package app

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"hanbeon/shared/base/clock"
)

const (
	// secretRefreshAge is the age from which using a cached secret also starts a refresh in the background.
	secretRefreshAge = 3 * time.Minute
	// secretMaxAge is the age from which a cached secret is read again before it is used. It bounds how long a
	// rotation takes to apply, also in a process that has been idle.
	secretMaxAge = 5 * time.Minute
	// secretRetry is the time between tries, while a refresh keeps failing.
	secretRetry = 30 * time.Second
)

// Secrets reads a secret's current value.
type Secrets func(ctx context.Context, id string) (string, error)

// cachedSecret caches the value of one secret. AWS's caching library is not used, because it makes two calls
// where one is enough, and makes a request wait for every refresh.
type cachedSecret struct {
	id   string
	read Secrets
	host clock.Host

	mu    sync.Mutex
	value string
	// readAt is when the read that gave value began. It is zero until a read has succeeded.
	readAt               time.Time
	refreshAt, expiresAt time.Time
}

// get returns the secret's value. It waits for Secrets Manager only if there is no value, or the value has expired.
func (s *cachedSecret) get(ctx context.Context) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.host.Now().Round(0) // the wall clock, since the monotonic clock may stop while a process is frozen
	switch {
	case !now.Before(s.expiresAt):
		value, err := s.read(ctx, s.id)
		switch {
		case err == nil:
			s.store(value, now)
		case s.readAt.IsZero():
			return "", fmt.Errorf("reading secret %s: %w", s.id, err)
		default:
			// Keep using the expired value, so that an outage of Secrets Manager does not stop payments.
			s.expiresAt = s.host.Now().Round(0).Add(secretRetry)
			s.refreshAt = s.expiresAt
		}
	case !now.Before(s.refreshAt):
		s.refreshAt = now.Add(secretRetry)
		go s.refresh(context.WithoutCancel(ctx), now)
	}
	return s.value, nil
}

// refresh reads the secret in the background. Lambda freezes a process between invocations, so the read can end
// long after it began. Its value is therefore dated from the beginning, and its failure extends nothing.
func (s *cachedSecret) refresh(ctx context.Context, began time.Time) {
	value, err := s.read(ctx, s.id)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil && began.After(s.readAt) {
		s.store(value, began)
	}
}

func (s *cachedSecret) store(value string, readAt time.Time) {
	s.value, s.readAt = strings.TrimSpace(value), readAt
	s.refreshAt, s.expiresAt = readAt.Add(secretRefreshAge), readAt.Add(secretMaxAge)
}
