package sandbox

import "sync"

// tasks is a WaitGroup that may be added to while somebody waits.
type tasks struct {
	mu      sync.Mutex
	running int
	idle    chan struct{}
}

func (t *tasks) start(do func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.running++; t.running == 1 {
		t.idle = make(chan struct{})
	}
	go func() {
		do()
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.running--; t.running == 0 {
			close(t.idle)
		}
	}()
}

func (t *tasks) wait() {
	t.mu.Lock()
	idle := t.idle
	t.mu.Unlock()
	if idle != nil {
		<-idle
	}
}
