package text

import (
	"fmt"
	"strings"
	"time"
)

// Duration writes d as people say it: 48s, 12m, 1h44m, 3d2h.
func Duration(d time.Duration) string {
	s := int64(max(d, 0).Round(time.Second) / time.Second)
	pair := func(big int64, bigUnit string, small int64, smallUnit string) string {
		if small == 0 {
			return fmt.Sprintf("%d%s", big, bigUnit)
		}
		return fmt.Sprintf("%d%s%d%s", big, bigUnit, small, smallUnit)
	}
	switch {
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 600:
		return pair(s/60, "m", s%60, "s")
	case s < 3600:
		return fmt.Sprintf("%dm", s/60)
	case s < 48*3600:
		return pair(s/3600, "h", s%3600/60, "m")
	}
	return pair(s/86400, "d", s%86400/3600, "h")
}

// Count writes "1 node" or "3 nodes".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Agree picks the word that fits n subjects.
func Agree(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// List joins the first few names and counts the rest.
func List[S ~string](names []S) string {
	const shown = 5
	if len(names) <= shown {
		return Join(names)
	}
	return fmt.Sprintf("%s and %d more", Join(names[:shown-1]), len(names)-shown+1)
}

// Join lists every name.
func Join[S ~string](names []S) string {
	parts := make([]string, len(names))
	for i, n := range names {
		parts[i] = string(n)
	}
	return strings.Join(parts, ", ")
}
