package alert

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	routerv1 "github.com/signalbox-router/signalbox/gen/signalbox/router/v1"
)

const (
	mostInstances = 100
	mostBytes     = 256 << 10
	// echoTime is how late a second sender, or a retry, may repeat what has been resolved since.
	echoTime = time.Minute
	// quietTime is Alertmanager's usual pause between deliveries. After it, a group with
	// nothing in common with its alert has fired anew, though no resolution was sent.
	quietTime = 5 * time.Minute
)

// A subject is what a triage is about. More instances of one are more of the same.
type subject struct{ name, cluster string }

func subjectOf(in *instance) subject { return subject{nameOf(in), label(in, clusterLabels)} }

func onlyFiring(instances []*instance) []*instance {
	return slices.DeleteFunc(slices.Clone(instances), func(in *instance) bool { return in.GetStatus() != firing })
}

// rank puts first those that fire, among them the first of each subject, and among those the most urgent.
func rank(instances []*instance) {
	weights := make(map[*instance]int, len(instances))
	heaviestFirst := func(a, b *instance) int { return cmp.Compare(weights[b], weights[a]) }
	const leads, fires = critical + 1, 2 * (critical + 1)
	for _, in := range instances {
		if weights[in] = urgencyOf(severityOf(in)); in.GetStatus() == firing {
			weights[in] += fires
		}
	}
	slices.SortStableFunc(instances, heaviestFirst)
	seen := make(map[subject]bool)
	for _, in := range instances {
		if s := subjectOf(in); !seen[s] {
			seen[s] = true
			weights[in] += leads
		}
	}
	slices.SortStableFunc(instances, heaviestFirst)
}

// bounded returns as many as an alert keeps. It always keeps the first.
func bounded(instances []*instance) []*instance {
	size := 0
	for i, in := range instances {
		if size += proto.Size(in); i == mostInstances || i > 0 && size > mostBytes {
			return instances[:i]
		}
	}
	return instances
}

// overlap compares the starts of a delivery's instances with those of the same ones in the alert.
func (r *record) overlap(instances []*instance) (older, same, newer int) {
	starts := make(map[string]time.Time, len(r.GetInstances()))
	for _, in := range r.GetInstances() {
		starts[in.GetFingerprint()] = in.GetStartsAt().AsTime()
	}
	for _, in := range instances {
		switch start, known := starts[in.GetFingerprint()]; {
		case !known:
		case in.GetStartsAt().AsTime().Before(start):
			older++
		case in.GetStartsAt().AsTime().After(start):
			newer++
		default:
			same++
		}
	}
	return older, same, newer
}

// A relation is what a delivery is to its group's latest alert.
type relation int

const (
	// continues is more of the same alert, or its end.
	continues relation = iota
	// echoes is old news, and is only counted.
	echoes
	// succeeds is another alert.
	succeeds
)

func (r *record) relate(d *delivery, now time.Time) relation {
	if d.firing == 0 {
		// A resolution that comes late may be that of the alert before.
		if older, same, newer := r.overlap(d.instances); !r.fires() || older > 0 && same+newer == 0 {
			return echoes
		}
		return continues
	}
	live := onlyFiring(d.instances)
	older, same, newer := r.overlap(live)
	if r.fires() {
		if same == 0 && len(live) > 0 && now.Sub(r.GetUpdateTime().AsTime()) >= quietTime {
			return succeeds
		}
		return continues
	}
	// With no start time to go by, it must be taken for news.
	if older+same > 0 && newer == 0 && live[0].GetStartsAt() != nil && now.Sub(r.GetResolveTime().AsTime()) < echoTime &&
		!slices.ContainsFunc(live, r.isNewSubject()) {
		return echoes
	}
	return succeeds
}

func (r *record) isNewSubject() func(*instance) bool {
	known := make(map[subject]bool)
	for _, in := range r.GetInstances() {
		known[subjectOf(in)] = true
	}
	return func(in *instance) bool { return !known[subjectOf(in)] }
}

// absorb takes in a delivery that continues the alert, or is its first. It reports news
// that is worth another triage: a new subject, or a rise in urgency.
func (r *record) absorb(d *delivery, now time.Time) (news bool) {
	isNew, all := r.isNewSubject(), r.union(d)
	lead := all[0]
	if severity := severityOf(lead); len(r.GetInstances()) == 0 || lead.GetStatus() == firing && urgencyOf(severity) > r.urgency() {
		r.Name, r.Severity, news = nameOf(lead), severity, true
	}
	r.Instances, r.FiringCount = bounded(all), int32(d.firing)
	live := onlyFiring(all)
	if len(live) > 0 || r.Context == nil {
		r.Context = contextOf(r.GetSeverity(), live)
	}
	if d.firing == 0 {
		r.end(now)
		return false
	}
	return news || slices.ContainsFunc(onlyFiring(r.GetInstances()), isNew)
}

// end resolves the alert, which then costs no model call.
func (r *record) end(now time.Time) {
	r.State, r.ResolveTime, r.FiringCount = routerv1.AlertState_ALERT_STATE_RESOLVED, timestamppb.New(now), 0
	r.triageAt, r.passOnAt = 0, 0
	for _, in := range r.GetInstances() {
		in.Status = resolved
	}
	if r.GetTriage().GetState() == routerv1.TriageState_TRIAGE_STATE_PENDING {
		r.Triage.State = routerv1.TriageState_TRIAGE_STATE_SKIPPED
	}
}

// union keeps the alert's own order where it can, so that a full alert does not churn.
func (r *record) union(d *delivery) []*instance {
	all := slices.Clone(r.GetInstances())
	places := make(map[string]int, len(all))
	for i, in := range all {
		places[in.GetFingerprint()] = i
	}
	for _, in := range d.instances {
		if i, known := places[in.GetFingerprint()]; !known {
			all = append(all, in)
		} else if !in.GetStartsAt().AsTime().Before(all[i].GetStartsAt().AsTime()) {
			all[i] = in
		}
	}
	rank(all)
	return all
}
