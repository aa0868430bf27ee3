package diagnosis

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/csr"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
	"github.com/ocp-watchdog/ocp-watchdog/stages"
)

// A kubelet asks again every 15 minutes, so a request this old was left by a machine that is gone.
const abandonedAfter = 40 * time.Minute

// withoutWorkers are the findings that follow when workers do not join.
var withoutWorkers = []ID{NodesMissing, RouterUnschedulable, RoutesUnreachable, RouterLBMismatch}

// unnamedMaster matches a node or its static pod, and not localhost in a URL or a certificate.
var unnamedMaster = regexp.MustCompile(`(?:[Nn]ode:? \\?"?|(?:etcd|apiserver|manager|scheduler)-)(?:localhost(?:\.localdomain)?|fedora)(?:$|[\s"\\,])`)

func (e *exam) exists(*cluster.Node) bool { return true }

func badHostname(e *exam) *Finding {
	f := blocker("a machine has no host name of its own")
	f.explains, f.Proven = append([]ID{CSRHeld}, withoutWorkers...), true
	matters := false
	if !e.Blind() {
		for _, n := range cluster.Where(e.Nodes, func(n *cluster.Node) bool { return cluster.DefaultHostname(n.Name) }) {
			if len(e.Nodes) == 1 && !e.installing() && len(e.unsettled) == 0 {
				continue // a one-machine cluster that works may call itself what it likes
			}
			f.about("node", n.Name)
			f.see("a Node is named %s; every machine with that name collapses into it", n.Name)
		}
		f.quote(cluster.Where(e.hearsay(cluster.KindNode, "localhost", "fedora"), func(c complaint) bool { return unnamedMaster.MatchString(c.line) }))
		matters = len(f.Evidence) > 0
		if matters {
			f.harms, f.explains = cluster.Names(e.unsettled), append(f.explains, NodeNotReady, StaticPodStuck, CSRPending)
		}
		for _, v := range e.verdicts {
			if cluster.DefaultHostname(v.Node) && v.Action != csr.Approve {
				f.about("csr", v.CSR.Name)
				f.see("%s asks for the name %s", v.CSR.Name, v.Node)
				matters, f.harms = true, append(f.harms, workerOperators...)
			}
		}
	}
	if len(f.Evidence) > 0 {
		f.do("do not approve it: give the machine its name by DHCP or a PTR record, then reinstall it")
		return f.warnUnless(matters && (!e.calm() || len(e.Lacking(e.exists)) > 0))
	}
	for _, c := range e.Probes.Records {
		if (c.Role == cluster.RoleNode || c.Role == cluster.RoleReverse) && c.Failed() {
			f.about("dns", c.Target)
			if c.Role == cluster.RoleNode {
				f.see("%s: %s", c.Target, c.Detail)
			} else {
				f.see("the PTR record of %s (%s): %s", c.Address, c.Target, c.Detail)
			}
		}
	}
	if len(f.Evidence) == 0 {
		return nil
	}
	f.Summary = "the nodes' DNS records are missing or do not match"
	f.do("give each node an A record and a PTR record that agree: a node may take its name from the PTR")
	// Agent and VIP installs name their hosts by other means.
	return f.warnUnless(e.Install.OwnBalancer() && !e.Install.Agent)
}

// awaitsApproval reports a request that only needs someone to approve it. In a dump no watchdog is
// holding anything, and the request's bytes may have been redacted.
func (e *exam) awaitsApproval(v csr.Verdict) bool {
	switch v.Reason {
	case csr.WindowClosed, csr.CapReached, csr.LeaseUnknown, csr.CannotSee, csr.Malformed, csr.NoNode:
		return !e.Live()
	case csr.Renewal:
		return v.Action == csr.Hold
	default:
		return v.Action == csr.Approve
	}
}

func csrPending(e *exam) *Finding {
	pending := cluster.Where(e.verdicts, func(v csr.Verdict) bool {
		// During bootstrap its own host approves; after that, one look is enough to say that nobody has.
		return e.awaitsApproval(v) && (e.persists(v.CSR.Created, moment) || e.Source == cluster.Glance && e.past(stages.BootstrapComplete))
	})
	if len(pending) == 0 {
		return servingCertificateMissing(e)
	}
	f := blocker("%s for approval", text.Count(len(pending), "kubelet CSR")+text.Agree(len(pending), " waits", " wait"))
	f.Proven = true
	current := e.describeRequests(f, pending)
	names := make([]string, min(len(pending), 20))
	for i := range names {
		names[i] = text.Shell(pending[i].CSR.Name)
	}
	f.Advice = []string{"oc adm certificate approve " + strings.Join(names, " ")}
	f.ForGood = []string{"they come in waves; `ocp-watchdog --dir DIR` checks and approves them as they come"}
	return f.warnUnless(current)
}

// servingCertificateMissing knows a pending CSR by its effect: the kubelet aborts every handshake.
func servingCertificateMissing(e *exam) *Finding {
	said := cluster.Where(e.hearsay(cluster.KindCSR, "tls: internal error"), func(c complaint) bool { return strings.Contains(c.line, ":10250") })
	if len(said) == 0 {
		return nil
	}
	f := blocker("a kubelet has no serving certificate")
	f.quote(said)
	f.harms = append(f.harms, "monitoring")
	f.do("find its request and approve it: oc get csr | grep Pending")
	return f
}

// describeRequests says what undecided requests hold up, and reports whether that matters now.
func (e *exam) describeRequests(f *Finding, verdicts []csr.Verdict) (matters bool) {
	var joining, rejoining, serving []string
	for _, v := range verdicts {
		f.about("csr", v.CSR.Name)
		matters = matters || !e.calm() || e.Now.Sub(v.CSR.Created) < abandonedAfter
		node := e.Node(v.Node)
		switch name := cmp.Or(v.Node, v.CSR.Name); {
		case v.CSR.Serving:
			serving = append(serving, name)
		case node == nil:
			joining = append(joining, name)
		case !node.Ready():
			rejoining = append(rejoining, name)
		default:
			f.see("the client certificate of %s is not being renewed; that is kube-controller-manager's job", name)
		}
	}
	if len(joining) > 0 {
		f.see("%s cannot join without a client certificate", text.List(joining))
		f.harms, f.explains = append(f.harms, workerOperators...), append(f.explains, withoutWorkers...)
	}
	if len(rejoining) > 0 {
		f.see("%s cannot come back without a new client certificate", text.List(rejoining))
		f.explains = append(f.explains, NodeNotReady, NetworkNotReady)
	}
	if len(serving) > 0 {
		f.see("logs, exec and metrics fail on %s without a serving certificate", text.List(serving))
		f.harms, f.explains = append(f.harms, "monitoring"), append(f.explains, KubeletStats)
	}
	return matters
}

func csrHeld(e *exam) *Finding {
	held := cluster.Where(e.verdicts, func(v csr.Verdict) bool { return v.Action == csr.Hold && !e.awaitsApproval(v) })
	if len(held) == 0 {
		return nil
	}
	// A stranger's request is worth a warning. It blocks only if it may be a node that is missed.
	lacking, named, domain := len(e.Lacking(e.exists)) > 0, e.NamedNodes(), e.Domain()
	missed := cluster.Where(held, func(v csr.Verdict) bool {
		if node := e.Node(v.Node); node != nil {
			return v.CSR.Serving && e.Expects(node) || !v.CSR.Serving && !node.Ready()
		}
		return lacking && !v.CSR.Serving && (slices.Contains([]csr.Reason{csr.NotListed, csr.WindowClosed, csr.CapReached}, v.Reason) && len(named) == 0 ||
			slices.ContainsFunc(named, func(name string) bool { return cluster.MatchNode(name, v.Node, domain) }))
	})
	f := blocker("the policy holds %s", text.Count(len(held), "kubelet CSR"))
	f.Proven = true
	var reasons []csr.Reason
	for _, v := range slices.Concat(missed, held) {
		f.about("csr", v.CSR.Name)
		if !slices.Contains(reasons, v.Reason) {
			reasons = append(reasons, v.Reason)
			f.see("%s (%s): %s", v.CSR.Name, cmp.Or(v.Node, "no valid name"), v.Detail)
			f.Advice = append(f.Advice, "if you know the machine: "+v.Override())
		}
	}
	return f.warnUnless(e.describeRequests(f, missed))
}

func nodesMissing(e *exam) *Finding {
	said := e.persisting(e.complaints([]string{"nodes are required", "minimum worker replica", "nodes are expected"}, "etcd", "machine-api"), long)
	var lacking []string
	if e.States[cluster.KindNode] == cluster.Fresh && e.OpenShift() && (e.Live() || e.Settings.Workers != nil || len(e.NamedNodes()) > 0 || len(e.Nodes) == 0) {
		lacking = e.Lacking(e.exists)
	}
	wait := usual
	if !e.past(stages.BootstrapComplete) {
		wait = long
	}
	if len(said) == 0 && (len(lacking) == 0 || !e.lasted(e.advanced, wait)) {
		return nil
	}
	f := blocker("expected nodes have not joined")
	f.harms, f.explains = slices.Clone(workerOperators), slices.Clone(withoutWorkers[1:])
	if len(lacking) > 0 {
		f.Summary = "expected nodes have not joined: " + strings.Join(lacking, ", ")
		f.see("%s joined, and nothing has advanced for %s", text.Count(len(e.Nodes), "node"), e.age(e.advanced))
	}
	f.quote(said)
	if slices.Contains(f.harms, "etcd") {
		f.explains = append(f.explains, StaticPodStuck, AggregatedAPIDown)
	}
	f.do("boot them, and watch a console for Ignition errors on port 22623 of api-int")
	if e.past(stages.BootstrapComplete) {
		f.do("check that the bootstrap node is out of the load balancer: it answers workers with 500")
		f.do("ssh core@NODE journalctl -b -u kubelet -u machine-config-daemon-firstboot")
	} else {
		f.Advice = append(f.Advice, e.askTheNodes()...)
	}
	return f
}
