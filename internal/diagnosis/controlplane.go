package diagnosis

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
)

var (
	staticPodOperators = []string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"}
	slowEtcd           = []string{
		"etcdserver: request timed out", "etcdserver: leader changed", "etcdserver: too many requests", "leader change",
		"slow disk", "slow fdatasync", "fsync", "took too long", "etcd is slow",
	}
	missingRendered = regexp.MustCompile(`rendered-[a-z0-9-]+\W+not found|bootstrap generated MC|missing MachineConfig rendered-`)
)

func etcdSlow(e *exam) *Finding {
	said := e.persisting(e.complaints(slowEtcd), short)
	events := e.events(func(ev *cluster.Event) bool {
		// The cheap test comes first, as this runs over every event in every turn.
		aboutEtcd := strings.Contains(ev.Namespace, "etcd") || strings.Contains(ev.Message, "etcd")
		return strings.Contains(ev.Reason, "EtcdLeaderChange") || aboutEtcd && text.ContainsAny(ev.Message, slowEtcd...)
	})
	var times int32
	for _, ev := range events {
		times += ev.Count
	}
	// Every install has a few elections while members join.
	if len(said) == 0 && (times < 3 || e.churning() || e.calm()) {
		return nil
	}
	f := blocker("etcd is too slow, most often because of its disks")
	f.quote(said)
	for _, ev := range events[:min(len(events), 2)] {
		f.see("%s: %s", ev.Reason, ev.Message)
	}
	f.about("clusteroperator", "etcd")
	f.explains = []ID{StaticPodStuck, AggregatedAPIDown, PodCrashLoop}
	// Alone, events are a hint; they yield to a cause with evidence of its own.
	f.weak = len(said) == 0 && len(e.behind(staticPodOperators)) == 0 && len(e.apiServiceErrors()) == 0
	f.harms = cluster.Names(e.unsettled)
	if f.weak && e.routes.reported() {
		f.harms = slices.DeleteFunc(f.harms, func(o string) bool { return slices.Contains(routeOperators, o) })
	}
	f.do("oc -n openshift-etcd logs -l app=etcd -c etcd --tail=500 | grep -E 'took too long|slow fdatasync'")
	f.ForGood = []string{"put the masters on SSDs that sync in under 10 ms; other operators' messages mislead until then"}
	return f.warnUnless(!e.churning())
}

func staticPodStuck(e *exam) *Finding {
	signs := []string{"nodeinstaller", "staticpod", "static pod", "installerpod", "guardcontroller", "at revision"}
	said := cluster.Where(e.complaints(signs, staticPodOperators...), func(c complaint) bool {
		// A rollout restarts one master at a time, and one follows another for half an hour.
		moved := slices.ContainsFunc(e.Pods, func(p *cluster.Pod) bool {
			return p.Ready && p.Restarts == 0 && strings.TrimPrefix(p.Namespace, "openshift-") == c.operator && !e.lasted(p.Since, usual)
		})
		if c.condition.Type == cluster.Degraded {
			return !moved && e.outlasts(c.condition.Since, long, ages)
		}
		return !moved && e.lasted(c.condition.Since, ages) && !e.churning()
	})
	if len(said) == 0 {
		return nil
	}
	operator := said[0].operator
	f := blocker("the static pods of %s do not roll out", operator)
	f.quote(said)
	f.about("clusteroperator", f.harms...)
	if operator == "etcd" || operator == "kube-apiserver" {
		f.explains = []ID{AggregatedAPIDown}
	}
	f.do("oc -n %s get pods -o wide; read the newest installer pod's log", "openshift-"+operator)
	f.do("on the master that lags: sudo crictl ps -a; journalctl -b -u kubelet")
	return f
}

// apiServiceErrors are requests to OpenShift's own APIs that fail now, for however short a time.
func (e *exam) apiServiceErrors() []complaint {
	return cluster.Where(e.complaints([]string{".openshift.io.v1"}, "openshift-apiserver", "authentication"), func(c complaint) bool {
		return c.condition.Type == cluster.Available
	})
}

func aggregatedAPIDown(e *exam) *Finding {
	// These APIs start late in every install, and say so until their preconditions are met.
	lasting := func(c cluster.Condition) bool {
		if e.installing() && text.ContainsAny(c.Text(), "preconditionnotready", "missingendpoints", "servicenotfound", "endpointsnotfound") {
			return e.lasted(c.Since, long) && !e.churning()
		}
		return e.outlasts(c.Since, short, long)
	}
	said := e.complaints([]string{"apiservice", "apiserverdeploymentavailable", ".openshift.io.v1"}, "openshift-apiserver", "authentication")
	proven := len(said) > 0
	// Whatever its words, that is what its Available means; but a failing foundation is the better lead.
	if !proven && !slices.ContainsFunc(e.unsettled, func(o *cluster.Operator) bool { return failing(o) && Upstream(o.Name, "openshift-apiserver") }) {
		said = complaintsOf(e.Operator("openshift-apiserver"))
	}
	said = cluster.Where(said, func(c complaint) bool {
		return c.condition.Type == cluster.Available && c.condition.Status == cluster.False && lasting(c.condition)
	})
	// APIs that come and go keep that condition young. Their clients show how long it has gone on.
	clients := cluster.Where(e.complaints([]string{"unable to handle the request"}), func(c complaint) bool {
		return strings.Contains(c.line, ".openshift.io") && e.lasted(c.condition.Since, long)
	})
	if failed := e.apiServiceErrors(); len(said) == 0 && len(failed) > 0 && len(clients) > 0 && !e.churning() {
		said, proven = slices.Concat(failed, clients), false
	}
	down := cluster.Where(e.APIServices, func(a *cluster.Status) bool {
		return strings.HasSuffix(a.Name, ".openshift.io") && a.Conditions.False(cluster.Available) && lasting(a.Conditions.Get(cluster.Available))
	})
	if len(said)+len(down) == 0 {
		return nil
	}
	f := blocker("OpenShift's own APIs do not answer")
	f.Proven, f.explains = proven || len(down) > 0, []ID{RoutesUnreachable, RouterLBMismatch}
	f.quote(said)
	f.about("clusteroperator", f.harms...)
	if len(down) > 0 {
		f.about("apiservice", cluster.Names(down)...)
		f.see("%s: %s", text.List(cluster.Names(down)), down[0].Conditions.Get(cluster.Available).Words())
	}
	f.harms = append(f.harms, "openshift-apiserver", "operator-lifecycle-manager-packageserver")
	f.do("oc -n openshift-apiserver get pods -o wide; if they run, the overlay between the masters drops packets")
	f.do("a router restart does not help")
	if e.Install.Platform == "vsphere" || e.Infrastructure != nil && e.Infrastructure.Platform == "vsphere" {
		f.do("on vSphere, try turning off tx-udp_tnl-segmentation and tx-udp_tnl-csum-segmentation with ethtool")
	}
	return f.warnUnless(!e.calm())
}

func renderedConfigMissing(e *exam) *Finding {
	f := blocker("the nodes booted with a machine config that the cluster does not have")
	for _, pool := range e.Pools {
		for _, c := range pool.Conditions {
			if c.Status == cluster.True && missingRendered.MatchString(c.Message) && e.persists(c.Since, short) {
				f.about("machineconfigpool", pool.Name)
				f.see("pool %s: %s", pool.Name, c.Message)
			}
		}
	}
	f.quote(cluster.Where(e.persisting(complaintsOf(e.Operator("machine-config")), short), func(c complaint) bool { return missingRendered.MatchString(c.line) }))
	for _, n := range e.Nodes {
		if missingRendered.MatchString(n.ConfigError) && e.persists(n.Created, long) {
			f.about("node", n.Name)
			f.see("%s: %s", n.Name, n.ConfigError)
		}
	}
	// A pool has no configuration until its nodes accept one, which is all that older operators say.
	f.Proven = len(f.Evidence) > 0
	f.quote(e.hearsay(cluster.KindPool, "status for pool master is empty"))
	if len(f.Evidence) == 0 {
		return nil
	}
	f.harms, f.weak = []string{"machine-config"}, !f.Proven
	f.do("see what differed at bootstrap, on a master: sudo cat /etc/machine-config-daemon/bootstrapconfigdiff")
	f.do("the known cures are risky, so none is automated; reinstalling with corrected manifests is the safe one")
	return f
}

func dnsServiceIPTaken(e *exam) *Finding {
	dns := e.Operator("dns")
	if !e.OpenShift() || dns != nil && dns.Settled() {
		return nil
	}
	network := "172.30.0.0/16"
	if e.Network != nil && len(e.Network.ServiceNetworks) > 0 {
		network = e.Network.ServiceNetworks[0]
	}
	prefix, _ := netip.ParsePrefix(network)
	address := prefix.Masked().Addr()
	for range 10 {
		address = address.Next()
	}
	f := blocker("another Service has the cluster DNS address %s", address)
	f.quote(e.complaints([]string{"already allocated"}, "dns"))
	for _, s := range e.Services {
		if slices.Contains(s.ClusterIPs, address.String()) && s.Namespace != "openshift-dns" {
			f.Proven = true
			f.about("service", s.Key())
			f.see("Service %s has %s", s.Key(), address)
			f.do("oc -n %s delete service %s; its operator makes it again with another address", s.Namespace, s.Name)
		}
	}
	if len(f.Evidence) == 0 {
		return nil
	}
	if !f.Proven {
		f.do("find it and delete it: oc get services -A | grep -w %s", address.String())
	}
	f.harms, f.explains = []string{"dns"}, []ID{AggregatedAPIDown, AppsDNSMissing, RoutesUnreachable, RouterLBMismatch}
	return f
}
