package text

import (
	"os/exec"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestClean(t *testing.T) {
	for in, want := range map[string]string{
		"plain\ntwo lines, Zoë 漢字":                    "plain\ntwo lines, Zoë 漢字",
		"\x1b[31mred\x1b(B\x1b[m\x1b[2J":              "red",
		"\x1b]0;title\x07a\x1b]8;;http://x\x1b\\link": "alink",
		"\x1b]0;never ended":                          "]0;never ended",
		"a\rb\x00c\x08d\x7fe\u009bf\tg":               "abcdef g",
		"a\u202eb\u2066c\u200bd\u2028e\ufeff":         "abcde",
		"a\xffb\ufffd":                                "a?b\ufffd",
		"pass\u200bword=hunter2":                      "password=[masked]",
	} {
		if got := Clean(in); got != want {
			t.Errorf("Clean(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestLineCannotForgeAnEntry(t *testing.T) {
	if got := Line(" a\r\n12:00 approved\n"); got != "a; 12:00 approved" {
		t.Errorf("got %q", got)
	}
	if got := Lines(nil); got == nil {
		t.Error("Lines(nil) would be null in JSON")
	}
}

func TestClipKeepsBothEnds(t *testing.T) {
	if got := Clip("short", 5); got != "short" {
		t.Errorf("got %q", got)
	}
	got := Clip("Get "+strings.Repeat("é", 100)+" EOF", 22)
	if got != "Get ééé ... ééé EOF" || !utf8.ValidString(got) {
		t.Errorf("got %q", got)
	}
}

func TestShellGivesOneLiteralWord(t *testing.T) {
	if got := Shell("worker-0.lab.example.com"); got != "worker-0.lab.example.com" {
		t.Errorf("a plain name became %s", got)
	}
	for _, word := range []string{"", "a b", "it's", "$(echo x)", "`echo x`", "a;b", "*", "~", `a\"b`, "#a"} {
		out, err := exec.CommandContext(t.Context(), "sh", "-c", "printf '<%s>' "+Shell(word)).Output()
		if err != nil || string(out) != "<"+word+">" {
			t.Errorf("the shell read %s as %s, error %v", Shell(word), out, err)
		}
	}
	if got := Shell("a\nb\x1b[2J"); got != "'a; b'" {
		t.Errorf("got %q", got)
	}
}
