// Package hooks runs the user's commands and webhooks. Facts reach them as data: in variables, on
// stdin or in a JSON body, never through a shell.
package hooks

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/ocp-watchdog/ocp-watchdog/internal/child"
	"github.com/ocp-watchdog/ocp-watchdog/internal/config"
	"github.com/ocp-watchdog/ocp-watchdog/internal/event"
	"github.com/ocp-watchdog/ocp-watchdog/internal/neterr"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
)

// Run calls a hook once, within its time limit, about an event.
func Run(ctx context.Context, h config.Hook, c *config.Config, about event.Event) error {
	ctx, cancel := context.WithTimeout(ctx, h.Timeout)
	defer cancel()
	about = about.Cleaned()
	var err error
	if h.Webhook != "" {
		err = post(ctx, h.Webhook, about)
	} else {
		err = command(ctx, h, c, about)
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("it ran out of its %s", text.Duration(h.Timeout))
	}
	return err
}

func command(ctx context.Context, h config.Hook, c *config.Config, about event.Event) error {
	body, err := json.Marshal(about)
	if err != nil {
		return err
	}
	var output tail
	cmd := exec.CommandContext(ctx, h.Command[0], h.Command[1:]...)
	child.Isolate(cmd)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(append(body, '\n')), &output, &output
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	// A hook may leave a daemon behind, such as a VM, that keeps its output open.
	cmd.WaitDelay = time.Second
	for name, value := range map[string]string{
		"HOOK": h.Name, "CLUSTER": about.Cluster, "STAGE": string(about.Stage), "MILESTONE": string(about.Milestone),
		"FINDING": about.Finding, "SEVERITY": about.Severity, "MESSAGE": about.Message, "EVIDENCE": strings.Join(about.Evidence, "; "),
		"DIR": c.Dir, "CONTEXT": c.Context, "IN_CLUSTER": strconv.FormatBool(c.InCluster),
	} {
		cmd.Env = append(cmd.Env, "OCP_WATCHDOG_"+name+"="+value)
	}
	// An oc or an ocp-watchdog in the hook must mean this cluster, whatever the user's shell had.
	if !c.InCluster {
		cmd.Env = append(cmd.Env, "KUBECONFIG="+c.KubeconfigPath(), "OCP_WATCHDOG_KUBECONFIG="+c.KubeconfigPath())
	}
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("%w: %s", err, cmp.Or(text.Line(string(output.last)), "no output"))
	}
	return nil
}

// tail keeps the end of a hook's output, which is where the error is.
type tail struct{ last []byte }

func (t *tail) Write(p []byte) (int, error) {
	const keep = 600
	t.last = append(t.last, p...)
	if excess := len(t.last) - keep; excess > 0 {
		// From a line's start, so that a secret is not cut loose from the word that marks it.
		_, rest, _ := bytes.Cut(t.last[excess:], []byte("\n"))
		t.last = bytes.Clone(rest)
	}
	return len(p), nil
}

// Slack takes these three as markup; escaped, cluster text cannot ping a channel or forge a link.
var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func post(ctx context.Context, address string, about event.Event) error {
	lines := append([]string{about.Cluster + ": " + about.Message}, about.Evidence...)
	body, err := json.Marshal(struct {
		Text   string `json:"text"`
		Markup bool   `json:"mrkdwn"`
		event.Event
	}{Text: slackEscaper.Replace(strings.Join(append(lines, about.Advice...), "\n")), Event: about})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return errors.New("the webhook's URL is not valid")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "ocp-watchdog")
	request.Close = true
	// The transport follows no redirect, and its errors leave out the URL, which is often the secret.
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return errors.New(neterr.Describe(err))
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the webhook answers %d", response.StatusCode)
	}
	return nil
}
