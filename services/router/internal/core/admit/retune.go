package admit

import "time"

// Retune gives a breaker other settings, and leaves it open or closed as it was.
func (b *Breaker) Retune(threshold int, cooldown time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.open() {
		b.failures = threshold
	} else {
		b.failures = min(b.failures, threshold-1)
	}
	b.nextTrial = b.nextTrial.Add(cooldown - b.cooldown)
	b.threshold, b.cooldown = threshold, cooldown
}

// Retune returns a name's limiter for other limits. It is l if they bound anything, so
// that the last minute's calls, those that are running and those that wait all still count.
func (p *Pool) Retune(l *Limiter, name string, limits Limits) *Limiter {
	if fresh := p.Limiter(name, limits); l == nil || fresh == nil {
		return fresh
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.limits, l.window.rpm, l.window.tpm = limits, limits.RPM, limits.TPM
	l.dispatch(time.Now())
	return l
}

// Idle reports whether a new limiter would do as well as this one.
func (l *Limiter) Idle() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.window.expire(time.Now())
	return l.running+len(l.queue)+len(l.window.uses) == 0
}
