package stages_test

import (
	"fmt"
	"time"

	certv1 "k8s.io/api/certificates/v1"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/config"
	"github.com/ocp-watchdog/ocp-watchdog/internal/csr"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func is(t cluster.ConditionType) cluster.Condition {
	return cluster.Condition{Type: t, Status: cluster.True}
}
func not(t cluster.ConditionType) cluster.Condition {
	return cluster.Condition{Type: t, Status: cluster.False}
}

// installed is a cluster of three masters and two workers whose install has just finished.
func installed() *cluster.Snapshot {
	defaults := config.Default()
	s := &cluster.Snapshot{
		Source: cluster.Watched, Now: noon, API: cluster.API{Outcome: cluster.OK}, States: map[cluster.Kind]cluster.State{},
		Settings: defaults.Settings(), Install: cluster.Install{Name: "lab", BaseDomain: "example.com", ControlPlane: 3},
		Bootstrap: &cluster.ConfigMap{Data: map[string]string{"status": "complete"}},
		Etcd:      &cluster.Status{Conditions: cluster.Conditions{is("EtcdBootstrapMemberRemoved")}},
		Operators: []*cluster.Operator{{Meta: cluster.Meta{Name: "ingress"}, Conditions: cluster.Conditions{is(cluster.Available)}}},
		Version: &cluster.Version{
			Desired: "4.12.0", History: []cluster.Update{{Completed: true, Ended: noon}},
			Conditions: cluster.Conditions{is(cluster.Available), not(cluster.Failing), not(cluster.Progressing)},
		},
	}
	s.Settings.Workers = new(2)
	for _, kind := range append([]cluster.Kind{cluster.KindBootstrap, cluster.KindEtcd, cluster.KindOperator}, csr.Kinds...) {
		s.States[kind] = cluster.Fresh
	}
	for i, name := range []string{"master-0", "master-1", "master-2", "worker-0", "worker-1"} {
		n := &cluster.Node{
			Meta: cluster.Meta{Name: name}, Addresses: []string{name}, Conditions: cluster.Conditions{is(cluster.Ready)},
			Labels: map[string]string{"node-role.kubernetes.io/worker": ""},
		}
		if i < 3 {
			n.Labels["node-role.kubernetes.io/master"] = ""
		}
		s.Nodes = append(s.Nodes, n)
	}
	s.Tidy()
	return s
}

func unfinish(s *cluster.Snapshot) {
	s.Version.History, s.Version.Conditions = []cluster.Update{{}}, cluster.Conditions{not(cluster.Available), is(cluster.Progressing)}
}

// ask adds a pending request: for a serving certificate if it has names, else for a first one.
func ask(s *cluster.Snapshot, node string, names ...string) *cluster.CSR {
	id := fmt.Sprint("csr-", len(s.CSRs))
	c := &cluster.CSR{
		Meta: cluster.Meta{Name: id, UID: id, Created: noon.Add(-time.Minute)}, Username: cluster.Bootstrapper,
		Groups:  []string{"system:serviceaccounts:openshift-machine-config-operator", "system:authenticated"},
		Usages:  []certv1.KeyUsage{certv1.UsageDigitalSignature, certv1.UsageClientAuth},
		Request: cluster.Request{CommonName: "system:node:" + node, Organizations: []string{"system:nodes"}, DNSNames: names},
	}
	if len(names) > 0 {
		c.Serving, c.Username, c.Groups, c.Usages[1] = true, c.Request.CommonName, []string{"system:nodes"}, certv1.UsageServerAuth
	}
	s.CSRs = append(s.CSRs, c)
	return c
}
