package report

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/ocp-watchdog/ocp-watchdog/internal/event"
)

var (
	// Names and IPv4 addresses, then what may be an IPv6 address, then paths on this host.
	namePattern = regexp.MustCompile(`[A-Za-z0-9](?:[A-Za-z0-9.-]*[A-Za-z0-9])?`)
	ipv6Pattern = regexp.MustCompile(`[0-9A-Fa-f]*:[0-9A-Fa-f:]*:[0-9A-Fa-f.]*[0-9A-Fa-f]`)
	homePattern = regexp.MustCompile(`/home/[^/\s]+`)
	// Where a dotless word is a host: after a scheme, a lookup or a user, or as a quoted node.
	hostPattern = regexp.MustCompile(`(?:://|lookup |core@|[Nn]ode \\?"|system:node:)([a-z0-9][a-z0-9-]*)(?:[:/"\\,]| |$)`)
	topLevel    = regexp.MustCompile(`\.[A-Za-z]{2,}$`)
)

// Dotted words that are files, units, fields or public names, and tell nothing about a site.
var (
	publicEndings  = []string{"openshift.io", "kubernetes.io", "k8s.io", "quay.io", "redhat.io", "redhat.com", "docker.io", "cluster.local"}
	notDomainsEnds = []string{"json", "jsonl", "yaml", "yml", "cfg", "conf", "service", "sock", "ign", "log", "crt", "go", "enabled", "noProxy", "nodeName", "maxNodes", "rejoin", "bootstrapServers", "apps"}
)

// A redactor gives each host name and address one stand-in, the same wherever it appears.
type redactor struct {
	domain string
	nodes  map[string]bool
	names  map[string]string
	counts map[string]int
}

// Redact replaces host names and addresses, for posting in public.
func Redact(events []event.Event) []event.Event {
	r := redactor{nodes: map[string]bool{}, names: map[string]string{}, counts: map[string]int{}}
	for _, e := range events {
		if e.Cluster != "" && !strings.Contains(e.Cluster, "/") {
			r.domain = strings.ToLower(e.Cluster)
		}
		hosts := append([]string{e.Node}, e.Addresses...)
		for _, line := range slices.Concat([]string{e.Message, e.Cluster}, e.Evidence, e.Advice) {
			for _, match := range hostPattern.FindAllStringSubmatch(line, -1) {
				hosts = append(hosts, match[1])
			}
		}
		hosts = append(hosts, e.Nodes...)
		for _, host := range hosts {
			if _, err := netip.ParseAddr(host); err != nil && host != "" && !strings.HasPrefix(host, "localhost") {
				short, _, _ := strings.Cut(strings.ToLower(host), ".")
				r.nodes[short] = true
			}
		}
	}
	out := make([]event.Event, len(events))
	for i, e := range events {
		out[i] = e.Rewritten(r.redact)
		out[i].Journal, out[i].Dump = "", ""
	}
	return out
}

func (r *redactor) standIn(format, original string) string {
	key := format + strings.ToLower(original)
	if r.names[key] == "" {
		r.counts[format]++
		r.names[key] = fmt.Sprintf(format, r.counts[format])
	}
	return r.names[key]
}

func (r *redactor) redact(s string) string {
	s = homePattern.ReplaceAllString(s, "/home/user")
	s = ipv6Pattern.ReplaceAllStringFunc(s, func(word string) string {
		if ip, err := netip.ParseAddr(word); err == nil {
			return r.standIn("ip-%d", ip.Unmap().String())
		}
		return word
	})
	return namePattern.ReplaceAllStringFunc(s, r.word)
}

func (r *redactor) word(word string) string {
	lower := strings.ToLower(word)
	if _, err := netip.ParseAddr(word); err == nil {
		return r.standIn("ip-%d", word)
	}
	if prefix, ok := strings.CutSuffix(lower, r.domain); ok && r.domain != "" && (prefix == "" || strings.HasSuffix(prefix, ".")) {
		host := strings.TrimSuffix(prefix, ".")
		// api, api-int and the routes are the same everywhere; any other name is the site's.
		if host != "" && host != "api" && host != "api-int" && host != "apps" && !strings.HasSuffix(host, ".apps") {
			prefix = r.host(host) + "."
		}
		return prefix + "cluster.example"
	}
	ends := func(ending string) bool { return word == ending || strings.HasSuffix(word, "."+ending) }
	if topLevel.MatchString(word) && !slices.ContainsFunc(publicEndings, ends) && !slices.ContainsFunc(notDomainsEnds, ends) {
		host, domain, _ := strings.Cut(lower, ".")
		return r.host(host) + "." + r.standIn("domain-%d.example", domain)
	}
	// A node's name is also the end of its static pods' names.
	for i := 0; i < len(lower); i++ {
		if (i == 0 || lower[i-1] == '-') && r.nodes[lower[i:]] {
			return word[:i] + r.standIn("host-%d", lower[i:])
		}
	}
	return word
}

func (r *redactor) host(label string) string {
	if hidden := r.word(label); hidden != label {
		return hidden
	}
	return r.standIn("host-%d", label)
}
