package watchdog

import (
	"cmp"
	"time"

	"github.com/ocp-watchdog/ocp-watchdog/remediations"
)

type cureTimer struct {
	// since is when the remedy's finding appeared; healthy is the time seen without it.
	since, seen time.Time
	healthy     time.Duration
	interrupted bool
	// notBefore spaces out tries that came to nothing.
	notBefore time.Time
	setbacks  int
	// said holds what has been told since the last change, so that each reason is given once.
	said map[string]bool
}

// A gap in contact longer than this is an outage, after which the cluster may just be recovering.
const outage = 15 * time.Second

// observe advances the timer. An outage counts neither as trouble nor as health.
func (t *cureTimer) observe(blind, standing bool, now time.Time) (lasted time.Duration) {
	if blind {
		t.interrupted = true
		return 0
	}
	gap := now.Sub(t.seen)
	if t.seen.IsZero() || t.interrupted && gap > outage {
		t.since, gap = time.Time{}, 0
	}
	t.seen, t.interrupted = now, false
	if !standing {
		t.since, t.healthy = time.Time{}, t.healthy+gap
		return 0
	}
	t.since, t.healthy = cmp.Or(t.since, now), 0
	return now.Sub(t.since)
}

// temper takes the hope out of a plan whose tries keep coming to nothing, as under a disruption
// budget that always refuses. It is still tried.
func (t *cureTimer) temper(plan remediations.Plan) remediations.Plan {
	const tries = 3
	if plan.Guard == remediations.Idle && t.healthy > time.Minute {
		t.setbacks = 0
	}
	plan.Hopeful = plan.Hopeful && (plan.Guard != "" || t.setbacks < tries)
	return plan
}

func (t *cureTimer) first(words string) bool {
	if t.said[words] || len(t.said) > 100 {
		return false
	}
	t.said[words] = true
	return true
}
