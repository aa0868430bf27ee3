package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/diagnosis"
	"github.com/ocp-watchdog/ocp-watchdog/internal/event"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
	"github.com/ocp-watchdog/ocp-watchdog/stages"
)

var verdictStyles = map[diagnosis.Verdict]style{diagnosis.Healthy: green, diagnosis.Progressing: cyan, diagnosis.Stalled: red, diagnosis.Unknown: yellow}

func verdictLine(v diagnosis.Verdict, summary string) line {
	return say(verdictStyles[v], strings.ToUpper(string(v))).add(plain, "  "+summary)
}

func severityStyle(s diagnosis.Severity) style {
	return map[diagnosis.Severity]style{diagnosis.Blocker: red, diagnosis.Warning: yellow}[s]
}

// Diagnosis is the text of `diagnose` and `preflight`: the verdict, then each cause with its
// symptoms folded under it.
func Diagnosis(r *diagnosis.Report, f Frame) string {
	summary := r.Summary
	if r.Cluster != "" {
		summary = r.Cluster + ": " + summary
	}
	lines := append([]line{verdictLine(r.Verdict, summary)}, causes(r.Findings, f.Width)...)
	if len(r.Collect) > 0 {
		lines = append(append(lines, nil, say(bold, "To see further")), labelled("Collect", r.Collect...)...)
	}
	return renderAll(lines, f.Colour)
}

func causes(findings []diagnosis.Finding, width int) []line {
	var lines []line
	for _, f := range findings {
		if f.CausedBy != "" {
			continue
		}
		var symptoms []string
		for _, s := range findings {
			if s.CausedBy == f.ID {
				symptoms = append(symptoms, fmt.Sprintf("%s [%s]", s.Summary, s.ID))
			}
		}
		lines = slices.Concat(lines, []line{nil, say(severityStyle(f.Severity), f.Headline()).add(dim, " ["+string(f.ID)+"]")},
			prose(width, "Evidence", f.Evidence...), prose(width, "Symptoms", symptoms...), prose(width, "Blocks", joined(f.Blocks)...),
			labelled("Now", f.Now()...), prose(width, "For good", f.ForGood...), labelled("More", "ocp-watchdog explain "+string(f.ID)))
	}
	return lines
}

func joined(names []string) []string {
	if len(names) == 0 {
		return nil
	}
	return []string{text.Join(names)}
}

// Event is one change as one line, without its time.
func Event(e event.Event) string {
	words := e.Message
	if e.Type == event.Finding && len(e.Evidence) > 0 {
		words += "; evidence: " + strings.Join(e.Evidence[:min(len(e.Evidence), 3)], "; ")
	}
	if e.Type == event.Finding && len(e.Advice) > 0 {
		words += "; advice: " + e.Advice[0]
	}
	return text.Line(words)
}

// Summary is the last word of a run. findings are shown if it failed.
func Summary(result event.Event, findings []diagnosis.Finding, f Frame) string {
	head, ok := say(green, "DONE"), result.ExitCode == nil || *result.ExitCode == 0
	if !ok {
		head = say(red, fmt.Sprintf("NOT DONE (exit %d)", *result.ExitCode))
	}
	reason, _, _ := strings.Cut(result.Message, "; ")
	if ok {
		reason = result.Message
	}
	lines := []line{nil, head.add(plain, "  "+strings.TrimPrefix(result.Cluster+": ", ": ")+reason)}
	var times []string
	for _, stage := range stages.All() {
		if seconds, entered := result.StageDurations[stage]; entered {
			times = append(times, fmt.Sprintf("%s %s", stage, text.Duration(time.Duration(seconds*float64(time.Second)))))
		}
	}
	optional := func(s string) []string { return slices.DeleteFunc([]string{s}, func(s string) bool { return s == "" }) }
	lines = slices.Concat(lines, prose(f.Width, "Stages", joined(times)...), labelled("Approved", text.Count(result.Approved, "CSR")),
		prose(f.Width, "Done", result.Done...), prose(f.Width, "For good", result.ForGood...), labelled("Console", optional(result.Console)...),
		labelled("Journal", optional(result.Journal)...), labelled("Dump", optional(result.Dump)...))
	if !ok {
		lines = append(lines, causes(findings, f.Width)...)
	}
	return renderAll(lines, f.Colour)
}

// Checks lists what preflight tried, so that a clean result can be told from an empty one.
func Checks(s *cluster.Snapshot) string {
	lines := []line{nil, say(bold, "Checked")}
	add := func(what string, p cluster.Probe) {
		result := "ok"
		if p.Failed() {
			result = "FAILED"
		}
		lines = append(lines, say(plain, fmt.Sprintf("  %-7s %-22s", result, what)).add(plain, strings.Join(strings.Fields(p.Target+" "+p.Address+" "+p.Detail), " ")))
	}
	for _, c := range s.Probes.Records {
		add("DNS, "+string(c.Role), c.Probe)
	}
	for _, c := range s.Probes.Ports {
		add("port, "+string(c.Role), c.Probe)
	}
	for _, m := range s.Probes.Mirrors {
		add("mirror", m)
	}
	if b := s.Probes.Balancer; b != nil {
		add("HAProxy", cluster.Probe{Target: b.Socket, Detail: b.Error, Outcome: map[bool]cluster.Outcome{true: cluster.Wrong}[b.Error != ""]})
	}
	if end := s.Install.Expires; !end.IsZero() {
		add("Ignition certificates", cluster.Probe{Detail: "until " + end.UTC().Format(time.RFC3339), Outcome: map[bool]cluster.Outcome{true: cluster.Expired}[end.Before(s.Now)]})
	}
	if len(s.Probes.Ports) == 0 {
		lines = append(lines, say(plain, "  No port was tried: the install config is unread, or the install brings its own listeners."))
	}
	return renderAll(lines, false)
}
