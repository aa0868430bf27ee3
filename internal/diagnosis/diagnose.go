package diagnosis

import (
	"cmp"
	"slices"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/csr"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
	"github.com/ocp-watchdog/ocp-watchdog/stages"
)

// Diagnose names what is wrong as of s.Now.
func Diagnose(s *cluster.Snapshot, progress stages.Progress, verdicts []csr.Verdict) Report {
	e := newExam(s, progress, verdicts)
	var found []*Finding
	for _, r := range rules {
		if r.needs == api && s.Blind() {
			continue
		}
		if f := r.check(e); f != nil {
			f.ID, f.Blocks = r.id, e.behind(f.harms)
			found = append(found, f)
		}
	}
	if f := operatorUnhealthy(e, found); f != nil {
		f.ID = OperatorUnhealthy
		found = append(found, f)
	}
	report := Report{Schema: 1, Stage: progress.Stage(), Cluster: text.Line(s.Title()), Findings: []Finding{}, Advanced: e.advanced}
	for _, f := range e.rank(found) {
		f.Summary, f.Objects, f.Evidence, f.Blocks = text.Line(f.Summary), text.Lines(f.Objects), text.Lines(f.Evidence), text.Lines(f.Blocks)
		f.Advice, f.ForGood = text.Lines(append(f.Advice, f.ForGood...)), text.Lines(f.ForGood)
		report.Findings = append(report.Findings, *f)
	}
	report.Verdict, report.Summary = e.verdict(&report)
	report.Summary, report.Collect = text.Line(report.Summary), e.collect(&report)
	if report.Find(RouterLBMismatch, RoutesUnreachable) != nil {
		// A finding must last before a person is told; a doubt is enough to hold back a write.
		e.impatient = true
		for _, r := range rules {
			if slices.Contains(RouterVetoes, r.id) && r.check(e) != nil {
				report.Suspected = append(report.Suspected, r.id)
			}
		}
	}
	return report
}

// rank orders the findings: causes by severity and layer, each followed by its symptoms.
func (e *exam) rank(found []*Finding) []*Finding {
	order := func(f *Finding) int {
		n := 3 * slices.Index([]Severity{Blocker, Warning, Info}, f.Severity)
		switch {
		case f.ID == OperatorUnhealthy:
			return n + 2
		case f.weak:
			return n + 1
		}
		return n
	}
	slices.SortStableFunc(found, func(a, b *Finding) int { return cmp.Compare(order(a), order(b)) })

	parent := map[*Finding]*Finding{}
	root := func(f *Finding) *Finding {
		for parent[f] != nil {
			f = parent[f]
		}
		return f
	}
	// What a rule says outright is settled before what only follows from the graph.
	for _, explains := range []func(cause, f *Finding) bool{namesAsSymptom, e.upstreamOf} {
		for _, f := range found {
			for _, cause := range found {
				if parent[f] == nil && cause.Severity == Blocker && root(cause) != f && explains(cause, f) {
					parent[f] = cause
				}
			}
		}
	}
	// A cause takes the rank of its highest symptom.
	var ranked []*Finding
	for _, f := range found {
		top := root(f)
		if slices.Contains(ranked, top) {
			continue
		}
		ranked = append(ranked, top)
		for _, symptom := range found {
			if symptom != top && root(symptom) == top {
				symptom.CausedBy, top.Blocks = top.ID, e.behind(slices.Concat(top.Blocks, symptom.Blocks))
				ranked = append(ranked, symptom)
			}
		}
	}
	return ranked
}

func namesAsSymptom(cause, f *Finding) bool { return slices.Contains(cause.explains, f.ID) }

// upstreamOf reports pods that fail only where the cause already blocks, such as a console that
// crashes because OAuth cannot be reached.
func (e *exam) upstreamOf(cause, f *Finding) bool {
	if f.ID != PodCrashLoop && f.ID != PodsStuckCreating || len(f.harms) == 0 {
		return false
	}
	return !slices.ContainsFunc(f.harms, func(operator string) bool { return !slices.Contains(cause.Blocks, operator) })
}
