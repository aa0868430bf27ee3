package watchdog

import (
	"testing"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/csr"
	"github.com/ocp-watchdog/ocp-watchdog/internal/ledger"
)

func TestApprovableIsTheLastGate(t *testing.T) {
	verdicts := []csr.Verdict{{Action: csr.Hold}, {Action: csr.Approve, Node: "worker-0"}, {Action: csr.Wait}, {Action: csr.Ignore}, {}}
	for _, state := range []cluster.State{cluster.Fresh, cluster.Unknown, cluster.Partial, cluster.Stale, cluster.Absent, cluster.Forbidden} {
		for _, paused := range []bool{false, true} {
			for _, dryRun := range []bool{false, true} {
				s := &cluster.Snapshot{States: map[cluster.Kind]cluster.State{cluster.KindLedger: state}}
				got := approvable(s, ledger.Ledger{Paused: paused}, dryRun, verdicts)
				open := state == cluster.Fresh && !paused && !dryRun
				if open && (len(got) != 1 || got[0].Node != "worker-0") || !open && len(got) > 0 {
					t.Errorf("ledger %q, paused %v, dry run %v: let through %+v", state, paused, dryRun, got)
				}
			}
		}
	}
}

func TestCorruptLedgerDoesNotStopApprovals(t *testing.T) {
	s := &cluster.Snapshot{States: map[cluster.Kind]cluster.State{cluster.KindLedger: cluster.Fresh}}
	if got := approvable(s, ledger.Ledger{Err: ledger.ErrCorrupt}, false, []csr.Verdict{{Action: csr.Approve}}); len(got) != 1 {
		t.Errorf("let through %+v", got)
	}
}
