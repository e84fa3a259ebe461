package sandbox

import (
	"io"
	"sync"
)

// lockedWriter lets the functions' loggers share one writer.
type lockedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

// redirect returns the writer that was in use.
func (l *lockedWriter) redirect(to io.Writer) (from io.Writer) {
	l.mu.Lock()
	defer l.mu.Unlock()
	from, l.w = l.w, to
	return from
}

func (l *lockedWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(p)
}
