// Package histories runs the property tests: 10,000 random histories from a fixed seed, unless
// -rapid.checks and -rapid.seed say otherwise.
package histories

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// These are defaults: the command line is parsed later.
func init() {
	_ = flag.Set("rapid.checks", "10000")
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

// Explore plays histories, each of which says what came up in it. It fails if one of the wanted
// things came up in less than one history of oneIn: the invariants would then mean little.
func Explore[K ~string](t *testing.T, play func(*rapid.T) map[K]bool, oneIn int, wanted ...K) {
	t.Helper()
	played, seen := 0, map[K]int{}
	rapid.Check(t, func(t *rapid.T) {
		for what, met := range play(t) {
			if met {
				seen[what]++
			}
		}
		played++
	})
	t.Logf("of %d histories: %v", played, seen)
	for _, what := range wanted {
		if seen[what] < played/oneIn {
			t.Errorf("%q came up in only %d of %d histories", what, seen[what], played)
		}
	}
}
