package diagnosis

import (
	"slices"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
)

// operatorUnhealthy names the deepest operator that no other finding accounts for, in its own words.
func operatorUnhealthy(e *exam, found []*Finding) *Finding {
	if e.Blind() {
		return nil
	}
	left := cluster.Where(e.unsettled, func(o *cluster.Operator) bool {
		return !slices.ContainsFunc(found, func(f *Finding) bool {
			return (f.Severity == Blocker || f.passing) && slices.Contains(f.Blocks, o.Name)
		})
	})
	explained := slices.ContainsFunc(found, func(f *Finding) bool { return f.Severity == Blocker })
	if len(e.unsettled) == 0 && !explained {
		return releaseFailing(e)
	}
	if broken := cluster.Where(left, failing); len(broken) > 0 || explained {
		left = broken
	}
	roots := cluster.Where(left, func(o *cluster.Operator) bool {
		return !slices.ContainsFunc(left, func(other *cluster.Operator) bool { return other != o && waitsFor(o, other.Name) })
	})
	// Beside an operator that says what is wrong, one that has said nothing is the lesser lead.
	if vocal := cluster.Where(roots, func(o *cluster.Operator) bool { return len(o.Conditions) > 0 }); len(vocal) > 0 {
		roots = vocal
	}
	roots = cluster.Where(roots, func(o *cluster.Operator) bool { return e.gravity(o) != "" })
	if len(roots) == 0 {
		return nil
	}
	if grave := cluster.Where(roots, func(o *cluster.Operator) bool { return e.gravity(o) == Blocker }); len(grave) > 0 {
		roots = grave
	}
	top := roots[0]
	health, _ := top.Health()
	f := blocker("the %s operator %s", top.Name, map[cluster.Health]string{
		cluster.HealthUnavailable: "is unavailable", cluster.HealthDegraded: "is degraded",
		cluster.HealthWaiting: "has not started", cluster.HealthProgressing: "does not finish",
	}[health])
	f.Severity, f.Blocks = e.gravity(top), e.behind(cluster.Names(roots))
	f.about("clusteroperator", cluster.Names(roots)...)
	for _, o := range roots {
		if len(o.Complaints()) == 0 {
			f.see("%s has reported no status", o.Name)
		}
		for _, c := range o.Complaints() {
			if c.Words() != "" && (c.Type != cluster.Progressing || !failing(o)) {
				f.see("%s: %s", o.Name, c.Words())
			}
		}
	}
	if len(f.Evidence) == 0 {
		f.see("%s is %s and gives no message", top.Name, health)
	}
	f.do("oc describe clusteroperator %s", top.Name)
	f.do("oc adm inspect %s", "clusteroperator/"+top.Name)
	return f
}

// gravity says how much an operator's state matters by now; "" means that it is routine.
func (e *exam) gravity(o *cluster.Operator) Severity {
	health, c := o.Health()
	degraded, atRest := o.Conditions.True(cluster.Degraded), !e.installing() && !e.Version.Upgrading()
	// A dump that ends at its last change shows no idle time, but it does show an install's age.
	overdue := e.NowIsFloor && !e.busy() && e.lasted(o.Created, wholeInstall)
	switch {
	case health == cluster.HealthProgressing && e.idle(ages):
		return Blocker
	case health == cluster.HealthProgressing && e.idle(usual):
		return Warning
	case health == cluster.HealthProgressing:
		return ""
	case e.idle(usual), overdue, degraded && e.outlasts(c.Since, usual, ages):
		return Blocker
	case atRest && health == cluster.HealthUnavailable && e.persists(c.Since, short):
		return Blocker
	case atRest, e.lasted(c.Since, ages), degraded && !e.advancing():
		return Warning
	}
	return ""
}

// releaseFailing covers a release that cannot be applied although every operator is content.
func releaseFailing(e *exam) *Finding {
	if e.Version == nil {
		return nil
	}
	c := e.Version.Conditions.Get(cluster.Failing)
	if c.Status != cluster.True || e.churning() || !e.persists(c.Since, usual) {
		return nil
	}
	f := blocker("the cluster-version operator cannot apply the release")
	f.about("clusterversion", e.Version.Name)
	f.see("%s", c.Words())
	f.do("oc -n openshift-cluster-version logs deployment/cluster-version-operator")
	return f
}
