package report

import (
	_ "embed"
	"html/template"
	"strings"
)

//go:embed page.html
var page string

// HTML is the report as one file, with no script and nothing to fetch.
func (r *Report) HTML() (string, error) {
	t, err := template.New("page").Parse(page)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	err = t.Execute(&b, struct {
		*Report
		Chart *chart
	}{r, r.chart()})
	return b.String(), err
}
