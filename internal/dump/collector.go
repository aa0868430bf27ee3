package dump

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	goruntime "runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
)

// A collector gathers objects from files into one snapshot. The result does not depend on the
// order in which its workers finish.
type collector struct {
	workers errgroup.Group
	// refused tells the reader to stop early: a worker has met a limit.
	refused atomic.Bool
	jobs    int
	// truncated is set when an archive ends early, laidOut when paths name kinds, and sampled for
	// an Insights archive.
	truncated, laidOut, sampled bool

	mu      sync.Mutex
	objects map[cluster.Kind]map[string]found
	whole   map[cluster.Kind]bool
	damaged map[string]string
	now     time.Time
	// exact is set once something shows when the dump was taken, not just when it last changed.
	exact bool
	// ready is a saved dump, and rows each operator's last row in a table; objects beat both.
	ready *cluster.Snapshot
	rows  map[string]*cluster.Operator
}

type found struct {
	object cluster.Object
	newest time.Time
	order  int
}

func newCollector() *collector {
	c := &collector{
		objects: map[cluster.Kind]map[string]found{}, whole: map[cluster.Kind]bool{},
		damaged: map[string]string{}, rows: map[string]*cluster.Operator{},
	}
	c.workers.SetLimit(min(goruntime.GOMAXPROCS(0), 4))
	return c
}

func (c *collector) spawn(name string, job func(order int) error) {
	c.jobs++
	order := c.jobs
	c.workers.Go(func() error {
		if c.refused.Load() {
			return nil
		}
		switch err := job(order); {
		case errors.Is(err, ErrTooLarge), errors.Is(err, errNewer):
			c.refused.Store(true)
			return err
		case err != nil:
			c.skip(name, err)
		}
		return nil
	})
}

func (c *collector) skip(name string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if why := text.Clip(text.Line(err.Error()), 160); c.damaged[name] == "" || why < c.damaged[name] {
		c.damaged[name] = why
	}
}

func (c *collector) clock(t time.Time, exact bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if t.After(c.now) {
		c.now = t.UTC()
	}
	c.exact = c.exact || exact && !t.IsZero()
}

func (c *collector) listed(kind cluster.Kind) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.whole[kind] = true
}

func (c *collector) add(in runtime.Object, order int, inList bool) {
	if node, ok := in.(*corev1.Node); ok {
		for _, condition := range node.Status.Conditions {
			c.clock(condition.LastHeartbeatTime.Time, strings.EqualFold(string(condition.Status), string(corev1.ConditionTrue)))
		}
	}
	kind, object := cluster.Convert(in)
	if inList && kind != "" {
		c.listed(kind)
	}
	if object == nil {
		return
	}
	next := found{object, newest(object), order}
	c.clock(next.newest, kind == cluster.KindMetrics)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.objects[kind] == nil {
		c.objects[kind] = map[string]found{}
	}
	// Of the same object twice, the later version counts.
	m := object.Metadata()
	if old, ok := c.objects[kind][m.Key()]; !ok ||
		cmp.Or(cmp.Compare(m.Revision, old.object.Metadata().Revision), next.newest.Compare(old.newest), cmp.Compare(order, old.order)) >= 0 {
		c.objects[kind][m.Key()] = next
	}
}

// newest is the latest time in an object.
func newest(object cluster.Object) time.Time {
	times := []time.Time{object.Metadata().Created}
	var conditions cluster.Conditions
	switch o := object.(type) {
	case *cluster.Operator:
		conditions = o.Conditions
	case *cluster.Version:
		conditions = o.Conditions
	case *cluster.Node:
		conditions = o.Conditions
	case *cluster.Status:
		conditions = o.Conditions
	case *cluster.IngressController:
		conditions = o.Conditions
	case *cluster.Pod:
		times = append(times, o.Since)
	case *cluster.Event:
		times = append(times, o.Last)
	case *cluster.Workload:
		if o.Failure != nil {
			times = append(times, o.Failure.Since)
		}
	}
	for _, c := range conditions {
		times = append(times, c.Since)
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// finish returns a nil snapshot if there were no objects.
func (c *collector) finish() (snap *cluster.Snapshot, skipped []string, err error) {
	err = c.workers.Wait()
	incomplete := map[cluster.Kind]bool{cluster.KindPod: c.sampled, cluster.KindCSR: c.sampled}
	for _, name := range slices.Sorted(maps.Keys(c.damaged)) {
		skipped = append(skipped, fmt.Sprintf("%s: %s", text.Line(name), c.damaged[name]))
		kind, known := kindAt(name)
		incomplete[kind] = true
		// A loose file may have held anything; one beside a must-gather's own holds something else.
		c.truncated = c.truncated || !known && !c.laidOut
	}
	pasted := c.pastedSnapshot()
	if len(c.objects) == 0 {
		return cmp.Or(c.ready, pasted), skipped, err
	}
	snap = &cluster.Snapshot{Source: cluster.Files, Now: c.now, NowIsFloor: !c.exact, States: map[cluster.Kind]cluster.State{}, Gathered: []string{}}
	for kind := range c.whole {
		snap.States[kind] = cluster.Fresh
	}
	namespaces := map[string]bool{}
	for kind, byKey := range c.objects {
		objects := make([]cluster.Object, 0, len(byKey))
		for _, key := range slices.Sorted(maps.Keys(byKey)) {
			objects = append(objects, byKey[key].object)
			namespaces[byKey[key].object.Metadata().Namespace] = true
		}
		cluster.Prepare(kind, objects)(snap)
		// One object by itself was asked for by name, and says nothing of its siblings.
		snap.States[kind] = cluster.Fresh
		if len(objects) == 1 && len(c.objects) == 1 && !c.whole[kind] {
			snap.States[kind] = cluster.Partial
		}
	}
	for _, kind := range []cluster.Kind{cluster.KindNode, cluster.KindOperator, cluster.KindPod, cluster.KindCSR, cluster.KindSlice, cluster.KindEndpoints} {
		if snap.States[kind] != cluster.Unknown && (incomplete[kind] || c.truncated && kind != cluster.KindOperator) {
			snap.States[kind] = cluster.Partial
		}
	}
	snap.Gathered = append(snap.Gathered, slices.Sorted(maps.Keys(namespaces))...)
	if pasted != nil && len(snap.Operators) == 0 {
		adopt(snap, pasted)
	}
	return snap, skipped, err
}

// adopt takes a table's operators into a dump that has none, on the dump's clock.
func adopt(snap, table *cluster.Snapshot) {
	for _, o := range table.Operators {
		for i, c := range o.Conditions {
			if !c.Since.IsZero() {
				o.Conditions[i].Since = snap.Now.Add(c.Since.Sub(table.Now))
			}
		}
	}
	snap.Operators, snap.States[cluster.KindOperator] = table.Operators, cluster.Fresh
}
