package diagnosis

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/csr"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
	"github.com/ocp-watchdog/ocp-watchdog/stages"
)

// A grace is how long a sign is normal, in tenths of stallAfter: minutes, unless that is changed.
type grace int

const (
	moment grace = 2
	short  grace = 5
	usual  grace = 10
	long   grace = 20
	ages   grace = 30
	// wholeInstall is how long an install takes on ordinary machines.
	wholeInstall grace = 60
)

// Events older than this are leftovers of trouble that has passed.
const recently = 20 * time.Minute

// An exam is one snapshot with what several rules want to know about it.
type exam struct {
	*cluster.Snapshot
	progress stages.Progress
	verdicts []csr.Verdict
	// unsettled are the operators that are not done, deepest first.
	unsettled []*cluster.Operator
	said      []complaint
	// sick are the pods that should be Ready and are not, on nodes that are not to blame.
	sick []*cluster.Pod
	// about holds the events by object, once a rule has asked for one.
	about  map[string][]*cluster.Event
	routes routeTrouble

	advanced  time.Time
	impatient bool
}

func newExam(s *cluster.Snapshot, progress stages.Progress, verdicts []csr.Verdict) *exam {
	e := &exam{Snapshot: s, progress: progress, verdicts: verdicts}
	if s.Blind() {
		return e // what the caches hold is history
	}
	e.unsettled = cluster.Where(s.Operators, func(o *cluster.Operator) bool { return !o.Settled() })
	slices.SortStableFunc(e.unsettled, func(a, b *cluster.Operator) int { return cmp.Compare(depth(a.Name), depth(b.Name)) })
	e.said = complaintsOf(e.unsettled...)
	e.sick = cluster.Where(s.Pods, func(p *cluster.Pod) bool {
		if p.Ready || p.Deleting || p.Finished() {
			return false
		}
		node := s.Node(p.Node)
		// The pods that make a node Ready run on it while it is not.
		return node == nil || node.Ready() || foundation(p.Namespace) && node.Conditions.False(cluster.Ready)
	})
	e.advanced = lastProgress(s)
	e.routes = readRouteTrouble(s)
	return e
}

func (e *exam) duration(g grace) time.Duration {
	if e.impatient {
		return 0
	}
	return cmp.Or(e.Settings.StallAfter, 10*time.Minute) * time.Duration(g) / 10
}

// lasted is for states that are normal at first.
func (e *exam) lasted(since time.Time, g grace) bool {
	return e.impatient || !since.IsZero() && e.Now.Sub(since) >= e.duration(g)
}

// persists is for errors. A dump without a heartbeat ends at its last change, however long ago that
// was, so there an error counts unless operators are visibly at work.
func (e *exam) persists(since time.Time, g grace) bool {
	return e.lasted(since, g) || (e.NowIsFloor || since.IsZero()) && !e.busy()
}

// outlasts is for errors that every install passes through, which get longer while it is moving.
func (e *exam) outlasts(since time.Time, still, moving grace) bool {
	if e.churning() {
		return e.lasted(since, moving)
	}
	return e.persists(since, still)
}

// busy reports an operator that began work lately and waits for nothing that is broken.
func (e *exam) busy() bool {
	stuck := e.behind(cluster.Names(cluster.Where(e.unsettled, func(o *cluster.Operator) bool { return o.Conditions.True(cluster.Degraded) })))
	return slices.ContainsFunc(e.unsettled, func(o *cluster.Operator) bool {
		c := o.Conditions.Get(cluster.Progressing)
		switch {
		case c.Status != cluster.True, e.lasted(c.Since, usual), text.ContainsAny(c.Message, "waiting for other operators"):
			return false
		case slices.Contains(staticPodOperators, o.Name) && !o.Created.IsZero() && !e.lasted(o.Created, long):
			return true // they are degraded until their first pods are on every master
		case !e.lasted(o.Created, wholeInstall):
		case failing(o):
			return false // it is retrying
		case slices.Contains(daemonOperators, o.Name) && !e.Version.Upgrading():
			return false
		}
		return !slices.Contains(stuck, o.Name)
	})
}

func (e *exam) past(m stages.Milestone) bool { return e.progress.Stage().Past(m) }

func (e *exam) installing() bool {
	return e.OpenShift() && !e.past(stages.InstallComplete) && !e.Version.Applied()
}

func (e *exam) advancing() bool {
	return !e.advanced.IsZero() && !e.lasted(e.advanced, usual) || e.rollingUnseen()
}

// rollingUnseen reports a rollout that is within its time, in a dump that lacks the static pods or
// the Nodes that would show its progress. An install or upgrade waits for it.
func (e *exam) rollingUnseen() bool {
	if e.Live() || !e.installing() && !e.Version.Upgrading() {
		return false
	}
	return slices.ContainsFunc(e.unsettled, func(o *cluster.Operator) bool {
		health, c := o.Health()
		switch {
		case health != cluster.HealthProgressing || c.Since.IsZero():
			return false
		case o.Name == "machine-config":
			return e.Version.Upgrading() && len(e.Nodes) == 0 && !e.lasted(c.Since, wholeInstall)
		}
		return slices.Contains(staticPodOperators, o.Name) && !e.NowIsFloor && !e.lasted(c.Since, ages) &&
			!slices.ContainsFunc(e.Pods, func(p *cluster.Pod) bool { return p.Namespace == "openshift-"+o.Name })
	})
}

// churning reports an install or upgrade that is moving, in which restarts and waits are routine.
func (e *exam) churning() bool {
	return (e.installing() || e.Version.Upgrading()) && e.advancing() && (!e.NowIsFloor || e.busy())
}

// calm reports that the operators are known and all is well with them.
func (e *exam) calm() bool {
	return len(e.Operators) > 0 && len(e.unsettled) == 0 && (e.Version == nil || e.Version.Done())
}

func (e *exam) age(since time.Time) string { return text.Duration(e.Now.Sub(since)) }

// events finds the recent events that keep accepts, newest first.
func (e *exam) events(keep func(*cluster.Event) bool) []*cluster.Event {
	horizon := e.Now.Add(-recently)
	found := cluster.Where(e.Events, func(ev *cluster.Event) bool { return ev.Last.After(horizon) && keep(ev) })
	slices.SortStableFunc(found, func(a, b *cluster.Event) int { return b.Last.Compare(a.Last) })
	return found
}

// lastEvent is the newest event of any age about an object, among those with one of the reasons.
func (e *exam) lastEvent(object *cluster.Meta, reasons ...string) *cluster.Event {
	if e.about == nil {
		e.about = map[string][]*cluster.Event{}
		for _, ev := range e.Events {
			e.about[ev.About] = append(e.about[ev.About], ev)
		}
	}
	var last *cluster.Event
	for _, ev := range e.about[object.Name] {
		// "Error: ImagePullBackOff" and its like only repeat the pod's status.
		echo := strings.HasPrefix(ev.Message, "Error: ") && strings.Count(ev.Message, " ") == 1
		if ev.Namespace == object.Namespace && !echo && (len(reasons) == 0 || slices.Contains(reasons, ev.Reason)) && (last == nil || ev.Last.After(last.Last)) {
			last = ev
		}
	}
	return last
}

func (e *exam) installer(words string) string {
	if e.Install.Agent {
		words = "agent " + words
	}
	return "openshift-install " + words + " --dir " + text.Shell(cmp.Or(e.Install.Dir, "DIR"))
}
