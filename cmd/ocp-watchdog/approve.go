package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/config"
	"github.com/ocp-watchdog/ocp-watchdog/internal/csr"
	"github.com/ocp-watchdog/ocp-watchdog/internal/ledger"
	"github.com/ocp-watchdog/ocp-watchdog/internal/live"
	"github.com/ocp-watchdog/ocp-watchdog/internal/look"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
)

const grantFor = time.Hour

func approveCommand() *cobra.Command {
	var existing bool
	cmd := &cobra.Command{
		Use:   "approve NODE... | --existing",
		Short: "Admit these nodes for an hour, whatever the window or the cap",
		Long: `Admits the nodes for an hour, and approves their requests that are waiting now. Every other
rule of the policy still applies. Later requests need a running watchdog, or this command again.`,
		Example: `  ocp-watchdog approve worker7 --dir ~/lab
  ocp-watchdog approve --existing --dir ~/lab    # after the whole lab was switched off`,
		Args: func(_ *cobra.Command, names []string) error {
			if existing == (len(names) > 0) {
				return errors.New("name the nodes, or give --existing for every Node that the cluster has")
			}
			for i, name := range names {
				names[i] = cluster.Canonical(name)
				if len(validation.IsDNS1123Subdomain(names[i])) > 0 || strings.HasPrefix(names[i], "localhost") {
					return fmt.Errorf("%q cannot be a node's name; give exact names, without globs", name)
				}
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, names []string) error {
			return control(cmd, func(ctx context.Context, session *live.Session, c *config.Config) error {
				return approve(ctx, session, c, names)
			})
		},
	}
	cmd.Flags().BoolVar(&existing, "existing", false, "admit every Node that the cluster has")
	return cmd
}

func approve(ctx context.Context, session *live.Session, c *config.Config, names []string) error {
	s := session.Reread(ctx, &cluster.Snapshot{Settings: c.Settings(), API: cluster.API{URL: session.URL}}, "", csr.Kinds...)
	s.Install, _ = look.InstallDir(c).Read() // it only adds the cluster's domain
	if !s.Current(cluster.KindNode, cluster.KindCSR, cluster.KindLedger) {
		return failure(errors.New("cannot read the cluster's nodes, CSRs and ledger"))
	}
	if len(names) == 0 {
		names = cluster.Names(s.Nodes)
		if len(names) == 0 {
			return failure(errors.New("the cluster has no Node yet"))
		}
	}
	for _, name := range names {
		if request := cluster.Find(s.CSRs, "", name); request != nil && s.Node(name) == nil {
			return fmt.Errorf("%s is a CSR; name the node that it is for", name)
		}
	}
	if err := amendLedger(ctx, session, c, "admitted "+text.List(names)+" for an hour", func(l *ledger.Ledger) error {
		l.Grant(names, s.Now, s.Now.Add(grantFor))
		if errors.Is(l.Err, ledger.ErrNewer) {
			return l.Err
		}
		return nil
	}); err != nil {
		return err
	}
	facts := csr.Facts{Grants: names}
	s.Leases = session.Leases(ctx, csr.NeedLeases(s, csr.Decide(s, facts)))
	paused := ledger.Parse(s.Ledger).Paused
	var errs []error
	for _, v := range csr.Decide(s, facts) {
		if v.Action != csr.Ignore && slices.ContainsFunc(names, func(name string) bool { return cluster.MatchNode(name, v.Node, s.Domain()) }) {
			errs = append(errs, approveOne(ctx, session, v, c.DryRun, paused))
		}
	}
	return failure(errors.Join(errs...))
}

func approveOne(ctx context.Context, session *live.Session, v csr.Verdict, dryRun, paused bool) error {
	what := text.Line(fmt.Sprintf("%s CSR %s for %s", v.Signer(), v.CSR.Name, v.Node))
	switch {
	case v.Action != csr.Approve:
		fmt.Printf("still held: %s: %s\n", what, text.Line(v.Detail))
	case paused:
		fmt.Printf("still held: %s: the watchdog is paused\n", what)
	case dryRun:
		fmt.Println("would approve", what)
	default:
		// On a conflict, a running watchdog saw the grant first.
		switch err := session.Approve(ctx, v.CSR.Original, v.Detail); {
		case apierrors.IsConflict(err):
			fmt.Println("already decided:", what)
		case err != nil:
			return fmt.Errorf("%s: %w", what, err)
		default:
			session.AnnounceApproval(ctx, v.CSR, "approved "+what+": "+v.Detail)
			fmt.Println("approved", what)
		}
	}
	return nil
}
