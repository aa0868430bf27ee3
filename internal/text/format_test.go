package text

import (
	"testing"
	"time"
)

func TestDuration(t *testing.T) {
	for in, want := range map[string]string{
		"-5s": "0s", "0s": "0s", "48s": "48s", "59.6s": "1m", "90s": "1m30s", "12m40s": "12m", "1h": "1h",
		"1h44m30s": "1h44m", "47h": "47h", "48h": "2d", "74h": "3d2h", "2562047h": "106751d23h",
	} {
		d, err := time.ParseDuration(in)
		if got := Duration(d); err != nil || got != want {
			t.Errorf("Duration(%s) = %s, want %s", in, got, want)
		}
	}
}

func TestCountsAndLists(t *testing.T) {
	names := []string{"a", "b", "c", "d", "e", "f"}
	for _, c := range [][2]string{
		{Count(0, "node"), "0 nodes"}, {Count(1, "node"), "1 node"}, {Agree(1, "is", "are"), "is"}, {Agree(2, "is", "are"), "are"},
		{List(names[:5]), "a, b, c, d, e"}, {List(names), "a, b, c, d and 2 more"}, {Join(names), "a, b, c, d, e, f"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
