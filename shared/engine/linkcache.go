package engine

import (
	"context"
	"sync"
)

// linkCache holds the latest version that one piece of work has seen of each record, by its [Key].
type linkCache struct{ records sync.Map }

type linkCacheKey struct{}

// WithLinkCache returns a context in which [Table.Link] does not read a record that has just been read or linked under
// that context. It is for work such as a renewal, which links the same records to several writes in a row.
//
// An outdated copy does no harm: its write fails on the optimistic lock, and the retry reads the record.
func WithLinkCache(ctx context.Context) context.Context {
	return context.WithValue(ctx, linkCacheKey{}, new(linkCache))
}

// cacheForLink keeps a record for the next Link, if the context has a cache. The record must be exactly what the store
// has held under its version. Otherwise the optimistic lock could let it overwrite another writer's change.
func (t *Table[R]) cacheForLink(ctx context.Context, r R) {
	if cache, ok := ctx.Value(linkCacheKey{}).(*linkCache); ok {
		cache.records.Store(t.Kind.Key(r.ID()), r)
	}
}

// takeCached removes a record from the context's cache and returns it. Each copy is therefore tried only once.
func (t *Table[R]) takeCached(ctx context.Context, id string) (r R, found bool) {
	if cache, ok := ctx.Value(linkCacheKey{}).(*linkCache); ok {
		cached, _ := cache.records.LoadAndDelete(t.Kind.Key(id))
		r, found = cached.(R)
	}
	return r, found
}
