// Package docs gives the program the manual's pages on findings, so that `explain` and the manual
// cannot differ.
package docs

import (
	_ "embed"
	"strings"
)

//go:embed findings.md
var findings string

// Finding returns a finding's page, without its heading, or "" if there is none.
func Finding(id string) string {
	_, rest, _ := strings.Cut(findings, "\n### "+id+"\n")
	page, _, _ := strings.Cut(rest, "\n##")
	return strings.TrimSpace(page)
}
