package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestBadInputExits2AndNamesTheCulprit(t *testing.T) {
	t.Parallel()
	file := func(content string) string {
		path := filepath.Join(t.TempDir(), "file.yaml")
		check(t, os.WriteFile(path, []byte(content), 0o600))
		return path
	}
	newer := `{"schema":2,"time":"2030-01-01T00:00:00Z","type":"stage","message":"x"}` + "\n"
	for _, c := range []struct{ args, env, want []string }{
		{args: []string{"--config", file("csr: {maxNode: 3}")}, want: []string{"csr.maxNode", "joinWindow, maxNodes, rejoin"}},
		{args: []string{"--config", file("stableFor: 30")}, want: []string{"stableFor", `"30"`, "90s"}},
		{args: []string{"--config", file(`schedules: {heartbeat: "TZ=UTC"}`)}, want: []string{"schedules.heartbeat", "@every 5m"}},
		{args: []string{"--config", file(`hooks: [{name: x, finding: nope, command: [x]}]`)}, want: []string{"nope", "router-lb-mismatch"}},
		{args: []string{"--until", "done"}, want: []string{"--until", `"done"`, "api-up, bootstrap-complete, nodes-ready, install-complete"}},
		{env: []string{"OCP_WATCHDOG_STALL_TIMEOUT=soon"}, want: []string{"OCP_WATCHDOG_STALL_TIMEOUT", "soon"}},
		{args: []string{"--dir", "/no/such/dir"}, want: []string{"/no/such/dir"}},
		{args: []string{"-o", "yaml"}, want: []string{"yaml", "text, json"}},
		{args: []string{"--wrokers", "2"}, want: []string{"--wrokers"}},
		{args: []string{"diagnos"}, want: []string{"diagnos", "diagnose"}},
		{args: []string{"diagnose", "--from", t.TempDir()}, want: []string{"no cluster objects", "must-gather"}},
		{args: []string{"explain", "nope"}, want: []string{"nope", "apps-dns-missing"}},
		{args: []string{"reset", "nope"}, want: []string{"nope", "restart-router"}},
		{args: []string{"approve"}, want: []string{"--existing"}},
		{args: []string{"approve", "worker*"}, want: []string{"worker*"}},
		{args: []string{"preflight"}, want: []string{"install-config.yaml"}},
		{args: []string{"report"}, want: []string{"no journal"}},
		{args: []string{"report", "--from", file(newer)}, want: []string{"format 2", "newer"}},
	} {
		cmd := command(t, c.args...)
		cmd.Env = append(cmd.Env, c.env...)
		p := start(t, cmd)
		p.exits(2)
		contains(t, p.stderr.String(), c.want...)
	}
}

func TestHelpAndCompletion(t *testing.T) {
	t.Parallel()
	output := func(args ...string) string {
		p := start(t, command(t, args...))
		p.exits(0)
		return p.stdout.String()
	}
	_, list, _ := strings.Cut(output("--help"), "Available Commands:")
	list, _, _ = strings.Cut(list, "Flags:")
	commands := regexp.MustCompile(`(?m)^  (\w+)`).FindAllStringSubmatch(list, -1)
	if len(commands) < 12 {
		t.Fatalf("commands: %v", commands)
	}
	for _, c := range commands {
		if c[1] != "help" {
			contains(t, output(c[1], "--help"), "Examples:\n  ocp-watchdog ")
		}
	}
	contains(t, output("__complete", "--until", ""), "bootstrap-complete")
	contains(t, output("__complete", "explain", ""), "router-lb-mismatch")
	contains(t, output("__complete", "reset", ""), "registry-emptydir")
	contains(t, output("explain", "router-lb-mismatch"), "restart-router")
	contains(t, output("explain"), "operator-unhealthy")
}

func TestPastedTableOnStdin(t *testing.T) {
	t.Parallel()
	cmd := command(t, "diagnose", "--from", "-")
	cmd.Stdin = strings.NewReader(`$ oc get co
NAME             VERSION   AVAILABLE   PROGRESSING   DEGRADED   SINCE   MESSAGE
authentication   4.12.10   False       False         True       104m    OAuthServerRouteEndpointAccessibleControllerAvailable: Get "https://oauth-openshift.apps.lab.example.test/healthz": EOF
console          4.12.10   False       True          False      84m     DeploymentAvailable: 0 replicas available for console deployment
etcd             4.12.10   True        False         False      99m
ingress          4.12.10   True        False         True       89m     The "default" ingress controller reports Degraded=True: DegradedConditions: CanaryChecksSucceeding=False (CanaryChecksRepetitiveFailures)
`)
	p := start(t, cmd)
	p.exits(10)
	contains(t, p.stdout.String(), "STALLED", "[routes-unreachable]", "ingress, authentication, console", "oc get ")
}
