package config

// Alerts bounds the work of triage.
type Alerts struct {
	// TriageWait is how long an alert waits for its triage before it is passed on without one.
	TriageWait Duration `yaml:"triage_wait"`
	// Concurrency is how many triages one router runs at once.
	Concurrency int `yaml:"concurrency"`
	// Backlog is how many alerts may wait for a triage.
	Backlog int `yaml:"backlog"`
}

func (a *Alerts) check(f *faults) {
	for key, value := range map[string]int{"alerts.concurrency": a.Concurrency, "alerts.backlog": a.Backlog} {
		if value < 1 {
			f.add(key, "must be 1 or more")
		}
	}
}
