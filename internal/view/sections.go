package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/diagnosis"
	"github.com/ocp-watchdog/ocp-watchdog/internal/status"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
	"github.com/ocp-watchdog/ocp-watchdog/remediations"
	"github.com/ocp-watchdog/ocp-watchdog/stages"
)

func seconds(s float64) string { return text.Duration(time.Duration(s * float64(time.Second))) }

func verdict(p *status.Picture, width int) []line {
	summary := p.Summary
	switch {
	case p.Verdict == diagnosis.Stalled && p.Stage != stages.Complete && p.Quiet > 0:
		summary += "; no progress for " + seconds(p.Quiet)
	case p.Verdict == diagnosis.Progressing && p.Stage != stages.OperatorConvergence && p.Waiting != "":
		summary = "waiting for " + p.Waiting
	}
	lines := wrap(verdictLine(p.Verdict, ""), plain, summary, width)
	return lines[:min(len(lines), 2)]
}

func count[T any](items []T, keep func(T) bool) int { return len(cluster.Where(items, keep)) }

func settled(o status.Operator) bool { return o.State == cluster.HealthAvailable }

func stageLines(p *status.Picture, width int) []line {
	current := slices.Index(stages.All(), p.Stage)
	cell := func(i int, title string) line {
		l := say(dim, "  next  ")
		switch {
		case i < current, p.Stage == stages.Complete:
			l = say(green, "  done  ")
		case i == current:
			l = say(cyan, "  NOW   ")
		}
		l = l.add(plain, title)
		if i < len(p.Spans) && i <= current && (p.Running || !p.Spans[i].End.IsZero()) {
			l = l.add(dim, " "+text.Duration(p.Spans[i].Length(p.Time)))
		}
		return l
	}
	nodes, operators := "Nodes", "Operators"
	if known := count(p.Nodes, func(n status.Node) bool { return n.State != status.NodeJoining }); len(p.Nodes) > 0 {
		nodes += fmt.Sprintf(" %d/%d", count(p.Nodes, func(n status.Node) bool { return n.State == status.NodeReady }), max(known, p.NodesExpected))
	}
	done := count(p.Operators, settled)
	if len(p.Operators) > 0 {
		operators += fmt.Sprintf(" %d/%d", done, len(p.Operators))
	}
	second := cell(3, operators)
	if len(p.Operators) > 0 {
		length := min(max(width-50, 5), 66)
		filled := length * done / len(p.Operators)
		second = second.pad(30).add(plain, " [").add(green, strings.Repeat("#", filled)).add(dim, strings.Repeat("-", length-filled)).add(plain, "]")
	}
	return []line{append(append(cell(0, "API up").pad(22), cell(1, "Bootstrap")...).pad(47), cell(2, nodes)...), append(second.pad(22), cell(4, "Complete")...)}
}

func operatorStyle(h cluster.Health) style {
	return map[cluster.Health]style{cluster.HealthUnavailable: red, cluster.HealthDegraded: red, cluster.HealthProgressing: yellow, cluster.HealthWaiting: dim, cluster.HealthAvailable: green}[h]
}

// tree draws operators, deepest first, each under the last one that it waits for.
func tree(p *status.Picture, names []string) []line {
	type branch struct {
		status.Operator
		depth int
	}
	var branches []branch
	for _, name := range names {
		i := slices.IndexFunc(p.Operators, func(o status.Operator) bool { return o.Name == name })
		if i < 0 {
			continue
		}
		b, at := branch{Operator: p.Operators[i]}, len(branches)
		for j, other := range branches {
			if diagnosis.Upstream(other.Name, name) && other.depth >= b.depth-1 {
				b.depth, at = other.depth+1, j+1
			}
		}
		for at < len(branches) && branches[at].depth >= b.depth {
			at++
		}
		branches = slices.Insert(branches, at, b)
	}
	labels, widest := make([]line, len(branches)), 0
	for i, b := range branches {
		labels[i] = say(dim, strings.Repeat("  ", max(b.depth, 1))+map[bool]string{true: "└ "}[b.depth > 0]).add(plain, b.Name).fit(42)
		widest = max(widest, labels[i].width())
	}
	for i, b := range branches {
		labels[i] = labels[i].pad(widest+2).add(operatorStyle(b.State), fmt.Sprintf("%-11s", b.State)).add(dim, fmt.Sprintf(" %5s  ", seconds(b.For))).add(plain, gist(b.Message))
	}
	return labels
}

// gist drops the controller's name and the boilerplate that operators put before the point.
func gist(message string) string {
	if _, rest, ok := strings.Cut(message, "ingress controller reports "); ok {
		_, message, _ = strings.Cut(rest, ": ")
		if _, inner, ok := strings.Cut(message, "=False ("); ok {
			message = strings.TrimRight(inner, ").")
		}
	}
	if prefix, rest, ok := strings.Cut(message, ": "); ok && !strings.Contains(prefix, " ") {
		message = rest
	}
	if _, rest, ok := strings.Cut(message, `": `); ok && strings.HasPrefix(message, `Get "`) {
		message = "its route: " + rest
	}
	return message
}

func clipped(lines []line, room int) []line {
	if len(lines) <= room {
		return lines
	}
	if room < 2 {
		return lines[:max(room, 0)]
	}
	return append(slices.Clone(lines[:room-1]), say(dim, fmt.Sprintf("  and %d more", len(lines)-room+1)))
}

// cause shows the root cause and what it blocks, or with none, the operators that are still at work.
func cause(p *status.Picture, width int) section {
	if len(p.Findings) == 0 {
		waiting := cluster.Where(p.Operators, func(o status.Operator) bool { return !settled(o) })
		names := make([]string, len(waiting))
		for i, o := range waiting {
			names[i] = o.Name
		}
		lines := tree(p, diagnosis.DeepestFirst(names))
		if len(lines) == 0 || !p.Connected {
			return section{}
		}
		return section{3, 3, len(lines) + 1, func(room int) []line { return append([]line{say(bold, "Waiting for")}, clipped(lines, room-1)...) }}
	}
	f := p.Findings[0]
	head, blocked := wrap(nil, severityStyle(f.Severity), f.Headline(), width), tree(p, f.Blocks)
	if last := head[len(head)-1].add(dim, " ["+string(f.ID)+"]"); last.width() <= width || !p.Running {
		head[len(head)-1] = last
	}
	var evidence, rest []line
	for _, e := range f.Evidence {
		evidence = append(evidence, say(plain, "  "+e))
	}
	// What the watchdog is about to do, a person should not do as well.
	if !slices.ContainsFunc(p.Remedies, func(r remediations.Plan) bool { return r.Finding == f.ID && r.Hopeful && p.Running }) {
		rest = labelled("Now", f.Now()...)
	}
	rest = append(rest, labelled("For good", f.ForGood...)...)
	for _, other := range p.Findings[1:] {
		if other.CausedBy == "" {
			rest = append(rest, say(dim, "  Also").pad(12).add(severityStyle(other.Severity), other.Summary).add(dim, " ["+string(other.ID)+"]"))
		}
	}
	least := len(head) + min(len(evidence), 2) + min(len(blocked), 3)
	return section{3, least, len(head) + len(evidence) + len(blocked) + len(rest), func(room int) []line {
		spare := max(room-least, 0)
		take := func(have, given int) int {
			more := min(have-min(have, given), spare)
			spare -= more
			return min(have, given) + more
		}
		advice := take(min(len(rest), 1), 0)
		shownBlocked, shownEvidence := take(len(blocked), 3), take(len(evidence), 2)
		lines := slices.Concat(head, evidence[:shownEvidence], clipped(blocked, shownBlocked), rest[:take(len(rest), advice)])
		return lines[:min(len(lines), room)]
	}}
}

// next shows what each remedy is about to do, or the guard that holds it back.
func next(p *status.Picture, width int) []line {
	var lines []line
	if p.LedgerError != "" {
		lines = wrap(say(red, "Stopped: "), plain, p.LedgerError, width)
	}
	for _, r := range p.Remedies {
		budget := fmt.Sprintf("%d of %d attempts used", r.Attempts, r.MaxAttempts)
		switch attempt := fmt.Sprintf(" (attempt %d of %d)", r.Attempts+1, r.MaxAttempts); {
		case r.Guard == remediations.Idle && !p.Running && r.Attempts > 0, r.Guard == remediations.Idle && r.Attempts > 0 && p.Stage == stages.Complete:
			lines = append(lines, say(bold, "Budget: ").add(plain, fmt.Sprintf("%s, %s", r.Remedy, budget)))
		case r.Guard == remediations.Idle, !r.Enabled, r.Guard == remediations.BadLedger:
		case r.MaxAttempts == 0 && r.Remedy == remediations.RemoveBootstrap:
			lines = append(lines, wrap(say(bold, "Next: "), plain, fmt.Sprintf("%s: %s", r.Remedy, cmp.Or(r.Detail, r.Action)), width)...)
		case r.Guard == remediations.Spent:
			lines = append(lines, wrap(say(red, "Budget spent: "), plain, r.Detail, width)...)
		case !p.Running:
			lines = append(lines, wrap(say(bold, "Next: "), plain, fmt.Sprintf("%s (%s) needs a running watchdog", r.Remedy, budget), width)...)
		case r.Guard == "":
			lines = append(lines, wrap(say(bold, "Now: "), plain, r.Action+attempt, width)...)
		case r.Routine():
			lines = append(lines, wrap(say(bold, "Now: "), plain, fmt.Sprintf("%s of %d, for up to %s", r.Detail, r.MaxAttempts, seconds(r.Wait)), width)...)
		case r.CountsDown():
			lines = append(lines, wrap(say(bold, "Next: "), plain, "in "+seconds(r.Wait)+", "+r.Action+attempt, width)...)
		default:
			lines = append(lines, wrap(say(bold, "Held: "), plain, fmt.Sprintf("%s: %s (%s)", r.Remedy, r.Detail, budget), width)...)
		}
	}
	return lines
}

func held(p *status.Picture) section {
	var lines []line
	var seen []string
	for _, h := range p.Held {
		if !slices.Contains(seen, string(h.Reason)) || !p.Running && len(seen) < 10 {
			seen = append(seen, string(h.Reason))
			lines = append(lines, say(plain, fmt.Sprintf("  %s %s: %s", h.CSR, h.Node, h.Detail)), say(dim, "    to override: ").add(plain, h.Override))
		}
	}
	if len(lines) == 0 {
		return section{}
	}
	return section{4, 3, len(lines) + 1, func(room int) []line {
		return append([]line{say(yellow, text.Count(p.HeldCount, "CSR")+" held")}, lines[:room-1]...)
	}}
}
