package view

import (
	"slices"
	"strings"

	"github.com/ocp-watchdog/ocp-watchdog/internal/status"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
)

// From this width on, nodes and operators get a column of their own.
const twoColumns = 130

// Frame says where a picture is drawn.
type Frame struct {
	// A Height of 0 means as many lines as it takes, and no footer.
	Width, Height int
	Colour        bool
	// Installer holds the last lines of a wrapped command.
	Installer []string
}

// A section gets its least number of lines first, in the order of the ranks, and shares what is left.
type section struct {
	rank, least, most int
	// draw may return fewer lines than it is offered.
	draw func(room int) []line
}

func fixed(rank int, lines []line) section {
	return section{rank, len(lines), len(lines), func(room int) []line { return lines[:min(room, len(lines))] }}
}

// Screen draws the picture. No line is wider than the frame, and there are no more than fit.
func Screen(p *status.Picture, f Frame) []string {
	width, side := max(f.Width, 20), 0
	if f.Width >= twoColumns && f.Height > 0 && len(p.Nodes)+len(p.Operators) > 0 {
		side = min(f.Width/3, 70)
		width = f.Width - side - 3
	}
	sections := []section{fixed(0, []line{header(p, width)}), fixed(0, verdict(p, width)), fixed(1, stageLines(p, width)), cause(p, width), fixed(2, next(p, width)), held(p)}
	if side == 0 {
		sections = append(sections, nodes(p, width))
	}
	sections = append(sections, recent(p), installer(f.Installer))
	height := f.Height
	if height == 0 {
		return renderLines(layOut(sections, 60), 10*width, f.Colour)
	}
	lines := layOut(sections, height-1)
	lines = append(lines, make([]line, max(height-1-len(lines), 0))...)
	if side > 0 {
		for i, right := range layOut([]section{nodes(p, side), operators(p, side)}, height-1) {
			lines[i] = append(lines[i].fit(width).pad(width+3), right.fit(side)...)
		}
	}
	return renderLines(append(lines, say(dim, "Ctrl-C stops the watchdog; the install continues.")), f.Width, f.Colour)
}

func renderLines(lines []line, width int, colour bool) []string {
	out := make([]string, len(lines))
	for i, l := range lines {
		out[i] = l.fit(width).render(colour)
	}
	return out
}

// layOut fits the sections into a height, with a blank line between them.
func layOut(sections []section, height int) []line {
	sections = slices.DeleteFunc(sections, func(s section) bool { return s.most == 0 })
	room, left := make([]int, len(sections)), height+1
	for rank := range 10 {
		for i, s := range sections {
			if least := min(s.least, s.most); s.rank == rank && (left > least || rank <= 3 && left > 1) {
				room[i] = min(least, left-1)
				left -= room[i] + 1
			}
		}
	}
	for grew := true; grew; {
		grew = false
		for i, s := range sections {
			if left > 0 && room[i] > 0 && room[i] < s.most {
				room[i], left, grew = room[i]+1, left-1, true
			}
		}
	}
	var lines []line
	for i, s := range sections {
		if room[i] > 0 {
			lines = append(append(lines, nil), s.draw(room[i])...)
		}
	}
	return lines[min(len(lines), 1):]
}

func header(p *status.Picture, width int) line {
	l := say(bold, p.Cluster)
	if p.Cluster == "" {
		l = say(bold, "ocp-watchdog")
	}
	if p.Version != "" {
		l = l.add(plain, "   OpenShift "+p.Version)
	}
	var right line
	for flag, on := range map[string]bool{"DRY RUN  ": p.DryRun && !p.Paused, "PAUSED  ": p.Paused && !p.DryRun, "DRY RUN, PAUSED  ": p.Paused && p.DryRun} {
		if on {
			right = say(yellow, flag)
		}
	}
	switch {
	case !p.Running:
		right = right.add(dim, "no watchdog is running")
	case len(p.Spans) > 0:
		right = right.add(dim, "elapsed "+text.Duration(p.Time.Sub(p.Spans[0].Start)))
	}
	return append(l.fit(max(width-right.width()-2, 8)).pad(width-right.width()), right...)
}

// tailOf is a titled section that keeps its last lines.
func tailOf(rank int, title string, lines []line) section {
	if len(lines) == 0 {
		return section{}
	}
	return section{rank, 2, len(lines) + 1, func(room int) []line {
		return append([]line{say(bold, title)}, lines[len(lines)-(room-1):]...)
	}}
}

func recent(p *status.Picture) section {
	var lines []line
	for _, e := range p.Recent {
		lines = append(lines, say(dim, "  "+e.Time.In(p.Time.Location()).Format("15:04:05")+"  ").add(map[bool]style{true: yellow}[e.Level != ""], e.Message))
	}
	return tailOf(6, "Recent", lines)
}

func installer(output []string) section {
	var lines []line
	for _, l := range output[max(len(output)-6, 0):] {
		lines = append(lines, say(dim, "  "+strings.TrimSpace(l)))
	}
	return tailOf(5, "Installer", lines)
}
