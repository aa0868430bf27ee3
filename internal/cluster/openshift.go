package cluster

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Operator is a ClusterOperator.
type Operator struct {
	Meta
	Conditions Conditions `json:"conditions,omitempty"`
	// Namespaces are those that the operator says are its own.
	Namespaces []string `json:"namespaces,omitempty"`
}

// Health is an operator's state in one word.
type Health string

// An operator's states, worst first.
const (
	HealthUnavailable Health = "Unavailable"
	HealthDegraded    Health = "Degraded"
	HealthWaiting     Health = "Waiting" // it has not said whether it is available
	HealthProgressing Health = "Progressing"
	HealthAvailable   Health = "Available"
)

// Health returns the operator's worst state and the condition behind it.
func (o *Operator) Health() (Health, Condition) {
	cs := o.Conditions
	switch {
	case cs.False(Available):
		return HealthUnavailable, cs.Get(Available)
	case cs.True(Degraded):
		return HealthDegraded, cs.Get(Degraded)
	case !cs.True(Available):
		c := cs.Get(Available)
		if c.Since.IsZero() {
			c.Since = o.Created
		}
		return HealthWaiting, c
	case cs.True(Progressing):
		return HealthProgressing, cs.Get(Progressing)
	}
	return HealthAvailable, cs.Get(Available)
}

// Settled reports an operator that is available, and neither degraded nor progressing.
func (o *Operator) Settled() bool {
	h, _ := o.Health()
	return h == HealthAvailable
}

// Complaints are the conditions that report trouble or unfinished work. A nil operator has none.
func (o *Operator) Complaints() Conditions {
	if o == nil {
		return nil
	}
	return Where(o.Conditions, func(c Condition) bool {
		return c.Type == Available && c.Status != True || (c.Type == Degraded || c.Type == Progressing) && c.Status == True
	})
}

// Version is the ClusterVersion.
type Version struct {
	Meta
	Desired    string     `json:"desired,omitempty"`
	Conditions Conditions `json:"conditions,omitempty"`
	// History is newest first.
	History []Update `json:"history,omitempty"`
}

// Update is one entry of the ClusterVersion's history.
type Update struct {
	Completed bool      `json:"completed,omitempty"`
	Started   time.Time `json:"started,omitzero"`
	Ended     time.Time `json:"ended,omitzero"`
}

// Done reports the conditions that openshift-install waits for.
func (v *Version) Done() bool {
	return v != nil && v.Conditions.True(Available) && v.Conditions.False(Failing) && v.Conditions.False(Progressing)
}

var percentDone = regexp.MustCompile(`(\d{1,3})% complete`)

// Percent is how much of the release the current pass has applied, or 0.
func (v *Version) Percent() int {
	if v == nil {
		return 0
	}
	match := percentDone.FindStringSubmatch(v.Conditions.Get(Progressing).Message)
	if match == nil {
		return 0
	}
	percent, _ := strconv.Atoi(match[1])
	return percent
}

// Upgrading reports an upgrade in progress.
func (v *Version) Upgrading() bool {
	return v != nil && len(v.History) > 1 && !v.History[0].Completed
}

// Applied reports that some release was once applied whole.
func (v *Version) Applied() bool {
	return v != nil && slices.ContainsFunc(v.History, func(u Update) bool { return u.Completed })
}

// Infrastructure is the cluster's platform and shape.
type Infrastructure struct {
	Meta
	Platform       string `json:"platform,omitempty"`
	APIURL         string `json:"apiURL,omitempty"`
	InternalAPIURL string `json:"internalAPIURL,omitempty"`
	// Hosted is set when the control plane is not among the nodes.
	Hosted     bool     `json:"hosted,omitempty"`
	SingleNode bool     `json:"singleNode,omitempty"`
	APIVIPs    []string `json:"apiVIPs,omitempty"`
}

// Ingress is the cluster-wide ingress configuration.
type Ingress struct {
	Meta
	Domain string `json:"domain,omitempty"`
}

// Network is the cluster-wide network configuration.
type Network struct {
	Meta
	ServiceNetworks []string `json:"serviceNetworks,omitempty"`
}

// Proxy is the cluster-wide proxy. Its URLs can hold passwords, so they are not kept.
type Proxy struct {
	Meta
	Enabled bool     `json:"enabled,omitempty"`
	NoProxy []string `json:"noProxy,omitempty"`
}

// IngressController is the default IngressController.
type IngressController struct {
	Meta
	Domain string `json:"domain,omitempty"`
	// ProxyProtocol is set when routers hang up on a client that sends no PROXY header.
	ProxyProtocol bool       `json:"proxyProtocol,omitempty"`
	HTTPSPort     int        `json:"httpsPort,omitempty"`
	Conditions    Conditions `json:"conditions,omitempty"`
}

// Route is one of the platform's own routes.
type Route struct {
	Meta
	Host string `json:"host,omitempty"`
}

// ConfigMap is the bootstrap marker or the ledger. No other ConfigMap is ever kept.
type ConfigMap struct {
	Meta
	Data map[string]string `json:"data,omitempty"`
}

// OpenShift reports whether anything shows this to be more than plain Kubernetes.
func (s *Snapshot) OpenShift() bool {
	return s.Version != nil || len(s.Operators) > 0 || s.Infrastructure != nil || s.Bootstrap != nil || s.Install.Name != "" ||
		slices.ContainsFunc(s.Pods, func(p *Pod) bool { return strings.HasPrefix(p.Namespace, "openshift-") })
}

// Plain reports a look at a cluster that is not OpenShift, and so has no install to follow. A
// watchdog never concludes that: a cluster in its first minutes looks the same.
func (s *Snapshot) Plain() bool {
	return !s.OpenShift() && (!s.Live() || s.Source == Glance && len(s.Nodes) > 0)
}

// Domain is the cluster's DNS domain, such as lab.example.com, or "" if it is not known.
func (s *Snapshot) Domain() string {
	if d := s.Install.Domain(); d != "" {
		return d
	}
	for _, host := range s.APIHosts() {
		if d, ok := strings.CutPrefix(host, "api."); ok {
			return d
		}
	}
	if s.Ingress != nil && strings.HasPrefix(s.Ingress.Domain, "apps.") {
		return strings.TrimPrefix(s.Ingress.Domain, "apps.")
	}
	return ""
}

// APIHosts are the names or addresses under which the API is known.
func (s *Snapshot) APIHosts() []string {
	urls := []string{s.API.URL}
	if i := s.Infrastructure; i != nil {
		urls = []string{i.APIURL, i.InternalAPIURL, s.API.URL}
	}
	var hosts []string
	for _, raw := range urls {
		if u, err := url.Parse(raw); err == nil && u.Hostname() != "" {
			hosts = append(hosts, Canonical(u.Hostname()))
		}
	}
	return hosts
}

// AppsDomain is the domain of the wildcard record, or "" if it is not known.
func (s *Snapshot) AppsDomain() string {
	switch {
	case s.IngressController != nil && s.IngressController.Domain != "":
		return s.IngressController.Domain
	case s.Ingress != nil && s.Ingress.Domain != "":
		return s.Ingress.Domain
	case s.Install.Domain() != "", s.Source == Preflight:
		return "apps." + s.Domain()
	}
	return ""
}

// The namespaces of the platform's own routes.
const (
	CanaryNamespace  = "openshift-ingress-canary"
	OAuthNamespace   = "openshift-authentication"
	ConsoleNamespace = "openshift-console"
)

var platformRoutes = map[string]string{CanaryNamespace: "canary", OAuthNamespace: "oauth-openshift", ConsoleNamespace: "console"}

// RouteHost is the host of the platform route in a namespace. Routes are unreadable while
// openshift-apiserver is down, so the usual name stands in.
func (s *Snapshot) RouteHost(namespace string) string {
	name := platformRoutes[namespace]
	if r := Find(s.Routes, namespace, name); r != nil && r.Host != "" {
		return r.Host
	}
	switch apps := s.AppsDomain(); {
	case apps == "":
		return ""
	case namespace == OAuthNamespace:
		return name + "." + apps
	default:
		return name + "-" + namespace + "." + apps
	}
}

// Title names the cluster for a person.
func (s *Snapshot) Title() string {
	if d := s.Domain(); d != "" {
		return d
	}
	return s.API.URL
}
