package diagnosis_test

import (
	"testing"
	"time"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/diagnosis"
)

func skewed(d time.Duration) change { return func(s *snapshot) { s.API.Skew = d } }

func ignitionMade(hoursAgo int) change {
	return func(s *snapshot) { s.Install.Expires = ago((hoursAgo - 24) * 60) }
}

func mirror(outcome cluster.Outcome) change {
	return func(s *snapshot) {
		s.Probes.Mirrors = append(s.Probes.Mirrors, cluster.Probe{Target: "mirror.example.test:5000", Outcome: outcome, Detail: string(outcome)})
	}
}

func platform(name string) change { return func(s *snapshot) { s.Install.Platform = name } }

func agentBased(s *snapshot) { s.Install.Agent, s.Install.Rendezvous = true, "192.0.2.10" }

var (
	bootstrapServing = haproxy(cluster.Server{Backend: "mcs", Name: "bootstrap", Host: "192.0.2.9", Port: 22623, Up: true})
	bootstrapParked  = haproxy(cluster.Server{Backend: "api", Name: "bootstrap", Host: "192.0.2.9", Port: 6443, Maintenance: true})
)

var bastionRows = []row{
	fires("clock-skew", "the Date header", installing, skewed(-3*time.Hour)).saying("Cause:", "behind this host's", "chronyc makestep"),
	fires("clock-skew", "a certificate from the future", glance, noAPI(cluster.NotYetValid, 0)),
	fires("clock-skew", "Ignition files from the future", preflight, ignitionMade(-5)),
	warns("clock-skew", "on a healthy cluster", skewed(time.Hour)),
	spares("clock-skew", "seconds", installing, skewed(20*time.Second)),
	spares("clock-skew", "an expired certificate", routesFail(60, "x509: certificate has expired or is not yet valid: current time 2026-03-02T15:00:00Z is after 2026-01-01T00:00:00Z")),
	ranks("clock-skew", "clock-skew > route-certificate", routesFail(60, "x509: current time 2026-03-02T10:00:00Z is before 2026-03-02T13:00:00Z")),

	fires("ignition-expired", "before booting", preflight, ignitionMade(30)).saying("Cause:", ".openshift_install_state.json"),
	fires("ignition-expired", "during bootstrap", glance, bootstrapping, ignitionMade(30)),
	warns("ignition-expired", "soon", preflight, ignitionMade(20)),
	spares("ignition-expired", "after bootstrap", installing, ignitionMade(30)),
	spares("ignition-expired", "an installed cluster that is off", glance, ignitionMade(300), noAPI(cluster.Refused, 0), func(s *snapshot) { s.Install.Bootstrapped = true }),
	ranks("ignition-expired", "ignition-expired > api-unreachable", glance, ignitionMade(30), noAPI(cluster.HungUp, 0)),

	fires("api-dns-missing", "at a glance", glance, noAPI(cluster.NoSuchHost, 0)).saying("Cause:", "dig +short api.lab.example.test"),
	fires("api-dns-missing", "before booting", preflight, record(cluster.RoleAPI, "api", cluster.NoSuchHost)),
	spares("api-dns-missing", "a cloud's installer has yet to make it", platform("aws"), noAPI(cluster.NoSuchHost, 6)),
	ranks("api-dns-missing", "api-dns-missing, apps-dns-missing", preflight, record(cluster.RoleApps, "test.apps", cluster.NoSuchHost), record(cluster.RoleAPI, "api", cluster.NoSuchHost)),

	fires("lb-port-closed", "before booting", preflight, port(cluster.RoleMachineConfig, "22623", cluster.Refused)).saying("port 22623"),
	warns("lb-port-closed", "a time-out may be this host's firewall", preflight, port(cluster.RoleMachineConfig, "22623", cluster.TimedOut)),
	spares("lb-port-closed", "a listener without a backend", preflight, port(cluster.RoleAPI, "6443", cluster.HungUp)),
	ranks("lb-port-closed", "lb-port-closed > api-unreachable", glance, noAPI(cluster.Refused, 0), port(cluster.RoleAPI, "6443", cluster.Refused)),
	ranks("lb-port-closed", "lb-port-closed > routes-unreachable", routesFail(60, "connection refused"), port(cluster.RoleHTTPS, "443", cluster.Refused)),

	fires("mirror-unusable", "login", preflight, mirror(cluster.Unauthorized)).saying("pullSecret"),
	fires("mirror-unusable", "trust", glance, bootstrapping, mirror(cluster.Untrusted)).saying("additionalTrustBundle"),
	warns("mirror-unusable", "another mirror works", preflight, mirror(cluster.Refused), mirror(cluster.OK)),
	spares("mirror-unusable", "after the install", mirror(cluster.Unauthorized)),
	ranks("mirror-unusable", "mirror-unusable > api-unreachable", glance, noAPI(cluster.HungUp, 0), mirror(cluster.Untrusted)),

	fires("credentials-rejected", "it lasts", noAPI(cluster.Untrusted, 8)).saying("Probable cause:", "--dir"),
	fires("credentials-rejected", "at a glance", glance, noAPI(cluster.Unauthorized, 0)),
	spares("credentials-rejected", "the API's first minutes", noAPI(cluster.Unauthorized, 2)),
	ranks("credentials-rejected", "ignition-expired > credentials-rejected", ignitionMade(30), noAPI(cluster.Expired, 8)),

	fires("api-unreachable", "during bootstrap", noAPI(cluster.HungUp, 25)).saying(
		"ssh core@bootstrap.lab.example.test journalctl -b -u release-image.service -u bootkube.service",
		"openshift-install gather bootstrap --dir lab --bootstrap bootstrap.lab.example.test --master master0.lab.example.test"),
	fires("api-unreachable", "agent-based", glance, agentBased, noAPI(cluster.Refused, 0)).saying(
		"openshift-install agent wait-for bootstrap-complete --dir lab --log-level debug",
		"ssh core@192.0.2.10 journalctl -b -u release-image.service -u bootkube.service -u assisted-service.service"),
	fires("api-unreachable", "after bootstrap", func(s *snapshot) { s.API.Outcome, s.API.For, s.Memory.Reached = cluster.TimedOut, 3*time.Minute, 2 }).
		saying("ssh core@192.0.2.10 journalctl -b -u kubelet -u crio"),
	fires("api-unreachable", "maintenance left by an earlier install", preflight, bootstrapParked).saying("echo 'set server api/bootstrap state ready' | socat stdio /run/haproxy.sock"),
	spares("api-unreachable", "the bootstrap node is booting", noAPI(cluster.HungUp, 12)),
	ranks("api-unreachable", "api-dns-missing > api-unreachable", glance, noAPI(cluster.TimedOut, 0), record(cluster.RoleAPI, "api", cluster.NoSuchHost)),

	fires("bootstrap-in-lb", "workers are missed", glance, installing, advancing, workersExpected(3), bootstrapServing).saying("set server mcs/bootstrap state maint"),
	fires("bootstrap-in-lb", "a socket that cannot be used", preflight, haproxy(), func(s *snapshot) { s.Probes.Balancer.Error = "permission denied" }).saying("level admin"),
	warns("bootstrap-in-lb", "every node has joined", installing, advancing, bootstrapServing),
	spares("bootstrap-in-lb", "during bootstrap", bootstrapping, bootstrapServing),
	ranks("bootstrap-in-lb", "bootstrap-in-lb > nodes-missing > router-unschedulable", installing, noWorkers, workersExpected(2), routersOn("", ""), routersDown, bootstrapServing),
}

func TestPreflightPassesGoodSetups(t *testing.T) {
	records := all(record(cluster.RoleAPI, "api", cluster.OK), record(cluster.RoleApps, "test.apps", cluster.OK))
	for name, given := range map[string]change{
		"listeners without backends": all(records, port(cluster.RoleAPI, "6443", cluster.HungUp), port(cluster.RoleHTTPS, "443", cluster.OK), mirror(cluster.OK), bootstrapServing),
		"single node":                all(records, func(s *snapshot) { s.Install.ControlPlane = 1 }, port(cluster.RoleAPI, "6443", cluster.Refused)),
		"VIPs":                       all(records, func(s *snapshot) { s.Install.VIPs = []string{"192.0.2.5"} }, port(cluster.RoleAPI, "6443", cluster.NoRoute)),
		"api-int only on the nodes":  all(records, record(cluster.RoleInternalAPI, "api-int", cluster.NoSuchHost)),
		"agent hosts without PTRs":   all(records, agentBased, record(cluster.RoleReverse, "master0", cluster.NoSuchHost)),
		"a cloud without records":    all(platform("aws"), record(cluster.RoleAPI, "api", cluster.NoSuchHost), record(cluster.RoleApps, "test.apps", cluster.NoSuchHost)),
	} {
		if r := diagnose(build(preflight, given)); r.Verdict != diagnosis.Healthy || r.Blocker() != nil {
			t.Errorf("%s: %s [%s]", name, r.Verdict, outline(r))
		}
	}
}
