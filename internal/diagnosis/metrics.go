package diagnosis

import (
	"slices"
	"strings"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/csr"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
)

// Unmeasured are the Ready nodes that the metrics API knows nothing of.
func Unmeasured(s *cluster.Snapshot) []*cluster.Node {
	if !s.Listed(cluster.KindMetrics) && len(s.Metrics) == 0 {
		return nil
	}
	return cluster.Where(s.Nodes, func(n *cluster.Node) bool { return n.Ready() && cluster.Find(s.Metrics, "", n.Name) == nil })
}

func kubeletStatsFailing(e *exam) *Finding {
	probeOf := func(n *cluster.Node) cluster.Probe {
		if i := slices.IndexFunc(e.Probes.Kubelets, func(p cluster.Probe) bool { return p.Target == n.Name }); i >= 0 {
			return e.Probes.Kubelets[i]
		}
		return cluster.Probe{}
	}
	fails := func(n *cluster.Node) bool { return probeOf(n).Failed() && probeOf(n).Outcome != cluster.Denied }
	awaitsCertificate := func(n *cluster.Node) bool {
		return slices.ContainsFunc(e.verdicts, func(v csr.Verdict) bool { return v.CSR.Serving && v.Node == n.Name && v.Action != csr.Ignore })
	}
	// With no metrics at all, the fault is the collector's unless a kubelet shows otherwise.
	nodes := cluster.Where(Unmeasured(e.Snapshot), func(n *cluster.Node) bool {
		// A watchdog asks only now and then, so a node's age counts as of the asking. A certificate
		// that was missing then may have come since.
		ready := n.Conditions.Get(cluster.Ready).Since.Add(e.Probes.MetricsAge)
		if e.Probes.MetricsAge > 0 && strings.Contains(probeOf(n).Detail, "tls:") && !awaitsCertificate(n) {
			return false
		}
		return fails(n) && !e.installing() || (len(e.Metrics) > 0 || fails(n)) && e.persists(ready, short)
	})
	if len(nodes) == 0 {
		return nil
	}
	f := blocker("%s %s no metrics", text.List(cluster.Names(nodes)), text.Agree(len(nodes), "is Ready but has", "are Ready but have"))
	f.about("node", cluster.Names(nodes)...)
	f.see("the metrics API has %d of %s", len(e.Metrics), text.Count(len(e.Nodes), "node"))
	answering := 0
	for _, n := range nodes {
		switch probe := probeOf(n); {
		case awaitsCertificate(n):
			f.see("%s waits for its serving certificate", n.Name)
		case fails(n):
			f.Proven = true
			f.see("the kubelet of %s, asked for /stats/summary: %s", n.Name, probe.Detail)
		case probe.Outcome == cluster.OK:
			answering++
			f.see("the kubelet of %s answers the API server, so the collector's path to port 10250 is at fault", n.Name)
		}
	}
	if !slices.ContainsFunc(nodes, func(n *cluster.Node) bool { return n.Labels["kubernetes.io/os"] != "windows" }) {
		f.see("all of them run Windows, where one container that the runtime has lost fails the whole summary")
	}
	f.do("oc get --raw %s", "/api/v1/nodes/"+nodes[0].Name+"/proxy/stats/summary")
	f.do("a plain curl to the kubelet gets 401, which means nothing; if the error names a container, restart the runtime and the kubelet")
	return f.warnUnless(answering < len(nodes) && !e.churning())
}
