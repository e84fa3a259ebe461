package simulator

import (
	"container/heap"
	"iter"
	"time"
)

// scheduler runs tasks one at a time on a fake clock. A task yields only by sleeping. Tasks that wake at the
// same instant run in the order in which they went to sleep, so a seed fixes the interleaving.
type scheduler struct {
	now     time.Time
	queue   wakeups
	serial  int
	current *task
	// idle holds finished tasks for reuse, because growing a new stack costs more than simulating a payment.
	idle []*task
}

type task struct {
	do     func()
	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool
}

type wakeup struct {
	at     time.Time
	serial int
	task   *task
}

type wakeups []wakeup

func (w wakeups) Len() int      { return len(w) }
func (w wakeups) Swap(i, j int) { w[i], w[j] = w[j], w[i] }
func (w *wakeups) Push(x any)   { *w = append(*w, x.(wakeup)) }

func (w wakeups) Less(i, j int) bool {
	return w[i].at.Before(w[j].at) || w[i].at.Equal(w[j].at) && w[i].serial < w[j].serial
}

func (w *wakeups) Pop() any {
	last := (*w)[len(*w)-1]
	*w = (*w)[:len(*w)-1]
	return last
}

func (s *scheduler) wake(t *task, after time.Duration) {
	s.serial++
	heap.Push(&s.queue, wakeup{at: s.now.Add(max(after, 0)), serial: s.serial, task: t})
}

// after starts a new task after a delay.
func (s *scheduler) after(delay time.Duration, do func()) {
	var t *task
	if n := len(s.idle); n > 0 {
		t, s.idle = s.idle[n-1], s.idle[:n-1]
	} else {
		t = new(task)
		t.resume, t.stop = iter.Pull(func(yield func(struct{}) bool) {
			t.yield = yield
			for {
				t.do()
				s.idle = append(s.idle, t)
				if !yield(struct{}{}) {
					return
				}
			}
		})
	}
	t.do = do
	s.wake(t, delay)
}

func (s *scheduler) sleep(d time.Duration) {
	if until := s.now.Add(max(d, 0)); len(s.queue) == 0 || until.Before(s.queue[0].at) {
		s.now = until // nobody else is due first
		return
	}
	t := s.current
	s.wake(t, d)
	t.yield(struct{}{})
}

// each runs do(0) to do(n-1) on at most limit tasks, and waits for them all.
func (s *scheduler) each(n, limit int, do func(i int)) {
	if n <= 1 {
		for i := range n {
			do(i)
		}
		return
	}
	parent, next, running := s.current, 0, min(n, limit)
	for range running {
		s.after(0, func() {
			for next < n {
				next++
				do(next - 1)
			}
			running--
			if running == 0 {
				s.wake(parent, 0)
			}
		})
	}
	parent.yield(struct{}{})
}

// run starts main, and returns when no task is left.
func (s *scheduler) run(main func()) {
	s.after(0, main)
	for len(s.queue) > 0 {
		next := heap.Pop(&s.queue).(wakeup)
		s.now, s.current = next.at, next.task
		next.task.resume()
	}
	for _, t := range s.idle {
		t.stop()
	}
}
