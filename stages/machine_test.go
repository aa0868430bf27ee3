package stages_test

import (
	"strings"
	"testing"
	"time"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/csr"
	"github.com/ocp-watchdog/ocp-watchdog/stages"
)

type look struct {
	name   string
	change func(s *cluster.Snapshot)
	want   stages.Stage
}

// Every look starts from no memory, as a watchdog that starts late does.
func check(t *testing.T, prepare func(s *cluster.Snapshot), looks []look) {
	t.Helper()
	for _, l := range looks {
		t.Run(l.name, func(t *testing.T) {
			s := installed()
			for _, change := range []func(s *cluster.Snapshot){prepare, l.change} {
				if change != nil {
					change(s)
				}
			}
			p := stages.Progress{}.Advance(s, csr.Decide(s, csr.Facts{}), 0, noon)
			if p.Stage() != l.want || (p.Waiting == "") != (l.want == stages.Complete) {
				t.Errorf("got %s, waiting for %q; want %s", p.Stage(), p.Waiting, l.want)
			}
		})
	}
}

func state(kind cluster.Kind, state cluster.State) func(s *cluster.Snapshot) {
	return func(s *cluster.Snapshot) { s.States[kind] = state }
}

func TestBootstrapComplete(t *testing.T) {
	etcd := func(version string, c cluster.Condition) func(s *cluster.Snapshot) {
		return func(s *cluster.Snapshot) { s.Version.Desired, s.Etcd.Conditions = version, cluster.Conditions{c} }
	}
	const past = stages.OperatorConvergence
	check(t, unfinish, []look{
		{"API down", func(s *cluster.Snapshot) { s.API.Outcome = cluster.Refused }, stages.WaitingForAPI},
		{"credentials rejected", func(s *cluster.Snapshot) { s.API.Outcome = cluster.Unauthorized }, stages.WaitingForAPI},
		{"nothing there yet", func(s *cluster.Snapshot) { *s = cluster.Snapshot{Source: s.Source, API: s.API, Nodes: s.Nodes} }, stages.Bootstrap},
		{"no marker", func(s *cluster.Snapshot) { s.Bootstrap = nil }, stages.Bootstrap},
		{"marker says progressing", func(s *cluster.Snapshot) { s.Bootstrap.Data["status"] = "progressing" }, stages.Bootstrap},
		{"marker stale", state(cluster.KindBootstrap, cluster.Stale), stages.Bootstrap},
		{"member removed", nil, past},
		{"member removed, misspelt", etcd("4.12.0", is("EtcdBoostrapMemberRemoved")), past},
		{"member not removed", etcd("4.16.0", not("EtcdBootstrapMemberRemoved")), stages.Bootstrap},
		{"running is not enough", etcd("4.12.0", is("EtcdRunningInCluster")), stages.Bootstrap},
		{"removed, as 4.12.0 says it", etcd("4.12.0", cluster.Condition{Type: "EtcdRunningInCluster", Status: cluster.True, Reason: "BootstrapAlreadyRemoved"}), past},
		{"except before 4.12", etcd("4.11.9", is("EtcdRunningInCluster")), past},
		{"not even running", etcd("4.11.9", not("EtcdRunningInCluster")), stages.Bootstrap},
		{"applied once, marker gone", func(s *cluster.Snapshot) { s.Bootstrap, s.Version.History[0].Completed = nil, true }, past},
		{"release unknown", etcd("", is("EtcdRunningInCluster")), stages.Bootstrap},
		{"no etcd kind", func(s *cluster.Snapshot) { s.Etcd, s.States[cluster.KindEtcd] = nil, cluster.Absent }, past},
		{"etcd unread", func(s *cluster.Snapshot) { s.Etcd, s.States[cluster.KindEtcd] = nil, cluster.Unknown }, stages.Bootstrap},
	})
}

func TestNodesReady(t *testing.T) {
	const past = stages.OperatorConvergence
	check(t, unfinish, []look{
		{"a worker missing", func(s *cluster.Snapshot) { s.Nodes = s.Nodes[:4] }, stages.CSRApproval},
		{"a worker unready", func(s *cluster.Snapshot) { s.Nodes[4].Conditions = nil }, stages.CSRApproval},
		{"a master missing", func(s *cluster.Snapshot) { s.Nodes = s.Nodes[1:] }, stages.CSRApproval},
		{"schedulable masters are no workers", func(s *cluster.Snapshot) { s.Nodes = s.Nodes[:3] }, stages.CSRApproval},
		{"a named node missing", func(s *cluster.Snapshot) { s.Settings.Nodes = []string{"gpu-0"} }, stages.CSRApproval},
		{"a named node there", func(s *cluster.Snapshot) { s.Settings.Nodes = []string{"worker-0.lab.example.com", "gpu-*"} }, past},
		{"an agent host missing", func(s *cluster.Snapshot) { s.Settings.Workers, s.Install.AgentHosts = nil, 6 }, stages.CSRApproval},
		{"nodes stale", state(cluster.KindNode, cluster.Stale), stages.CSRApproval},
		{"requests unread", state(cluster.KindCSR, cluster.Unknown), stages.CSRApproval},
		{"an approvable request", func(s *cluster.Snapshot) { s.Settings.Workers = nil; ask(s, "worker-2") }, stages.CSRApproval},
		{"a request that cannot be judged", func(s *cluster.Snapshot) { s.States[cluster.KindVersion] = cluster.Stale; ask(s, "worker-2") }, stages.CSRApproval},
		{"a held serving request", func(s *cluster.Snapshot) { ask(s, "worker-0", "elsewhere") }, stages.CSRApproval},
		{"a replaced serving request", func(s *cluster.Snapshot) {
			ask(s, "worker-0", "elsewhere")
			ask(s, "worker-0", "worker-0").Approved = true
		}, past},
		{"an unexpected node's held request", func(s *cluster.Snapshot) { s.Settings.Workers = nil; ask(s, "worker-0", "elsewhere") }, past},
	})
}

func TestInstallComplete(t *testing.T) {
	operator := func(cs ...cluster.Condition) func(s *cluster.Snapshot) {
		return func(s *cluster.Snapshot) { s.Operators[0].Conditions = cs }
	}
	const before = stages.OperatorConvergence
	check(t, nil, []look{
		{"finished", nil, stages.Complete},
		{"marker and etcd's word gone", func(s *cluster.Snapshot) { s.Bootstrap, s.Etcd.Conditions = nil, nil }, stages.Complete},
		{"done, with no history", func(s *cluster.Snapshot) { s.Bootstrap, s.Version.History = nil, nil }, stages.Complete},
		{"but not on a stale ClusterVersion", func(s *cluster.Snapshot) { s.Bootstrap, s.States[cluster.KindVersion] = nil, cluster.Stale }, stages.Bootstrap},
		{"unavailable", operator(not(cluster.Available)), before},
		{"degraded", operator(is(cluster.Available), is(cluster.Degraded)), before},
		{"progressing", operator(is(cluster.Available), is(cluster.Progressing)), before},
		{"silent", operator(), before},
		{"release failing", func(s *cluster.Snapshot) { s.Version.Conditions[1] = is(cluster.Failing) }, before},
		{"absent is not False", func(s *cluster.Snapshot) { s.Version.Conditions = s.Version.Conditions[:2] }, before},
		{"no ClusterVersion", func(s *cluster.Snapshot) { s.Version = nil }, before},
		{"operators stale", state(cluster.KindOperator, cluster.Stale), before},
		{"ClusterVersion stale", state(cluster.KindVersion, cluster.Stale), before},
		{"strangers block nothing", func(s *cluster.Snapshot) {
			ask(s, "past-the-cap")
			ask(s, "master-0")
			ask(s, "ghost", "ghost")
			ask(s, "worker-0", "worker-0").Username = "system:node:ghost"
		}, stages.Complete},
		{"compact", func(s *cluster.Snapshot) { s.Nodes, s.Settings.Workers = s.Nodes[:3], nil }, stages.Complete},
		{"single node", func(s *cluster.Snapshot) { s.Nodes, s.Settings.Workers, s.Install.ControlPlane = s.Nodes[:1], nil, 1 }, stages.Complete},
	})
}

func TestDumpsAreJudgedByWhatTheyHold(t *testing.T) {
	check(t, func(s *cluster.Snapshot) { s.Source, s.Version, s.Bootstrap = cluster.Files, nil, nil; clear(s.States) }, []look{
		{"settled operators alone", nil, stages.Complete},
		{"no word from ingress", func(s *cluster.Snapshot) { s.Operators[0].Conditions = nil }, stages.Bootstrap},
		{"no operators", func(s *cluster.Snapshot) { s.Operators = nil }, stages.Bootstrap},
		{"a release under way", func(s *cluster.Snapshot) { s.Version = &cluster.Version{} }, stages.OperatorConvergence},
		{"a node missing", func(s *cluster.Snapshot) { s.Nodes, s.States[cluster.KindNode] = s.Nodes[1:], cluster.Fresh }, stages.CSRApproval},
		{"plain Kubernetes", func(s *cluster.Snapshot) { s.Operators, s.Install = nil, cluster.Install{} }, stages.Complete},
	})
}
func TestLateStartDuringAnUpgrade(t *testing.T) {
	check(t, func(s *cluster.Snapshot) {
		unfinish(s)
		s.Version.History = []cluster.Update{{}, {Completed: true}}
		s.Nodes[0].Conditions, s.Operators[0].Conditions = nil, nil
	}, []look{
		{"installed before", nil, stages.Complete},
		{"never installed", func(s *cluster.Snapshot) { s.Version.History[1].Completed = false }, stages.CSRApproval},
		{"stale", state(cluster.KindVersion, cluster.Stale), stages.CSRApproval},
	})
}

func TestNodesReadyWaitsForApprovalsInFlight(t *testing.T) {
	s := installed()
	c := ask(s, "worker-0", "worker-0")
	for _, want := range []stages.Stage{stages.CSRApproval, stages.Complete} {
		verdicts := csr.Decide(s, csr.Facts{InFlight: map[string]bool{c.UID: true}})
		if got := (stages.Progress{}).Advance(s, verdicts, 0, noon).Stage(); got != want {
			t.Errorf("approved %v: got %s, want %s", c.Approved, got, want)
		}
		c.Approved = true
	}
}

func TestStableFor(t *testing.T) {
	good, degraded, blind := installed(), installed(), installed()
	degraded.Operators[0].Conditions, blind.API.Outcome = nil, cluster.TimedOut
	var p stages.Progress
	for _, step := range []struct {
		second   int
		s        *cluster.Snapshot
		complete bool
	}{
		{0, good, false}, {29, good, false}, {30, degraded, false},
		{31, good, false}, {60, blind, false},
		{61, good, false}, {90, good, false}, {91, good, true},
		{92, degraded, true}, {93, blind, true},
	} {
		p = p.Advance(step.s, nil, 30*time.Second, noon.Add(time.Duration(step.second)*time.Second))
		if p.Stage().Past(stages.InstallComplete) != step.complete {
			t.Fatalf("second %d: %s", step.second, p.Stage())
		}
	}
}

func TestMilestoneNames(t *testing.T) {
	for i, name := range []string{"api-up", "bootstrap-complete", "nodes-ready", "install-complete"} {
		var m stages.Milestone
		if err := m.UnmarshalText([]byte(name)); err != nil || stages.All()[i].Past(m) || !stages.All()[i+1].Past(m) {
			t.Errorf("%s does not end %s (%v)", name, stages.All()[i], err)
		}
	}
	var m stages.Milestone
	if err := m.UnmarshalText([]byte("done")); err == nil || !strings.Contains(err.Error(), "nodes-ready") || stages.Complete.Past(m) {
		t.Errorf("an unknown milestone gave %q, %v", m, err)
	}
}

func TestExpectationSaysWhenNoWorkerIsExpected(t *testing.T) {
	s := installed()
	if got := stages.Expectation(s); got != "3 control-plane nodes and 2 workers" {
		t.Errorf("got %q", got)
	}
	s.Settings.Workers = nil
	if got := stages.Expectation(s); !strings.Contains(got, "no worker is expected") {
		t.Errorf("got %q", got)
	}
}
