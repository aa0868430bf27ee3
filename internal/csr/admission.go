package csr

import (
	"cmp"
	"slices"
	"time"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
)

// Silence is how long a node's Lease must have been silent before its name is given out again.
const Silence = 5 * time.Minute

const usualControlPlane = 3

// admit decides whether a name may have a client certificate.
func (p *pass) admit(v Verdict) Verdict {
	if named, ok := p.byName(v); ok {
		return named
	}
	if cluster.DefaultHostname(v.Node) {
		return v.unnamed()
	}
	if globs := p.Settings.Nodes; len(globs) > 0 && !p.matches(globs, v.Node) {
		return v.hold(NotListed, "it matches no --node value; --node must list the masters too")
	}
	if !p.Current(cluster.KindVersion) {
		return v.with(Wait, CannotSee, "the ClusterVersion cannot be read, so the join window is unknown")
	}
	if closes, ok := windowEnd(p.Snapshot); ok && !p.Now.Before(closes) {
		return v.hold(WindowClosed, "the install finished and the join window closed at %s", closes.Format(time.RFC3339))
	}
	if p.Settings.Workers != nil && p.Install.ControlPlane == 0 && !p.Current(cluster.KindInfrastructure) {
		return v.with(Wait, CannotSee, "the control plane's size cannot be read, so the cap is unknown")
	}
	if limit := nodeCap(p.Snapshot); !p.admitted[v.Node] && len(p.admitted) >= limit {
		return v.hold(CapReached, "the cap of %s is reached (--workers or csr.maxNodes)", text.Count(limit, "node"))
	}
	p.admitted[v.Node] = true
	return v.with(Approve, InWindow, "inside the join window and the cap")
}

// byName approves a name that a person gave, whatever the window or the cap.
func (p *pass) byName(v Verdict) (Verdict, bool) {
	exact := func(name string) bool { return !cluster.IsGlob(name) && cluster.MatchNode(name, v.Node, p.domain) }
	switch {
	case slices.ContainsFunc(p.Grants, exact):
		v = v.with(Approve, Granted, "admitted by `approve`")
	case slices.ContainsFunc(p.Settings.Nodes, exact):
		v = v.with(Approve, Named, "named by --node")
	default:
		return v, false
	}
	p.admitted[v.Node] = true
	return v, true
}

func (p *pass) matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return cluster.MatchNode(pattern, name, p.domain) })
}

// windowEnd is when strangers stop being welcome; there is no end until the install has finished.
func windowEnd(s *cluster.Snapshot) (time.Time, bool) {
	if s.Version == nil || len(s.Version.History) == 0 {
		return time.Time{}, false
	}
	first := s.Version.History[len(s.Version.History)-1]
	return first.Ended.Add(s.Settings.JoinWindow), !first.Ended.IsZero()
}

func nodeCap(s *cluster.Snapshot) int {
	if s.Settings.Workers == nil {
		return s.Settings.MaxNodes
	}
	masters := len(cluster.Where(s.Nodes, (*cluster.Node).ControlPlane))
	switch i := s.Infrastructure; {
	case i != nil && i.SingleNode:
		masters = 1
	case (i == nil || !i.Hosted) && !s.Version.Applied():
		masters = max(masters, usualControlPlane) // more may be on their way
	}
	return *s.Settings.Workers + cmp.Or(s.Install.ControlPlane, masters)
}

// rejoin decides the bootstrapper's request for a name that a Node already has. Approving it for a
// living node would hand that node's identity to whoever asked.
func (p *pass) rejoin(v Verdict, node *cluster.Node) Verdict {
	if v.CSR.Created.Before(node.Created) {
		return v.with(Ignore, Superseded, "the node has joined since")
	}
	if node.Ready() {
		return v.hold(NodeAlive, "a Ready node already has this name; two machines may share it")
	}
	lease, ok := p.Leases[node.Name]
	if !ok {
		return v.with(Wait, LeaseUnknown, "the node's Lease has not been read")
	}
	silent := lease.Renewed
	if silent.IsZero() {
		silent = node.NotReadySince()
	}
	switch {
	case lease.Read.Sub(silent) < Silence:
		return v.hold(NodeAlive, "the node with this name was heard from in the last %s", text.Duration(Silence))
	case !v.CSR.Created.After(silent):
		return v.hold(BeforeSilence, "it was asked for while the node with this name was still alive")
	}
	if named, ok := p.byName(v); ok {
		return named
	}
	switch {
	case p.Settings.RejoinSilent:
		return v.with(Approve, SilentNodes, "the node is silent and csr.rejoin is silent-nodes")
	case node.ControlPlane():
		return v.hold(ControlPlane, "a control-plane node re-joins only when a person names it")
	}
	return p.admit(v)
}

// NeedLeases names the nodes whose Leases the verdicts depend on.
func NeedLeases(s *cluster.Snapshot, verdicts []Verdict) []string {
	var names []string
	for _, v := range verdicts {
		if node := s.Node(v.Node); node != nil && !node.Ready() && v.Action != Ignore && fromBootstrapper(v.CSR) {
			names = append(names, v.Node)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
