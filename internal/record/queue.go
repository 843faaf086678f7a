package record

import (
	"sync"
	"time"
)

const (
	// A backlog is the most that a kill can lose, so it may span no more than this.
	longestBacklog = time.Second
	largestBacklog = 64 * MB
)

// job is something to write, which holds some memory until it has been.
type job struct {
	size  Size
	added time.Time
	do    func()
}

// queue does jobs in order on a goroutine of its own, and never makes their giver wait.
type queue struct {
	mu      sync.Mutex
	jobs    []job // the first is under way
	size    Size
	working sync.WaitGroup
}

// offer takes a job unless the backlog is too long or too large. A slight one is taken
// for longer, while memory allows.
func (q *queue) offer(size Size, slight bool, do func()) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	now := time.Now()
	if len(q.jobs) == 0 {
		q.working.Go(q.work)
	} else if q.size > 2*largestBacklog || !slight && (q.size > largestBacklog || now.Sub(q.jobs[0].added) > longestBacklog) {
		return false
	}
	q.jobs, q.size = append(q.jobs, job{size, now, do}), q.size+size
	return true
}

func (q *queue) work() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.jobs) > 0 {
		next := q.jobs[0]
		q.mu.Unlock()
		next.do()
		q.mu.Lock()
		q.jobs[0], q.jobs, q.size = job{}, q.jobs[1:], q.size-next.size
	}
}

// caughtUp reports whether the backlog is small enough for a gap to end. Ending it any
// sooner would cut the recording into shreds.
func (q *queue) caughtUp() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.jobs) == 0 || q.size < MB && time.Since(q.jobs[0].added) < longestBacklog/10
}
