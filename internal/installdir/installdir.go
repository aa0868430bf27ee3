// Package installdir reads what the watchdog needs from openshift-install's directory. The files
// there are full of secrets: they are decoded into types that have no place for one.
package installdir

import (
	"bufio"
	"cmp"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
)

const (
	stateFile  = ".openshift_install_state.json"
	configFile = "install-config.yaml"
	agentFile  = "agent-config.yaml"
	logFile    = ".openshift_install.log"
)

// Present reports whether openshift-install has left its files in dir.
func Present(dir string) bool {
	return slices.ContainsFunc([]string{stateFile, configFile, "auth/kubeconfig", "bootstrap.ign", logFile}, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// Reader rereads the directory when its files change. It is not safe for concurrent use.
type Reader struct {
	Dir   string
	stamp string
	last  cluster.Install
	err   error

	logStamp     string
	bootstrapped bool
}

// Read returns the install's facts. The installer does not write atomically, so on an error the
// facts from before come with it, and the file is read again when it changes.
func (r *Reader) Read() (cluster.Install, error) {
	if stamp := Stamp(filepath.Join(r.Dir, stateFile), filepath.Join(r.Dir, configFile), filepath.Join(r.Dir, agentFile)); stamp != r.stamp {
		r.stamp = stamp
		var st state
		if st, r.err = load[installConfig](r.Dir); r.err == nil {
			r.last = facts(&st)
		}
	}
	r.last.Dir = r.Dir
	// The log is long and only matters once the certificates are old.
	if log := filepath.Join(r.Dir, logFile); !r.last.Expires.IsZero() && time.Now().After(r.last.Expires) && Stamp(log) != r.logStamp {
		r.logStamp, r.bootstrapped = Stamp(log), mentionsBootstrapEnd(log)
	}
	r.last.Bootstrapped = r.bootstrapped
	return r.last, r.err
}

func mentionsBootstrapEnd(log string) bool {
	f, err := os.Open(log)
	if err != nil {
		return false
	}
	defer f.Close()
	lines := bufio.NewScanner(f)
	lines.Buffer(nil, 4<<20)
	for lines.Scan() {
		if text.ContainsAny(lines.Text(), "safe to remove the bootstrap resources", "bootstrap is complete", "install complete!") {
			return true
		}
	}
	return false
}

// Stamp changes when one of the files does.
func Stamp(paths ...string) string {
	var stamp string
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			stamp += fmt.Sprint(info.Size(), info.Mode(), info.ModTime().UnixNano())
		}
		stamp += ";"
	}
	return stamp
}

type state = stateOf[installConfig]

// stateOf is the state file, with as much of the install config as the caller may see.
type stateOf[C any] struct {
	Install struct{ Config *C }           `json:"*installconfig.InstallConfig"`
	ByAgent struct{ Config *C }           `json:"*agent.OptionalInstallConfig"`
	Agent   struct{ Config *agentConfig } `json:"*agentconfig.AgentConfig"`
	Hosts   agentConfig                   `json:"*agentconfig.AgentHosts"`
	Signer  certificate                   `json:"*tls.KubeletCSRSignerCertKey"`
	Admin   certificate                   `json:"*tls.AdminKubeConfigClientCertKey"`
}

type installConfig struct {
	Metadata              struct{ Name string }
	BaseDomain            string
	ControlPlane, Arbiter struct{ Replicas int }
	Platform              map[string]struct {
		APIVIP  string
		APIVIPs []string
	}
}

type agentConfig struct {
	RendezvousIP string
	Hosts        []struct{ Hostname string }
}

type certificate struct{ CertRaw []byte }

func (s *stateOf[C]) config() *C { return cmp.Or(s.Install.Config, s.ByAgent.Config) }

// load reads the state file, or before there is one, the configs that it will be made from.
func load[C any](dir string) (stateOf[C], error) {
	var st stateOf[C]
	err := decodeFile(dir, stateFile, func(data []byte) error { return json.Unmarshal(data, &st) })
	if err == nil && st.config() == nil {
		err = decodeFile(dir, configFile, func(data []byte) error { return yaml.Unmarshal(data, &st.Install.Config) })
	}
	if err == nil && st.Agent.Config == nil {
		err = decodeFile(dir, agentFile, func(data []byte) error { return yaml.Unmarshal(data, &st.Agent.Config) })
	}
	return st, err
}

func decodeFile(dir, name string, decode func([]byte) error) error {
	f, err := os.Open(filepath.Join(dir, name))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	data, err := io.ReadAll(text.UTF8(f))
	if err != nil {
		return err
	}
	if decode(data) != nil {
		// A parser's error may quote the file, so it is not passed on.
		return fmt.Errorf("%s is half-written or damaged", f.Name())
	}
	return nil
}

func (s *stateOf[C]) expires() time.Time {
	if c := s.Signer.parse(); c != nil {
		return c.NotAfter
	}
	if c := s.Admin.parse(); c != nil {
		return c.NotBefore.Add(24 * time.Hour)
	}
	return time.Time{}
}

func (c certificate) parse() *x509.Certificate {
	block, _ := pem.Decode(c.CertRaw)
	if block == nil {
		return nil
	}
	cert, _ := x509.ParseCertificate(block.Bytes)
	return cert
}

func facts(s *state) cluster.Install {
	out := cluster.Install{Expires: s.expires(), Agent: s.ByAgent.Config != nil || s.Agent.Config != nil}
	if c := s.config(); c != nil {
		out.Name, out.BaseDomain = text.Line(c.Metadata.Name), text.Line(c.BaseDomain)
		out.ControlPlane = c.ControlPlane.Replicas + c.Arbiter.Replicas
		for name, p := range c.Platform {
			out.Platform, out.VIPs = name, p.APIVIPs
			if len(p.APIVIPs) == 0 && p.APIVIP != "" {
				out.VIPs = []string{p.APIVIP}
			}
		}
	}
	hosts := s.Hosts.Hosts
	if a := s.Agent.Config; a != nil {
		out.Rendezvous = a.RendezvousIP
		if len(hosts) == 0 {
			hosts = a.Hosts
		}
	}
	out.AgentHosts = len(hosts)
	for _, h := range hosts {
		if h.Hostname != "" {
			out.Hostnames = append(out.Hostnames, text.Line(h.Hostname))
		}
	}
	return out
}
