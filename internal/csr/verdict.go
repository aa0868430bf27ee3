// Package csr is the policy for kubelet certificate requests. It is pure: it reads a snapshot and
// says, for each pending request, whether it deserves approval and why.
package csr

import (
	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
)

// Action is what should happen to a pending request.
type Action string

// The actions. A request is never denied or deleted.
const (
	Approve Action = "approve"
	Hold    Action = "hold"   // a person should hear of it
	Wait    Action = "wait"   // too early to say; it is looked at again
	Ignore  Action = "ignore" // a newer request has replaced it
)

// Reason names the rule that decided.
type Reason string

// Reasons for approval.
const (
	Granted     Reason = "granted"
	Named       Reason = "named"
	InWindow    Reason = "in-window"
	OwnAddress  Reason = "own-addresses"
	SilentNodes Reason = "silent-node"
)

// Reasons for not approving.
const (
	WrongRequester    Reason = "wrong-requester"
	Malformed         Reason = "malformed"
	WrongOrganization Reason = "wrong-organization"
	BadName           Reason = "bad-name"
	DefaultHostname   Reason = "default-hostname"
	WrongUsages       Reason = "wrong-usages"
	UnexpectedSANs    Reason = "unexpected-sans"
	Superseded        Reason = "superseded"
	NotListed         Reason = "not-listed"
	WindowClosed      Reason = "window-closed"
	CapReached        Reason = "cap-reached"
	NoNode            Reason = "no-such-node"
	ForeignAddress    Reason = "not-its-address"
	ReservedAddress   Reason = "reserved-address"
	NodeAlive         Reason = "node-alive"
	LeaseUnknown      Reason = "lease-unknown"
	BeforeSilence     Reason = "asked-before-silence"
	ControlPlane      Reason = "control-plane-rejoin"
	Renewal           Reason = "renewal-pending"
	CannotSee         Reason = "cannot-see"
	Paused            Reason = "paused"
	DryRun            Reason = "dry-run"
)

// Verdict is the decision on one pending request.
type Verdict struct {
	CSR *cluster.CSR
	// Node is the name that was asked for; it is empty unless that is a valid node name.
	Node   string
	Action Action
	Reason Reason
	Detail string
}

// Override is the command by which a person can overrule a hold.
func (v Verdict) Override() string {
	switch v.Reason {
	case NotListed, WindowClosed, CapReached, ControlPlane:
		return "ocp-watchdog approve " + text.Shell(v.Node)
	case Paused:
		return "ocp-watchdog resume"
	default:
		return "oc adm certificate approve " + text.Shell(v.CSR.Name)
	}
}

// Signer says which of a kubelet's two certificates is asked for.
type Signer string

// The signers.
const (
	Client  Signer = "client"
	Serving Signer = "serving"
)

// Signer is the request's signer.
func (v Verdict) Signer() Signer {
	if v.CSR.Serving {
		return Serving
	}
	return Client
}

// Facts are what the policy needs beside the snapshot.
type Facts struct {
	// Grants are the names that `approve` has admitted and that have not expired.
	Grants []string
	// InFlight holds the UIDs of requests whose approval was sent but is not yet in the snapshot.
	InFlight map[string]bool
}
