package dump

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
)

// A table has ages and no dates, so any moment will do for its "now".
var tableTime = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

var (
	operatorRow = regexp.MustCompile(`^(?:clusteroperator[\w.]*/)?([a-z][a-z0-9-]*)(?: \d+\.\d+\S*)? (True|False|Unknown) (True|False|Unknown) (True|False|Unknown)(?: ((?:\d+[ydhms])+|<\w+>))?(?: (.*))?$`)
	// Before an operator reports, its row has blanks.
	blankRow = regexp.MustCompile(`^(?:clusteroperator[\w.]*/)?([a-z][a-z0-9-]*)(?: \d+\.\d+\S*)?(?: (?:True|False|Unknown)){0,2}(?: (?:\d+[ydhms])+)?$`)
	agePart  = regexp.MustCompile(`(\d+)([ydhms])`)
)

// table reads the output of `oc get co` as people paste it: with prompts, quoting, wrapped messages
// or no header. It reports whether there was any.
func (c *collector) table(content string) bool {
	rows := map[string]*cluster.Operator{}
	var open *cluster.Operator
	headed, reported := false, false
	for raw := range strings.Lines(content) {
		line := strings.Join(strings.Fields(strings.Trim(strings.TrimSpace(text.Clean(strings.ReplaceAll(raw, "|", " "))), ">`")), " ")
		row := operatorRow.FindStringSubmatch(line)
		switch {
		case strings.HasPrefix(line, "NAME "):
			headed, open = strings.Contains(line, "DEGRADED") && strings.Contains(line, "AVAILABLE"), nil
		case row != nil:
			open, reported = tableOperator(row), true
			rows[open.Name] = open
		case headed && blankRow.MatchString(line) && (open == nil || !wraps(open, line)):
			name := blankRow.FindStringSubmatch(line)[1]
			rows[name], open = &cluster.Operator{Meta: cluster.Meta{Name: name}}, nil
		case line == "" || prompt.MatchString(raw) || strings.HasPrefix(line, "#"):
			headed, open = headed && line == "" && len(rows) == 0, nil
		case open != nil:
			for i, condition := range open.Conditions {
				if condition.Message != "" && len(condition.Message) < 6000 {
					open.Conditions[i].Message += " " + line
				}
			}
		}
	}
	if !reported {
		return false
	}
	snap := &cluster.Snapshot{Source: cluster.Table, Now: tableTime, States: map[cluster.Kind]cluster.State{cluster.KindOperator: cluster.Fresh}}
	for _, o := range rows {
		snap.Operators = append(snap.Operators, o)
	}
	snap.Tidy()
	c.pasted = snap
	return true
}

// wraps tells the last word of a wrapped message from the row of a silent operator: rows are in
// alphabetical order, and operators have known names.
func wraps(open *cluster.Operator, line string) bool {
	return len(open.Complaints()) > 0 && open.Complaints()[0].Message != "" && !strings.Contains(line, " ") &&
		(line < open.Name || !strings.Contains(line, "-") && !slices.Contains(oneWordOperators, line))
}

var oneWordOperators = []string{"baremetal", "console", "dns", "etcd", "ingress", "insights", "marketplace", "monitoring", "network", "olm", "storage"}

func tableOperator(row []string) *cluster.Operator {
	var since time.Time
	if parts := agePart.FindAllStringSubmatch(row[5], -1); parts != nil {
		since = tableTime
		for _, part := range parts {
			n, _ := strconv.Atoi(part[1])
			unit := map[string]time.Duration{"y": 365 * 24 * time.Hour, "d": 24 * time.Hour, "h": time.Hour, "m": time.Minute, "s": time.Second}[part[2]]
			since = since.Add(-time.Duration(n) * unit)
		}
	}
	available := cluster.Condition{Type: cluster.Available, Status: cluster.Truth(row[2]), Since: since}
	progressing := cluster.Condition{Type: cluster.Progressing, Status: cluster.Truth(row[3]), Since: since}
	degraded := cluster.Condition{Type: cluster.Degraded, Status: cluster.Truth(row[4]), Since: since}
	// MESSAGE is that of the worst condition, and SINCE is Available's alone.
	switch message := text.Clip(row[6], 6000); {
	case available.Status != cluster.True:
		available.Message = message
	case degraded.Status == cluster.True:
		degraded.Message = message
	case progressing.Status == cluster.True:
		progressing.Message, progressing.Since = message, tableTime
	}
	return &cluster.Operator{Meta: cluster.Meta{Name: row[1]}, Conditions: cluster.Conditions{available, degraded, progressing}}
}
