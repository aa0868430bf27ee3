package diagnosis

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
)

var pullErrors = []string{
	"imagepullbackoff", "errimagepull", "failed to pull image", "back-off pulling image", "manifest unknown",
	"pinging container registry", "pinging docker registry", "error pulling image", "reading manifest", "initializing source docker",
}

// optional reports a namespace whose pods no install waits for. Catalogues fail for ever in a
// disconnected cluster.
func optional(namespace string) bool {
	return text.ContainsAny(namespace, "openshift-marketplace", "openshift-must-gather", "openshift-debug", "openshift-operators")
}

// withoutPods are the findings that follow when an operator's pods cannot run.
var withoutPods = map[string][]ID{
	"cloud-controller-manager": {CloudTaint},
	"network":                  {NetworkNotReady},
	"etcd":                     {StaticPodStuck},
	"kube-apiserver":           {StaticPodStuck},
	"kube-controller-manager":  {StaticPodStuck},
	"kube-scheduler":           {StaticPodStuck},
	"openshift-apiserver":      {AggregatedAPIDown},
	"ingress":                  {RoutesUnreachable},
}

// failIn records that pods fail in a namespace, and reports whether that stands in the cluster's way.
func (e *exam) failIn(f *Finding, namespace string) bool {
	operator := e.owner(namespace)
	if operator != "" && !slices.Contains(f.harms, operator) {
		f.harms, f.explains = append(f.harms, operator), append(f.explains, withoutPods[operator]...)
	}
	if o := e.Operator(operator); o != nil {
		return !o.Settled()
	}
	return cluster.Platform(namespace) && !optional(namespace) && !e.calm()
}

// listPods lists the pods as a finding's objects, those that stand in the way first.
func (e *exam) listPods(f *Finding, pods []*cluster.Pod) (ordered []*cluster.Pod, matters bool) {
	grave := map[string]bool{}
	for _, p := range pods {
		if _, seen := grave[p.Namespace]; !seen {
			grave[p.Namespace] = e.failIn(f, p.Namespace)
		}
	}
	ordered = cluster.Where(pods, func(p *cluster.Pod) bool { return grave[p.Namespace] })
	matters = len(ordered) > 0
	ordered = append(ordered, cluster.Where(pods, func(p *cluster.Pod) bool { return !grave[p.Namespace] })...)
	for _, p := range ordered[:min(len(ordered), 50)] {
		f.about("pod", p.Key())
	}
	return ordered, matters
}

// pullError is why a pod cannot have its image, or "".
func (e *exam) pullError(p *cluster.Pod) string {
	if p.Creating() {
		// Even the sandbox needs an image.
		if ev := e.lastEvent(&p.Meta, "FailedCreatePodSandBox"); ev != nil && text.ContainsAny(ev.Message, pullErrors...) {
			return ev.Message
		}
	}
	if p.Waiting == nil || !text.ContainsAny(p.Waiting.Reason, "image", "registryunavailable", "signaturevalidation") {
		return ""
	}
	if ev := e.lastEvent(&p.Meta, "Failed"); ev != nil {
		return ev.Message
	}
	return cmp.Or(p.Waiting.Message, p.Waiting.Reason)
}

func imagePull(e *exam) *Finding {
	f := blocker("images cannot be pulled")
	pods, matters := e.listPods(f, cluster.Where(e.sick, func(p *cluster.Pod) bool { return e.persists(p.Since, short) && e.pullError(p) != "" }))
	for _, p := range pods[:min(len(pods), 3)] {
		f.see("%s: %s", p.Key(), e.pullError(p))
	}
	if !e.Listed(cluster.KindPod) {
		for _, ev := range e.events(func(ev *cluster.Event) bool {
			return ev.Count > 2 && text.ContainsAny(ev.Message, "failed to pull image")
		}) {
			if cluster.Find(e.Pods, ev.Namespace, ev.About) == nil {
				matters = e.failIn(f, ev.Namespace) || matters
				f.see("%s/%s: %s", ev.Namespace, ev.About, ev.Message)
			}
		}
	}
	said := e.persisting(e.complaints(pullErrors), short)
	f.quote(said)
	if len(f.Evidence) == 0 {
		return nil
	}
	// Only the network's own pods are counted on a node that is not Ready.
	if slices.ContainsFunc(pods, func(p *cluster.Pod) bool { n := e.Node(p.Node); return n != nil && !n.Ready() }) {
		matters, f.explains = true, append(f.explains, NetworkNotReady)
	}
	for _, c := range said {
		f.explains = append(f.explains, withoutPods[c.operator]...)
	}
	f.Proven = true
	switch why := strings.Join(f.Evidence, " "); {
	case text.ContainsAny(why, "unauthorized", "authentication required", "denied", "invalid username"):
		f.Summary += ": the registry refuses the login"
		f.do("correct the pull secret: oc -n openshift-config set data secret/pull-secret --from-file=.dockerconfigjson=FILE")
	case certificateRefused(why):
		f.Summary += ": the registry's certificate is not trusted"
		f.do("add the registry's CA to additionalTrustBundle, or to the image config's additionalTrustedCA")
	case text.ContainsAny(why, "manifest unknown", "not found"):
		f.Summary += ": the registry does not have them"
		f.do("check the image's name; with a mirror, mirror this exact release again")
	default:
		f.do("check that the node can resolve and reach the registry: DNS, proxy, firewall")
	}
	if len(pods) > 0 {
		f.do("oc -n %s describe pod %s", pods[0].Namespace, pods[0].Name)
	}
	return f.warnUnless(matters || len(said) > 0)
}

// StuckPods are the pods that have been creating for too long on a Ready node, for a reason other
// than their image.
func StuckPods(s *cluster.Snapshot) []*cluster.Pod {
	return (&exam{Snapshot: s, sick: s.Pods}).stuckPods()
}

func (e *exam) stuckPods() []*cluster.Pod {
	return cluster.Where(e.sick, func(p *cluster.Pod) bool {
		node := e.Node(p.Node)
		return p.Creating() && e.lasted(p.Since, usual) && e.pullError(p) == "" &&
			(node == nil || node.Ready() && e.lasted(node.Conditions.Get(cluster.Ready).Since, moment))
	})
}

func podsStuckCreating(e *exam) *Finding {
	f := blocker("")
	pods, matters := e.listPods(f, e.stuckPods())
	if len(pods) == 0 {
		return nil
	}
	first := pods[0]
	f.Summary = text.Count(len(pods), "pod") + text.Agree(len(pods), " is", " are") + " stuck creating"
	oneNode := !slices.ContainsFunc(pods, func(p *cluster.Pod) bool { return p.Node != first.Node })
	explained := false
	for _, p := range pods[:min(len(pods), 3)] {
		if ev := e.lastEvent(&p.Meta); ev != nil {
			explained = true
			f.see("%s, for %s: %s", p.Key(), e.age(p.Since), ev.Message)
		} else {
			f.see("%s on %s, for %s", p.Key(), p.Node, e.age(p.Since))
		}
	}
	if explained || !oneNode {
		f.do("oc -n %s describe pod %s", first.Namespace, first.Name)
	}
	if oneNode {
		f.Summary += " on " + first.Node
		f.about("node", first.Node)
		address := first.Node
		if node := e.Node(first.Node); node != nil && len(e.Nodes) > 1 {
			address = node.Address()
			f.see("no other node has any, so look at this node's kubelet and container runtime")
			qualified := func(n *cluster.Node) bool { return strings.Contains(n.Name, ".") }
			if len(e.Nodes) > 2 && len(cluster.Where(e.Nodes, func(n *cluster.Node) bool { return qualified(n) == qualified(node) })) == 1 {
				f.see("it alone has a %s name: its host name may have changed at a reboot", map[bool]string{true: "fully qualified", false: "short"}[qualified(node)])
			}
		}
		user := "USER@"
		if e.OpenShift() {
			user = "core@"
		}
		f.do("ssh %s journalctl -b -u kubelet -u crio -u containerd", user+address)
	}
	return f.warnUnless((matters || oneNode && len(pods) > 1 && !explained) && !e.churning())
}

func podCrashLoop(e *exam) *Finding {
	f := blocker("")
	pods, matters := e.listPods(f, cluster.Where(e.sick, func(p *cluster.Pod) bool {
		w := p.Waiting
		if w == nil || p.Owner == "Job" || !e.persists(p.Created, usual) {
			return false
		}
		return w.Reason == "CrashLoopBackOff" || strings.HasPrefix(w.Reason, "CreateContainer") || w.Reason == "RunContainerError" ||
			p.Restarts >= 5 && w.LastWords != "" && (w.Reason == "Error" || e.lasted(p.Since, short))
	}))
	if len(pods) == 0 {
		return nil
	}
	// Only a crashing router is a cause of another finding; the others already name their pods' failure.
	f.explains = slices.DeleteFunc(f.explains, func(id ID) bool { return id != RoutesUnreachable })
	first := pods[0]
	f.Summary = first.Key() + " keeps crashing"
	if len(pods) > 1 {
		f.Summary = first.Key() + " and " + text.Count(len(pods)-1, "other pod") + " keep crashing"
	}
	for _, p := range pods[:min(len(pods), 3)] {
		f.see("%s, container %s, %s: %s", p.Key(), p.Waiting.Container, text.Count(int(p.Restarts), "restart"), cmp.Or(p.Waiting.LastWords, p.Waiting.Message, p.Waiting.Reason))
	}
	f.do("oc -n %s logs %s -c %s --previous", first.Namespace, first.Name, first.Waiting.Container)
	return f.warnUnless(matters && !e.churning())
}
