package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"
	"k8s.io/klog/v2"

	"github.com/ocp-watchdog/ocp-watchdog/internal/config"
	"github.com/ocp-watchdog/ocp-watchdog/internal/diagnosis"
	"github.com/ocp-watchdog/ocp-watchdog/internal/installdir"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
	"github.com/ocp-watchdog/ocp-watchdog/internal/view"
	"github.com/ocp-watchdog/ocp-watchdog/stages"
)

// rawFlag keeps a flag's text for package config, which parses flags, variables and keys alike.
type rawFlag struct {
	config.Flag
	values []string
}

func (f *rawFlag) Set(value string) error {
	if f.Name != "node" {
		f.values = nil
	}
	f.values = append(f.values, value)
	return nil
}

func (f *rawFlag) String() string { return strings.Join(f.values, ",") }
func (f *rawFlag) Type() string   { return cmp.Or(f.Value, "bool") }

func addFlags(root *cobra.Command) {
	choices := map[string][]string{"output": {"text", "json", "markdown", "html"}, "log-level": {"debug", "info", "warn", "error"}}
	for _, m := range stages.Milestones() {
		choices["until"] = append(choices["until"], string(m))
	}
	for _, f := range config.Flags {
		flag := root.PersistentFlags().VarPF(&rawFlag{Flag: f}, f.Name, f.Short, f.Help)
		switch {
		case f.Value == "":
			flag.NoOptDefVal = "true"
		case f.Value == "DIR":
			_ = root.MarkPersistentFlagDirname(f.Name) // the flag exists
		case f.Value != "FILE":
			_ = root.RegisterFlagCompletionFunc(f.Name, cobra.FixedCompletions(choices[f.Name], cobra.ShellCompDirectiveNoFileComp))
		}
	}
}

// access says what a command may do to the cluster.
type access int

const (
	reads access = iota
	writes
)

// settings merges and checks the settings of a command that prints one of the outputs.
func settings(cmd *cobra.Command, may access, outputs ...config.Output) (config.Config, error) {
	given := map[string]string{}
	cmd.Flags().Visit(func(f *pflag.Flag) { given[f.Name] = f.Value.String() })
	c, err := config.Load(given, os.Getenv)
	if err != nil {
		return c, err
	}
	// Acting on the wrong cluster is the worst mistake, so only a look may go by the usual kubeconfig.
	if may == reads && c.Kubeconfig == "" && !c.InCluster && c.Dir == "" && !installdir.Present(".") {
		home, _ := os.UserHomeDir()
		c.Kubeconfig = cmp.Or(os.Getenv("KUBECONFIG"), filepath.Join(home, ".kube", "config"))
	}
	if c.Output == "md" {
		c.Output = config.Markdown
	}
	// A config file or variable is shared by all commands; one that lacks its format prints text.
	if _, asked := given["output"]; !asked && c.Output == config.JSON && !slices.Contains(outputs, config.JSON) {
		c.Output = config.Text
	}
	if err := errors.Join(c.Validate(diagnosis.IDs()), config.OneOf("output", c.Output, append([]config.Output{config.Text}, outputs...)...)); err != nil {
		return c, err
	}
	loggingOnce.Do(func() { setUpLogging(c.LogLevel) })
	return c, nil
}

// klog's logger must not change under running informers, as it would on a reload.
var loggingOnce sync.Once

// setUpLogging sends client-go's own logging to slog, and shows it only at debug level.
func setUpLogging(level string) {
	handler := slog.DiscardHandler
	if level == "debug" {
		handler = slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelDebug, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			if a.Key == slog.TimeKey {
				return a
			}
			return slog.String(a.Key, text.Line(a.Value.String()))
		}})
	}
	slog.SetDefault(slog.New(handler))
	klog.SetSlogLogger(slog.Default())
}

func onTerminal() bool { return term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("TERM") != "dumb" }

// stdoutFrame has no width for a pipe.
func stdoutFrame() view.Frame {
	width, _, _ := term.GetSize(int(os.Stdout.Fd()))
	return view.Frame{Width: max(width, 0), Colour: onTerminal() && os.Getenv("NO_COLOR") == ""}
}

func printJSON[T any](value T) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return failure(encoder.Encode(value))
}

func printText(s string) error {
	_, err := os.Stdout.WriteString(s)
	return failure(err)
}

func warn(message string) { fmt.Fprintln(os.Stderr, "ocp-watchdog:", text.Line(message)) }
