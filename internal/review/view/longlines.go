package view

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/review/report"
)

const (
	// longLine leaves room for an image with its digest.
	longLine = 200
	// lineContext is how many bytes are shown on each side of a difference in a long line.
	lineContext = 30
)

// shortenLines shows only the parts that differ of a long changed line, and only the start of any other long line.
func shortenLines(hunks report.Hunks) report.Hunks {
	if hunks == "" {
		return ""
	}
	lines := strings.Split(strings.TrimSuffix(string(hunks), "\n"), "\n")
	for start := 0; start < len(lines); {
		removed := runOf('-', lines[start:])
		added := runOf('+', lines[start+removed:])
		paired := min(removed, added)
		for i := range max(1, removed+added) {
			switch line := &lines[start+i]; {
			case i < paired:
				*line, lines[start+removed+i] = differingParts(*line, lines[start+removed+i])
			case (i < removed || i >= removed+paired) && len(*line) > longLine && (*line)[0] != '@':
				*line = fmt.Sprintf("%s (%d bytes)", diag.Shorten(*line, longLine/2), len(*line)-1)
			}
		}
		start += max(1, removed+added)
	}
	return report.Hunks(strings.Join(lines, "\n") + "\n")
}

func runOf(mark byte, lines []string) (count int) {
	for count < len(lines) && lines[count][0] == mark {
		count++
	}
	return count
}

var word = regexp.MustCompile(`[^ ,]*[ ,]|[^ ,]+`)

// difference is a range of bytes in each of two lines.
type difference struct{ oldStart, oldEnd, newStart, newEnd int }

// differences compares two lines word by word, and joins the differences that are close.
func differences(old, updated string) []difference {
	perLine := func(line string) string { return strings.Join(word.FindAllString(line, -1), "\n") + "\n" }
	oldWords := perLine(old)
	var found []difference
	var read, breaks, shift int
	for _, edit := range udiff.Lines(oldWords, perLine(updated)) {
		start := edit.Start - breaks - strings.Count(oldWords[read:edit.Start], "\n")
		breaks, read = breaks+strings.Count(oldWords[read:edit.End], "\n"), edit.End
		next := difference{oldStart: start, oldEnd: edit.End - breaks, newStart: start + shift}
		next.newEnd = next.newStart + len(edit.New) - strings.Count(edit.New, "\n")
		shift = next.newEnd - next.oldEnd
		if last := len(found) - 1; last >= 0 && next.oldStart-found[last].oldEnd <= 2*lineContext {
			found[last].oldEnd, found[last].newEnd = next.oldEnd, next.newEnd
		} else {
			found = append(found, next)
		}
	}
	return found
}

// differingParts takes a removed and an added line, with their marks.
func differingParts(removed, added string) (string, string) {
	const mostParts = 3
	if max(len(removed), len(added)) <= longLine {
		return removed, added
	}
	old, updated := removed[1:], added[1:]
	found := differences(old, updated)
	var oldParts, newParts [][2]int
	for _, d := range found[:min(mostParts, len(found))] {
		for d.oldStart < d.oldEnd && d.newStart < d.newEnd && old[d.oldStart] == updated[d.newStart] { // one word may be long
			d.oldStart, d.newStart = d.oldStart+1, d.newStart+1
		}
		oldParts, newParts = append(oldParts, [2]int{d.oldStart, d.oldEnd}), append(newParts, [2]int{d.newStart, d.newEnd})
	}
	var more string
	if len(found) > mostParts {
		more = " (and " + diag.Count(len(found)-mostParts, "more difference") + ")"
	}
	return "-" + excerpt(old, oldParts), "+" + excerpt(updated, newParts) + more
}

// excerpt returns a line's start, which has its key, and some of its ranges with what is around them.
func excerpt(line string, ranges [][2]int) string {
	shown := min(len(line), len(line)-len(strings.TrimLeft(line, " "))+lineContext)
	text := line[:shown]
	for _, each := range ranges {
		start, end := max(shown, each[0]-lineContext), min(len(line), each[1]+lineContext, each[0]+longLine/2)
		if start > shown {
			text += " ... "
		}
		if start < end {
			text, shown = text+line[start:end], end
		}
	}
	if shown < len(line) {
		text += " ..."
	}
	return strings.ToValidUTF8(text, "")
}
