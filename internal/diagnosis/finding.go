// Package diagnosis turns a snapshot into ranked findings and a verdict. It is pure.
package diagnosis

import (
	"fmt"
	"slices"
	"time"

	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
	"github.com/ocp-watchdog/ocp-watchdog/stages"
)

// ID names a kind of finding; docs/findings.md has a page for each.
type ID string

// Severity says whether a finding stands in the way.
type Severity string

// The severities.
const (
	Blocker Severity = "blocker"
	Warning Severity = "warning"
	Info    Severity = "info"
)

// Verdict is the state of the whole in one word.
type Verdict string

// The verdicts.
const (
	Healthy     Verdict = "healthy"
	Progressing Verdict = "progressing"
	Stalled     Verdict = "stalled"
	Unknown     Verdict = "unknown"
)

// Finding is one cause, or one symptom of another.
type Finding struct {
	ID       ID       `json:"id"`
	Severity Severity `json:"severity"`
	Summary  string   `json:"summary"`
	// Proven is set when the evidence leaves no other explanation.
	Proven   bool     `json:"proven"`
	Objects  []string `json:"objects"`
	Evidence []string `json:"evidence"`
	// Blocks lists the operators that wait on it, deepest first.
	Blocks []string `json:"blocks"`
	// Advice is all that a person should do; ForGood repeats the part that keeps it from coming back.
	Advice  []string `json:"advice"`
	ForGood []string `json:"forGood,omitempty"`
	// CausedBy is set on a symptom.
	CausedBy ID `json:"causedBy,omitempty"`

	// harms names the operators that it touches directly; those behind them follow from the graph.
	harms []string
	// explains names the findings that are its symptoms.
	explains []ID
	// weak ranks it below the causes that it does not explain.
	weak bool
	// passing marks trouble that is on its way out, which accounts for its operators though it blocks nothing.
	passing bool
}

// Report is a diagnosis.
type Report struct {
	Schema  int          `json:"schema"`
	Stage   stages.Stage `json:"stage"`
	Verdict Verdict      `json:"verdict"`
	Summary string       `json:"summary"`
	Cluster string       `json:"cluster,omitempty"`
	// Findings has the root cause first, and each symptom after its cause.
	Findings []Finding `json:"findings"`
	// Collect says what else would sharpen the diagnosis.
	Collect []string `json:"collect,omitempty"`
	// Advanced is when something real last moved forward.
	Advanced time.Time `json:"lastProgress,omitzero"`

	// Suspected are the router vetoes whose signs are there, even if they have not lasted yet.
	Suspected []ID `json:"-"`
}

// Find returns the first of the findings that stands, or nil.
func (r *Report) Find(ids ...ID) *Finding {
	if i := slices.IndexFunc(r.Findings, func(f Finding) bool { return slices.Contains(ids, f.ID) }); i >= 0 {
		return &r.Findings[i]
	}
	return nil
}

// Blocker returns the root cause if it is a blocker, else nil.
func (r *Report) Blocker() *Finding {
	if len(r.Findings) == 0 || r.Findings[0].Severity != Blocker {
		return nil
	}
	return &r.Findings[0]
}

// Now is the advice for the moment.
func (f *Finding) Now() []string { return f.Advice[:max(len(f.Advice)-len(f.ForGood), 0)] }

// Headline is the summary with its certainty.
func (f *Finding) Headline() string {
	switch {
	case f.Severity == Info:
		return "Note: " + f.Summary
	case f.Severity == Warning:
		return "Warning: " + f.Summary
	case f.Proven:
		return "Cause: " + f.Summary
	}
	return "Probable cause: " + f.Summary
}

func blocker(format string, args ...any) *Finding {
	return &Finding{Severity: Blocker, Summary: fmt.Sprintf(format, args...)}
}

// see adds a line of evidence, unless it is already there.
func (f *Finding) see(format string, args ...any) {
	const most = 8
	if line := text.Clip(text.Line(fmt.Sprintf(format, args...)), 420); len(f.Evidence) < most && !slices.Contains(f.Evidence, line) {
		f.Evidence = append(f.Evidence, line)
	}
}

// do adds advice. Its arguments come from the cluster and may be pasted, so they are quoted.
func (f *Finding) do(format string, words ...string) {
	args := make([]any, len(words))
	for i, w := range words {
		args[i] = text.Shell(w)
	}
	f.Advice = append(f.Advice, fmt.Sprintf(format, args...))
}

func (f *Finding) about(kind string, names ...string) {
	const most = 50
	for _, name := range names {
		if object := kind + "/" + name; len(f.Objects) < most && !slices.Contains(f.Objects, object) {
			f.Objects = append(f.Objects, object)
		}
	}
}

// warnUnless lowers the finding to a warning when it does not stand in the way.
func (f *Finding) warnUnless(blocks bool) *Finding {
	if !blocks {
		f.Severity = Warning
	}
	return f
}
