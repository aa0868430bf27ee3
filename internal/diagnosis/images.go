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
