package remediations_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/diagnosis"
	"github.com/ocp-watchdog/ocp-watchdog/internal/ledger"
	"github.com/ocp-watchdog/ocp-watchdog/internal/status"
	"github.com/ocp-watchdog/ocp-watchdog/remediations"
)

// A fault is why routes fail, beyond a balancer that knows only the workers.
type fault string

const (
	noFault    fault = "none"
	hungRouter fault = "a hung router"
	deadLB     fault = "a dead balancer, and a firewall"
	missingDNS fault = "no wildcard record"
)

// A world is a small causal cluster: routes work only while a sound router runs on a worker, and
// the ingress operator notices late. It has no disruption budget, so only the guards protect it.
type world struct {
	now   time.Time
	fault fault
	// workerUp is when the one worker becomes Ready.
	workerUp time.Time
	// unlucky is how many more times the scheduler prefers a master to a free worker.
	unlucky int
	// startup is how long a router takes to become Ready, and drain to go.
	startup, drain time.Duration
	routers        []*routerPod
	made           int
	// working is since when routes have worked.
	working time.Time
	book    ledger.Ledger
	reports reports
}

type reports map[picture]*diagnosis.Report

var start = remediations.Founding().Snapshot

type routerPod struct {
	name, node           string
	created, ready, gone time.Time
	hung                 bool
}

func (r *routerPod) up(now time.Time) bool { return r.gone.IsZero() && !now.Before(r.ready) }

func newWorld(f fault, known reports) *world {
	w := &world{now: start.Now, fault: f, reports: known, book: ledger.Parse(nil)}
	for _, p := range start.Routers() {
		w.routers = append(w.routers, &routerPod{name: p.Name, node: p.Node, created: p.Created, ready: p.Created})
	}
	if f == hungRouter {
		w.routers[1].node, w.routers[1].hung = "worker-0", true
	}
	return w
}

func (w *world) pass(d time.Duration) {
	w.now = w.now.Add(d)
	w.routers = slices.DeleteFunc(w.routers, func(r *routerPod) bool { return !r.gone.IsZero() && !w.now.Before(r.gone) })
	works := w.fault != deadLB && w.fault != missingDNS && slices.ContainsFunc(w.routers, func(r *routerPod) bool {
		return r.node == "worker-0" && r.up(w.now) && !r.hung
	})
	if !works {
		w.working = time.Time{}
	} else if w.working.IsZero() {
		w.working = w.now
	}
}

func (w *world) cured() bool { return !w.working.IsZero() && w.now.Sub(w.working) >= 3*time.Minute }

func (w *world) hangWorkersRouter() {
	for _, r := range w.routers {
		r.hung = r.node == "worker-0"
	}
	w.pass(0)
}

// evict reports whether the pod was there to be evicted. Its ports are taken until it has gone.
func (w *world) evict(uid string) bool {
	i := slices.IndexFunc(w.routers, func(r *routerPod) bool { return r.name == uid && r.gone.IsZero() })
	if i < 0 {
		return false
	}
	old := w.routers[i]
	old.gone = w.now.Add(w.drain)
	free := func(node string) bool {
		return !slices.ContainsFunc(w.routers, func(r *routerPod) bool { return r.node == node })
	}
	w.made++
	next := &routerPod{name: fmt.Sprint("router-", w.made), node: old.node, created: w.now, ready: old.gone.Add(w.startup)}
	order := []string{"worker-0", "master-0", "master-1", "master-2"}
	if w.unlucky > 0 || w.now.Before(w.workerUp) {
		w.unlucky, order = w.unlucky-1, order[1:]
	}
	if i := slices.IndexFunc(order, free); i >= 0 {
		next.node, next.ready = order[i], w.now.Add(w.startup)
	}
	w.routers = append(w.routers, next)
	w.pass(0)
	return true
}

// situation is what a watchdog sees, short of the diagnosis.
func (w *world) situation(d *dog) *remediations.Situation {
	s := *start
	s.Now, s.Pods = w.now, nil
	if w.now.Before(w.workerUp) {
		s.Nodes, s.Settings.Workers = s.Nodes[:3], new(1)
	}
	var direct []cluster.Outcome
	for _, r := range w.routers {
		p := remediations.NewRouter(r.name, r.node, r.created)
		p.Ready, p.Deleting = !w.now.Before(r.ready), !r.gone.IsZero()
		s.Pods = append(s.Pods, p)
		switch {
		case w.fault == deadLB:
			direct = append(direct, cluster.TimedOut)
		case r.hung:
			direct = append(direct, cluster.HungUp)
		default:
			direct = append(direct, cluster.OK)
		}
	}
	apps := cluster.HungUp
	switch {
	case w.cured():
		s.Operators, apps = remediations.Ingress(""), cluster.OK
	case !w.working.IsZero():
		apps = cluster.OK
	case w.fault == missingDNS:
		s.Operators, apps = remediations.Ingress(remediations.CanaryFails+": lookup canary: no such host"), cluster.NoSuchHost
	}
	if d.outage {
		s.API.Outcome = cluster.TimedOut
	}
	if d.staleKind != "" {
		s.States = maps.Clone(s.States)
		s.States[d.staleKind] = cluster.Stale
	}
	in := &remediations.Situation{Snapshot: &s, Config: &d.config, Ledger: w.book}
	remediations.Probe(in, apps, direct...)
	slices.SortFunc(s.Pods, func(a, b *cluster.Pod) int { return strings.Compare(a.Name, b.Name) })
	in.Report = w.diagnose(s, d)
	return in
}

// A picture is all that tells one snapshot of the model from another, but for names and times.
type picture struct {
	fault                  fault
	nodes                  int
	working, cured, outage bool
	staleKind              cluster.Kind
	routers                [3]routerPicture
}

type routerPicture struct {
	node                  string
	ready, deleting, hung bool
}

// diagnose assesses each picture once, at a fixed time: that is most of the cost of a history.
func (w *world) diagnose(s cluster.Snapshot, d *dog) *diagnosis.Report {
	p := picture{fault: w.fault, nodes: len(s.Nodes), working: !w.working.IsZero(), cured: w.cured(), outage: d.outage, staleKind: d.staleKind}
	for i, r := range w.routers {
		p.routers[i] = routerPicture{r.node, !w.now.Before(r.ready), !r.gone.IsZero(), r.hung}
	}
	if w.reports[p] == nil {
		then := s
		then.Now = start.Now
		w.reports[p] = &status.Assess(&then, status.Memory{}).Report
	}
	return w.reports[p]
}
