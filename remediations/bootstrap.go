package remediations

import (
	"context"
	"fmt"
	"slices"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/event"
	"github.com/ocp-watchdog/ocp-watchdog/internal/haproxy"
	"github.com/ocp-watchdog/ocp-watchdog/internal/ledger"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
	"github.com/ocp-watchdog/ocp-watchdog/stages"
)

// planBootstrap also returns the servers to take out. Its guard is Idle when there are none left.
func planBootstrap(in *Situation, b *cluster.Balancer) (Plan, []cluster.Server) {
	named := in.Config.HAProxy.BootstrapServers
	plan := Plan{Remedy: RemoveBootstrap, Enabled: len(named) > 0 && in.Config.Remediations.RemoveBootstrap.Enabled}
	stop := func(guard Guard, detail string) (Plan, []cluster.Server) {
		plan.Guard, plan.Detail = guard, detail
		return plan, nil
	}
	switch {
	case !plan.Enabled || !in.Report.Stage.Past(stages.BootstrapComplete):
		return stop(Idle, "")
	case b == nil:
		return stop(unsteady, "HAProxy has not been read yet")
	case b.Error != "":
		return stop(stale, "HAProxy's socket cannot be read: "+b.Error)
	}
	isBootstrap := func(s cluster.Server) bool { return slices.Contains(named, s.ID()) }
	todo := cluster.Where(b.Servers, func(s cluster.Server) bool { return isBootstrap(s) && !s.Maintenance })
	if len(todo) == 0 {
		return stop(Idle, "")
	}
	plan.Action = "take " + serverIDs(todo) + " out of HAProxy"
	switch {
	case in.Ledger.Paused:
		return stop(paused, ledger.PausedNotice)
	// With the API away, this may be the next install's bootstrap node.
	case in.Snapshot.Blind() || in.Snapshot.States[cluster.KindLedger] != cluster.Fresh:
		return stop(stale, notCurrent)
	case !b.Admin:
		return stop(precondition, "HAProxy's socket does not have level admin")
	}
	for _, s := range todo {
		if !slices.ContainsFunc(b.Servers, func(other cluster.Server) bool {
			return other.Backend == s.Backend && other.Checked && !isBootstrap(other)
		}) {
			return stop(precondition, "no other server in backend "+s.Backend+" has passed a health check")
		}
		// One HAProxy may serve several clusters, and another's bootstrap is not over because ours is.
		if !slices.ContainsFunc(b.Servers, func(other cluster.Server) bool {
			return other.Backend == s.Backend && in.Snapshot.NodeAt(other.Host) != nil
		}) {
			return stop(precondition, "backend "+s.Backend+" has no address of this cluster's nodes, so it may be another cluster's")
		}
	}
	if in.Config.DryRun {
		return stop(DryRun, "would "+plan.Action)
	}
	return plan, todo
}

func serverIDs(servers []cluster.Server) string {
	ids := make([]string, len(servers))
	for i, s := range servers {
		ids[i] = s.ID()
	}
	return text.Join(ids)
}

// applyBootstrap decides again on a fresh reading of HAProxy, and acts.
func applyBootstrap(ctx context.Context, in *Situation) []event.Event {
	socket := haproxy.Socket(in.Config.HAProxy.Socket)
	_, todo := planBootstrap(in, socket.Read(ctx))
	if len(todo) == 0 {
		return nil
	}
	e := event.Event{Type: event.Remediation, Remedy: string(RemoveBootstrap), Outcome: event.Acted, Object: serverIDs(todo)}
	e.Message = fmt.Sprintf("%s: put %s into maintenance", RemoveBootstrap, e.Object)
	for _, s := range todo {
		if err := socket.Maintain(ctx, s.ID()); err != nil {
			e.Outcome, e.Level, e.Message = event.Failed, event.Error, fmt.Sprintf("%s: %s: %v", RemoveBootstrap, s.ID(), err)
			break
		}
		e.ForGood = append(e.ForGood, fmt.Sprintf("delete the line `server %s %s:%d ...` from backend %s in haproxy.cfg", s.Name, s.Host, s.Port, s.Backend))
	}
	return []event.Event{e}
}
