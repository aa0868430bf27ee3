package diagnosis

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
)

// A complaint is one line of an operator's unhappy condition. Operators join the messages of their
// controllers with line breaks, and each line is a matter of its own.
type complaint struct {
	operator  string
	condition cluster.Condition
	line      string
}

// A pasted message loses its line breaks, but each line still starts with its controller's condition.
var lineStart = regexp.MustCompile(`^[A-Z]\w+(Available|Degraded|Progressing):$`)

func linesOf(message string) []string {
	words := strings.Split(message, " ")
	for i := 1; i < len(words); i++ {
		if strings.HasSuffix(words[i], ":") && lineStart.MatchString(words[i]) {
			words[i] = "\n" + words[i]
		}
	}
	return strings.Split(strings.Join(words, " "), "\n")
}

func complaintsOf(operators ...*cluster.Operator) []complaint {
	var all []complaint
	for _, o := range operators {
		for _, c := range o.Complaints() {
			for _, line := range linesOf(c.Words()) {
				all = append(all, complaint{o.Name, c, strings.TrimRight(line, " ")})
			}
		}
	}
	return all
}

// complaints finds the lines that hold a fragment, from the named operators or from all. Where only
// the reason holds it, the condition's first line stands for it.
func (e *exam) complaints(fragments []string, operators ...string) []complaint {
	return cluster.Where(e.said, func(c complaint) bool {
		if len(operators) > 0 && !slices.Contains(operators, c.operator) {
			return false
		}
		return text.ContainsAny(c.line, fragments...) || text.ContainsAny(c.condition.Reason, fragments...) &&
			!text.ContainsAny(c.condition.Message, fragments...) && strings.HasPrefix(c.condition.Words(), c.line)
	})
}

// hearsay is what operators have kept saying of a kind that cannot be seen. Where it can, the
// objects speak for themselves: a message may be stale.
func (e *exam) hearsay(kind cluster.Kind, fragments ...string) []complaint {
	if e.Live() || e.Listed(kind) {
		return nil
	}
	return e.persisting(e.complaints(fragments), short)
}

func (e *exam) persisting(complaints []complaint, g grace) []complaint {
	return cluster.Where(complaints, func(c complaint) bool { return e.persists(c.condition.Since, g) })
}

// quote gives the first complaint of each operator as evidence.
func (f *Finding) quote(complaints []complaint) {
	var quoted []string
	for _, c := range complaints {
		if !slices.Contains(quoted, c.operator) {
			quoted = append(quoted, c.operator)
			if len(quoted) <= 3 {
				f.see("%s: %s", c.operator, cmp.Or(c.line, string(c.condition.Type)+"="+string(c.condition.Status)))
			}
			f.harms = append(f.harms, c.operator)
		}
	}
}
