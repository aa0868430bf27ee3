package cluster

import (
	"path"
	"slices"
	"strings"
	"time"
)

// Install is what the install directory says, without its secrets.
type Install struct {
	Dir        string `json:"dir,omitempty"`
	Name       string `json:"name,omitempty"`
	BaseDomain string `json:"baseDomain,omitempty"`
	Platform   string `json:"platform,omitempty"`
	// ControlPlane counts masters and arbiters; 0 means unknown.
	ControlPlane int      `json:"controlPlane,omitempty"`
	Agent        bool     `json:"agent,omitempty"`
	Rendezvous   string   `json:"rendezvous,omitempty"`
	AgentHosts   int      `json:"agentHosts,omitempty"`
	Hostnames    []string `json:"hostnames,omitempty"`
	VIPs         []string `json:"vips,omitempty"`
	// UserManagedBalancer is set when the VIPs are on the user's own load balancer.
	UserManagedBalancer bool `json:"userManagedBalancer,omitempty"`
	// Bootstrapped is set when the installer's log or the journal says that bootstrap finished.
	Bootstrapped bool `json:"bootstrapped,omitempty"`
	// Expires is when the first kubelet certificates run out.
	Expires time.Time `json:"expires,omitzero"`
}

// Domain is name.baseDomain, or "".
func (i Install) Domain() string {
	if i.Name == "" || i.BaseDomain == "" {
		return ""
	}
	return Canonical(i.Name + "." + i.BaseDomain)
}

// OwnBalancer reports an install whose load balancer the user runs, so that it must listen before
// any node boots. Single nodes, VIPs and clouds bring their own listeners later.
func (i Install) OwnBalancer() bool {
	onPremises := slices.Contains([]string{"", "none", "external", "vsphere", "baremetal"}, i.Platform)
	return i.UserManagedBalancer || onPremises && i.ControlPlane != 1 && len(i.VIPs) == 0
}

// IsGlob reports whether a --node value is a pattern.
func IsGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[") }

// MatchNode matches a node's name with a name or glob. A short name and the same name in the
// cluster's domain are one.
func MatchNode(pattern, name, domain string) bool {
	short := func(s string) string {
		s = strings.TrimSuffix(strings.ToLower(s), ".")
		if domain == "" {
			return s
		}
		return strings.TrimSuffix(s, "."+domain)
	}
	if !IsGlob(pattern) {
		return short(pattern) == short(name)
	}
	whole, _ := path.Match(strings.ToLower(pattern), name) // patterns are checked when the config is read
	part, _ := path.Match(strings.ToLower(pattern), short(name))
	return whole || part
}

// NamedNodes are the nodes expected by name: exact --node values and an agent config's hosts.
func (s *Snapshot) NamedNodes() []string {
	var names []string
	domain := s.Domain()
	for _, name := range slices.Concat(s.Settings.Nodes, s.Install.Hostnames) {
		if !IsGlob(name) && !slices.ContainsFunc(names, func(n string) bool { return MatchNode(n, name, domain) }) {
			names = append(names, name)
		}
	}
	return names
}

// NodeNamed finds a node by its short or its full name.
func (s *Snapshot) NodeNamed(name string) *Node {
	name, suffix := Canonical(name), "."+s.Domain()
	for _, n := range []string{name, name + suffix, strings.TrimSuffix(name, suffix)} {
		if node := s.Node(n); node != nil {
			return node
		}
	}
	return nil
}
