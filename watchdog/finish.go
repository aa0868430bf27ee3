package watchdog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/config"
	"github.com/ocp-watchdog/ocp-watchdog/internal/dump"
	"github.com/ocp-watchdog/ocp-watchdog/internal/event"
	"github.com/ocp-watchdog/ocp-watchdog/internal/status"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
	"github.com/ocp-watchdog/ocp-watchdog/remediations"
	"github.com/ocp-watchdog/ocp-watchdog/stages"
)

// stall times how long the same blocker has stood with nothing moving and nothing left to try.
type stall struct {
	what  string
	since time.Time
}

func (s *stall) observe(a *status.Assessment, plans []remediations.Plan, now time.Time) time.Duration {
	cause := a.Report.Blocker()
	if cause == nil || slices.ContainsFunc(plans, func(p remediations.Plan) bool { return p.Hopeful }) {
		*s = stall{}
		return 0
	}
	if what := fmt.Sprint(cause.ID, a.Report.Stage, a.Report.Advanced.Unix()); what != s.what {
		*s = stall{what, now}
	}
	return now.Sub(s.since)
}

func (l *loop) reasonToStop(parent context.Context, a *status.Assessment, now time.Time) *Stop {
	st, c := l.state, l.config
	reached := st.progress.Stage().Past(c.Until)
	hookOwed := slices.ContainsFunc(c.Hooks, func(h config.Hook) bool { return l.owes(h, now) })
	// A dry run stays to say that it would run the hook, which a pause would keep it from ever saying.
	owed := st.cures.awaited(now) || hookOwed && (!c.DryRun || !a.Ledger.Paused)
	stalled := st.stall.observe(a, st.cures.plans, now)
	if stop, ok := errors.AsType[*Stop](context.Cause(parent)); ok {
		return stop
	}
	switch timedOut := c.Timeout > 0 && now.Sub(l.began) >= c.Timeout; {
	case reached && !owed:
		return &Stop{ExitOK, fmt.Sprintf("reached %s", c.Until)}
	case parent.Err() != nil && c.Until == "":
		return &Stop{ExitOK, "stopped; the install continues without the watchdog"}
	case parent.Err() != nil && reached:
		return &Stop{ExitInterrupted, fmt.Sprintf("interrupted after %s, waiting for a hook or for remove-bootstrap", c.Until)}
	case parent.Err() != nil:
		return &Stop{ExitInterrupted, fmt.Sprintf("interrupted before %s; the install continues without the watchdog", c.Until)}
	case timedOut && c.Until == "" && st.progress.Stage() == stages.Complete:
		return &Stop{ExitOK, "the time is up, and the install is complete"}
	case timedOut:
		stop := &Stop{ExitBootstrapTimeout, fmt.Sprintf("timed out after %s in %s", text.Duration(c.Timeout), st.progress.Stage())}
		if st.progress.Stage().Past(stages.BootstrapComplete) {
			stop.Code = ExitInstallTimeout
		}
		if reached {
			stop.Reason += ", waiting for a hook or for remove-bootstrap"
		} else if a.Progress.Waiting != "" {
			stop.Reason += ", waiting for " + a.Progress.Waiting
		}
		return stop
	case c.StallTimeout > 0 && stalled >= c.StallTimeout:
		return &Stop{ExitBlocker, fmt.Sprintf("%s has stood for %s, and no remedy is left", a.Report.Blocker().ID, text.Duration(stalled))}
	}
	return nil
}

// finish gives the last word: the diagnosis of a run that failed, its dump, and the result event.
func (l *loop) finish(a *status.Assessment, stop *Stop) Result {
	st, s := l.state, *a.Snapshot
	e := Event{Type: event.Result, ExitCode: &stop.Code, Message: stop.Reason, Stage: st.progress.Stage(), StageDurations: map[stages.Stage]float64{}}
	if stop.Code != ExitOK {
		// The waiting is over, so what would have been normal for a while longer is worth naming.
		s.Memory.Reached = st.progress.Reached
		if s.Blind() {
			s.Source = cluster.Glance
			a = status.Assess(&s, status.Memory{Progress: st.progress})
		}
		e.Level, e.Dump = event.Error, l.saveDump(&s)
	}
	if stop.Code != ExitOK || !arriving(&s) {
		for _, change := range st.changes.ofFindings(a, st.tally) {
			l.emit(change)
		}
	}
	if len(a.Report.Findings) > 0 && (stop.Code != ExitOK || a.Report.Blocker() != nil) {
		top := findingEvent(&a.Report.Findings[0])
		e.Finding, e.Severity, e.Evidence, e.Blocks, e.Advice = top.Finding, top.Severity, top.Evidence, top.Blocks, top.Advice
		if stop.Code != ExitOK {
			e.Message += "; " + top.Message
		}
	}
	for _, span := range st.tally.Spans() {
		e.StageDurations[span.Stage] = span.Length(l.wall()).Round(time.Millisecond).Seconds()
	}
	e.Verdict, e.ForGood = a.Report.Verdict, append(st.tally.StillOwed(), st.cures.undone()...)
	if host := s.RouteHost(cluster.ConsoleNamespace); host != "" && s.Operator("console") != nil && s.Operator("console").Conditions.True(cluster.Available) {
		e.Console = "https://" + host
	}
	if st.unreadable == nil && st.unwritten == nil {
		e.Journal = st.journal.Path()
	}
	e.Approved, e.Done = st.tally.Client+st.tally.Serving, st.tally.Done()
	return Result{ExitCode: stop.Code, Event: l.emit(e), Status: l.draw(a, st.cures.plans)}
}

// saveDump keeps the newest few, so that a unit that keeps failing cannot fill the disk.
func (l *loop) saveDump(s *cluster.Snapshot) string {
	const kept = 5
	dir := l.state.journal.Dir()
	path := filepath.Join(dir, "dump-"+l.wall().UTC().Format("20060102-150405")+".json")
	if err := errors.Join(os.MkdirAll(dir, 0o700), dump.Save(path, s)); err != nil {
		l.emit(Event{Type: event.Heartbeat, Topic: event.TopicState, Level: event.Warning, Message: "no dump was saved: " + err.Error()})
		return ""
	}
	names, _ := fs.Glob(os.DirFS(dir), "dump-2*.json") // the pattern is valid
	for _, name := range names[:max(len(names)-kept, 0)] {
		if old := filepath.Join(dir, name); old != path {
			_ = os.Remove(old)
		}
	}
	return path
}
