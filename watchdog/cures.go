package watchdog

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/event"
	"github.com/ocp-watchdog/ocp-watchdog/internal/live"
	"github.com/ocp-watchdog/ocp-watchdog/internal/probe"
	"github.com/ocp-watchdog/ocp-watchdog/internal/status"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
	"github.com/ocp-watchdog/ocp-watchdog/remediations"
)

// cures drives the remedies: it keeps their timers, and runs one write at a time.
type cures struct {
	timers map[remediations.Name]*cureTimer
	plans  []remediations.Plan
	busy   bool
	// bootstrapLeft is set while remove-bootstrap has work to do.
	bootstrapLeft bool
}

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

func (c *cures) timer(name remediations.Name) *cureTimer {
	if c.timers == nil {
		c.timers = map[remediations.Name]*cureTimer{}
	}
	if c.timers[name] == nil {
		c.timers[name] = &cureTimer{said: map[string]bool{}}
	}
	return c.timers[name]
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

func (t *cureTimer) first(words string) bool {
	if t.said[words] || len(t.said) > 100 {
		return false
	}
	t.said[words] = true
	return true
}

func (l *loop) remedy(ctx context.Context, a *status.Assessment, session *live.Session, now time.Time) []remediations.Plan {
	c := &l.state.cures
	c.plans = nil
	if err := a.Ledger.Err; l.notices.changed("ledger", fmt.Sprint(err)) && err != nil {
		l.emit(Event{Type: event.Remediation, Outcome: event.Held, Reason: string(remediations.BadLedger), Level: event.Error, Message: "remedies are stopped: " + err.Error()})
	}
	if paused := a.Ledger.Paused; l.notices.changed("pause", map[bool]string{true: "paused"}[paused]) {
		l.emit(Event{Type: event.Heartbeat, Topic: event.TopicConfig, Message: map[bool]string{true: "paused: no approval, remedy or hook until `ocp-watchdog resume`", false: "resumed"}[paused]})
	}
	blind := a.Snapshot.Blind() || !a.Snapshot.Current(cluster.KindOperator, cluster.KindPod, cluster.KindNode)
	for _, name := range remediations.Budgeted() {
		t := c.timer(name)
		in := remediations.Situation{Snapshot: a.Snapshot, Report: &a.Report, Ledger: a.Ledger, Config: l.config}
		in.Lasted = t.observe(blind, name.Answers(&a.Report) != nil, now)
		in.Healthy = t.healthy
		plan := remediations.Decide(name, &in)
		c.plans = append(c.plans, plan)
		l.explain(plan, t)
		switch {
		case remediations.Due(name, &in):
			l.attempt(t, now, func() []Event { return remediations.Record(ctx, session, name, in) })
		case plan.Guard == "":
			l.attempt(t, now, func() []Event {
				// Someone may have mended the balancer since the last round.
				s := *in.Snapshot
				s.Probes, in.Snapshot = probe.Run(ctx, in.Config, &s), &s
				return remediations.Apply(ctx, session, plan, in)
			})
		}
	}
	in := remediations.Situation{Snapshot: a.Snapshot, Report: &a.Report, Ledger: a.Ledger, Config: l.config}
	plan, t := remediations.DecideBootstrap(&in), c.timer(remediations.RemoveBootstrap)
	c.plans, c.bootstrapLeft = append(c.plans, plan), plan.Guard != remediations.Idle && !l.config.DryRun
	l.explain(plan, t)
	if plan.Guard == "" {
		l.attempt(t, now, func() []Event { return remediations.ApplyBootstrap(ctx, &in) })
	}
	return c.plans
}

// explain says why a remedy does not act, once for each reason.
func (l *loop) explain(plan remediations.Plan, t *cureTimer) {
	if plan.Guard == remediations.Idle && (t.healthy > time.Minute || plan.Remedy == remediations.RemoveBootstrap) {
		clear(t.said)
	}
	if !plan.Enabled || plan.Detail == "" || plan.Routine() || l.state.probes.outdated || !t.first(fmt.Sprint(plan.Attempts, plan.Detail)) {
		return
	}
	e := Event{
		Type: event.Remediation, Remedy: string(plan.Remedy), Finding: string(plan.Finding), Outcome: event.Held,
		Reason: string(plan.Guard), Message: fmt.Sprintf("%s: %s", plan.Remedy, plan.Detail),
	}
	switch {
	case plan.Guard == remediations.Spent:
		e.Outcome, e.Level = event.Spent, event.Error
	case plan.Guard == remediations.DryRun:
		e.Outcome = event.WouldAct
	case plan.Wait > 0:
		e.Message += fmt.Sprintf(" (%s to go)", text.Duration(time.Duration(plan.Wait*float64(time.Second))))
	}
	l.emit(e)
}

// attempt runs a write off the loop. A try that came to nothing is repeated ever more slowly.
func (l *loop) attempt(t *cureTimer, now time.Time, write func() []Event) {
	st := l.state
	if st.cures.busy || now.Before(t.notBefore) {
		return
	}
	st.cures.busy = true
	l.job(func() func() {
		events := write()
		return func() {
			st.cures.busy, st.probes.subject = false, "" // what was probed has changed
			t.setbacks++
			for _, e := range events {
				if e.Level != event.Error {
					t.setbacks = 0
				}
				if e.Level != event.Error || t.first(e.Message) {
					l.emit(e)
				}
			}
			// Even after a success, the caches get a moment to show it.
			t.notBefore = time.Now().Add(min(250*time.Millisecond<<min(2*t.setbacks, 10), time.Minute))
		}
	})
}
