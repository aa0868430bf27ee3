package diagnosis

import (
	"slices"
	"strings"
	"time"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
)

// A failed rollout stays for ever; after this long it is a leftover.
const rolloutMemory = 24 * time.Hour

// A refusal is a controller's report that it cannot create pods.
type refusal struct{ namespace, object, message string }

func (e *exam) refusals() []refusal {
	var found []refusal
	// Webhooks and service accounts come a little after the workloads that need them.
	lasting := func(since time.Time) bool { return !e.installing() && e.Live() || e.persists(since, short) }
	for _, w := range slices.Concat(e.Deployments, e.ReplicaSets, e.Controllers) {
		if w.Failure == nil || !lasting(w.Failure.Since) || w.Config != "" && e.supersededRollout(w) {
			continue
		}
		found = append(found, refusal{w.Namespace, w.Name, w.Failure.Words()})
	}
	for _, ev := range e.events(func(ev *cluster.Event) bool { return ev.Reason == "RolloutTimeout" || ev.Reason == "FailedCreate" }) {
		deployer := ev.Reason == "RolloutTimeout" && strings.Contains(ev.Message, "deployer pod")
		if deployer || ev.Reason == "FailedCreate" && text.ContainsAny(ev.Message, "pod", "webhook") && lasting(ev.Created) && !e.recovered(ev) {
			found = append(found, refusal{ev.Namespace, ev.About, ev.Message})
		}
	}
	return found
}

func (e *exam) supersededRollout(w *cluster.Workload) bool {
	return e.Now.Sub(w.Created) > rolloutMemory || slices.ContainsFunc(e.Controllers, func(other *cluster.Workload) bool {
		return other.Namespace == w.Namespace && other.Config == w.Config && other.Created.After(w.Created)
	})
}

// recovered reports that the controller of a FailedCreate event has made its pods since.
func (e *exam) recovered(ev *cluster.Event) bool {
	// A controller retries for as long as it is refused, so an install's brief burst ended in success.
	if e.installing() && ev.Count > 1 && ev.Last.After(ev.Created) && ev.Last.Sub(ev.Created) < e.duration(short) && e.lasted(ev.Last, usual) {
		return true
	}
	if i := strings.LastIndex(ev.About, "-"); ev.Kind == "ReplicaSet" && i > 0 {
		if d := cluster.Find(e.Deployments, ev.Namespace, ev.About[:i]); d != nil {
			return d.Failure == nil && d.Have >= d.Want && !d.RollingOut
		}
	}
	return slices.ContainsFunc(e.Pods, func(p *cluster.Pod) bool {
		return p.Namespace == ev.Namespace && strings.HasPrefix(p.Name, ev.About+"-") && !p.Created.Before(ev.Last)
	})
}

// deadWebhooks are the hooks on new pods whose Service has nobody behind it.
func (e *exam) deadWebhooks(f *Finding, failures string) (dead bool) {
	for i, configs := range [][]*cluster.Webhooks{e.Validating, e.Mutating} {
		kind := []string{"validating", "mutating"}[i] + "webhookconfiguration"
		for _, config := range configs {
			for _, h := range config.Hooks {
				blamed := strings.Contains(failures, h.Name)
				if !blamed && (h.Selective && failures == "" || !e.unserved(h) || failures == "" && !e.lasted(config.Created, short)) {
					continue
				}
				dead = true
				if e.unserved(h) {
					f.see("webhook %s must pass every new pod, and its Service %s/%s has no endpoints", h.Name, h.Namespace, h.Service)
				}
				f.about(kind, config.Name)
				f.do("mend the webhook's Service, or remove it: oc delete %s %s", kind, config.Name)
			}
		}
	}
	return dead
}

func (e *exam) unserved(h cluster.Webhook) bool {
	if s := cluster.Find(e.Services, h.Namespace, h.Service); s != nil && s.External {
		return false
	}
	all := slices.Concat(e.Slices, e.Endpoints)
	own := cluster.Where(all, func(p *cluster.Endpoints) bool { return p.Namespace == h.Namespace && p.Service == h.Service })
	return (len(own) > 0 || e.ListedIn(cluster.KindSlice, h.Namespace) || e.ListedIn(cluster.KindEndpoints, h.Namespace)) &&
		!slices.ContainsFunc(own, func(p *cluster.Endpoints) bool { return p.Ready > 0 })
}

func podCreationBlocked(e *exam) *Finding {
	f := blocker("pods cannot be created")
	refusals, matters := e.refusals(), false
	var failures []string
	for _, r := range refusals[:min(len(refusals), 100)] {
		f.about("workload", r.namespace+"/"+r.object)
		matters = e.failIn(f, r.namespace) || matters
		if len(f.Evidence) < 3 {
			f.see("%s/%s: %s", r.namespace, r.object, r.message)
		}
		failures = append(failures, r.message)
	}
	said := e.persisting(e.complaints([]string{"failed calling webhook"}), short)
	f.quote(said)
	for _, c := range said {
		failures = append(failures, c.line)
	}
	why := strings.Join(failures, "\n")
	deployer := strings.Contains(why, "deployer pod")
	switch {
	case len(said) > 0 || text.ContainsAny(why, "webhook"):
		f.Summary, f.Proven = "an admission webhook refuses new pods", true
		// One that denies a pod may be doing its job; one that cannot be called is broken.
		matters = matters || len(said) > 0 || !text.ContainsAny(why, "denied the request") || text.ContainsAny(why, "failed calling")
		if !e.deadWebhooks(f, why) {
			f.do("oc get validatingwebhookconfigurations,mutatingwebhookconfigurations")
		}
	case why == "" && !e.deadWebhooks(f, why):
		return nil
	case why == "":
		f.Summary = "an admission webhook will refuse new pods"
	case text.ContainsAny(why, "quota"):
		f.Summary, f.Proven = "a quota refuses new pods", true
		f.do("oc -n %s describe quota", refusals[0].namespace)
	case text.ContainsAny(why, "security context constraint", "podsecurity"):
		f.Summary, f.Proven = "a security policy refuses new pods", true
		f.do("change the pod's security context, or grant its service account an SCC that admits it")
	case text.ContainsAny(why, "serviceaccount", "service account"):
		f.Summary, f.Proven = "new pods lack their service account", true
		f.do("oc -n %s get serviceaccounts", refusals[0].namespace)
	case e.deadWebhooks(f, why):
		f.Summary, matters = "an admission webhook refuses new pods", true
	default:
		e.suspectCreators(f, refusals[0].namespace)
	}
	return f.warnUnless(matters || deployer)
}

// suspectCreators lists what can refuse a pod without saying so.
func (e *exam) suspectCreators(f *Finding, namespace string) {
	for _, q := range e.Quotas {
		if q.Namespace == namespace && len(q.Exhausted) > 0 {
			f.see("quota %s is used up: %s", q.Key(), text.Join(q.Exhausted))
		}
	}
	f.quote(complaintsOf(e.Operator("openshift-controller-manager")))
	f.do("see what refuses a pod: oc -n %s run probe --image=registry.invalid/none --dry-run=server", namespace)
	f.do("suspects: a webhook without endpoints, a quota, an SCC, or a missing deployer service account")
	f.do("if none, read openshift-controller-manager's log: oc -n openshift-controller-manager logs -l controller-manager=true")
}
