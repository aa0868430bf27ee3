package diagnosis

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
	"github.com/ocp-watchdog/ocp-watchdog/stages"
)

func portClosed(e *exam) *Finding {
	closed := cluster.Where(e.Probes.Ports, func(c cluster.Check) bool {
		return c.Outcome == cluster.Refused && (c.Role != cluster.RoleAPI || e.Blind()) ||
			e.Source == cluster.Preflight && (c.Outcome == cluster.TimedOut || c.Outcome == cluster.NoRoute)
	})
	if len(closed) == 0 || e.Source == cluster.Preflight && !e.Install.OwnBalancer() {
		return nil
	}
	f := blocker("")
	var ports []string
	matters := false
	for _, c := range closed {
		_, port, _ := net.SplitHostPort(c.Address)
		ports = append(ports, port)
		f.about("port", c.Address)
		f.see("%s (%s, for %s): %s", c.Address, c.Target, c.Role, c.Detail)
		switch {
		case c.Outcome != cluster.Refused: // a firewall may stop this host alone
		case e.Source == cluster.Preflight:
			matters = true
		case c.Role == cluster.RoleAPI && e.awayFor(moment):
			matters, f.explains = true, append(f.explains, APIUnreachable)
		case c.Role == cluster.RoleMachineConfig && !e.past(stages.NodesReady) && (!e.Blind() || e.awayFor(moment)):
			matters, f.explains = true, append(f.explains, NodesMissing)
		case c.Role == cluster.RoleHTTPS && e.routes.reported():
			matters, f.harms, f.explains = true, routeOperators, append(f.explains, RouterLBMismatch, RoutesUnreachable)
		}
	}
	f.Summary, f.Proven = fmt.Sprintf("the load balancer does not listen on %s %s", text.Agree(len(ports), "port", "ports"), text.Join(ports)), matters
	f.do("add a TCP listener for each, and open it in the firewall; see what listens with: ss -ltn")
	f.do("with SELinux enforcing, HAProxy also needs: sudo setsebool -P haproxy_connect_any 1")
	return f.warnUnless(matters)
}

func (e *exam) bootstrapServers() []cluster.Server {
	if e.Probes.Balancer == nil {
		return nil
	}
	return cluster.Where(e.Probes.Balancer.Servers, func(s cluster.Server) bool {
		if named := e.Settings.BootstrapServers; len(named) > 0 {
			return slices.Contains(named, s.ID())
		}
		return strings.Contains(s.Name, "bootstrap")
	})
}

// parked are bootstrap servers in maintenance before bootstrap: maintenance outlives a reinstall.
func (e *exam) parked() []cluster.Server {
	if e.past(stages.BootstrapComplete) || e.Source != cluster.Preflight && e.Install.Bootstrapped {
		return nil
	}
	return cluster.Where(e.bootstrapServers(), func(s cluster.Server) bool { return s.Maintenance })
}

func bootstrapInLB(e *exam) *Finding {
	b := e.Probes.Balancer
	if b == nil {
		return nil
	}
	if f := socketUnusable(e, b); f != nil {
		return f
	}
	serving := cluster.Where(e.bootstrapServers(), func(s cluster.Server) bool { return s.Up })
	if len(serving) == 0 || !e.past(stages.BootstrapComplete) {
		return nil
	}
	f := blocker("the bootstrap node is still in the load balancer")
	f.explains = []ID{NodesMissing}
	f.ForGood = []string{"delete its server lines from haproxy.cfg and reload HAProxy"}
	for _, s := range serving {
		f.about("haproxy", s.ID())
		f.see("%s (%s) still gets traffic; it answers workers with 500", s.ID(), net.JoinHostPort(s.Host, strconv.Itoa(s.Port)))
		f.do("echo %s | socat stdio %s", "set server "+s.ID()+" state maint", b.Socket)
	}
	return f.warnUnless(len(e.Lacking(e.exists)) > 0 && (e.Source != cluster.Watched || !e.advancing()))
}

// socketUnusable reports what would keep remove-bootstrap from working when its time comes.
func socketUnusable(e *exam, b *cluster.Balancer) *Finding {
	named := e.Settings.BootstrapServers
	unknown := cluster.Where(named, func(id string) bool {
		return !slices.ContainsFunc(b.Servers, func(s cluster.Server) bool { return s.ID() == id })
	})
	f := blocker("the watchdog cannot take the bootstrap node out of HAProxy")
	switch {
	case e.past(stages.NodesReady):
		return nil
	case b.Error != "":
		f.see("%s", b.Error)
	case len(named) > 0 && !b.Admin:
		f.see("%s does not have level admin", b.Socket)
	case len(unknown) > 0 && !e.past(stages.BootstrapComplete):
		f.see("HAProxy has no server %s", text.Join(unknown))
		f.do("correct haproxy.bootstrapServers")
	default:
		return nil
	}
	f.Proven = true
	f.about("haproxy", b.Socket)
	f.do("haproxy.cfg needs, in its global section: stats socket %s mode 660 level admin", b.Socket)
	return f.warnUnless(e.Source == cluster.Preflight)
}

// ingressBackends groups HAProxy's servers for the routers' ports by backend.
func (e *exam) ingressBackends() (names []string, servers map[string][]cluster.Server) {
	servers = map[string][]cluster.Server{}
	if e.Probes.Balancer == nil {
		return nil, servers
	}
	ports := []int{80, 443}
	if e.IngressController != nil && e.IngressController.HTTPSPort != 0 {
		ports = append(ports, e.IngressController.HTTPSPort)
	}
	for _, port := range slices.Compact(ports) {
		onPort := cluster.Where(e.Probes.Balancer.Servers, func(s cluster.Server) bool { return s.Port == port })
		// One HAProxy may serve several clusters. A backend is ours if it has one of our nodes, or is the only one.
		ours := cluster.Where(onPort, func(s cluster.Server) bool { return e.NodeAt(s.Host) != nil })
		if !slices.ContainsFunc(onPort, func(s cluster.Server) bool { return s.Backend != onPort[0].Backend || s.Host == "" }) {
			ours = onPort
		}
		for _, s := range ours {
			if servers[s.Backend] == nil {
				names = append(names, s.Backend)
			}
			servers[s.Backend] = append(servers[s.Backend], s)
		}
	}
	return names, servers
}

// missingBackends returns the lines that HAProxy lacks for the nodes, and whether the HTTPS side
// has none of them.
func (e *exam) missingBackends(nodes []*cluster.Node) (lines []string, lacksAll bool) {
	names, servers := e.ingressBackends()
	var secure, reached bool
	for _, backend := range names {
		port := servers[backend][0].Port
		secure = secure || port != 80
		for _, n := range nodes {
			if slices.ContainsFunc(servers[backend], func(s cluster.Server) bool { return slices.Contains(n.Addresses, s.Host) }) {
				reached = reached || port != 80
				continue
			}
			lines = append(lines, fmt.Sprintf("add to backend %s: server %s %s check", backend, n.Name, net.JoinHostPort(n.Address(), strconv.Itoa(port))))
		}
	}
	return lines, secure && !reached && len(nodes) > 0
}
