package members

import (
	"errors"
	"fmt"

	"hanbeon/cmd/hanbeon/sheet"
	"hanbeon/shared/base/typed"
)

// chooseSheet returns the sheet of that name. With no name, it returns the only visible sheet that lists members.
// If no sheet does, it returns the sheet with the fullest header, so that the error can name the missing columns.
func chooseSheet(sheets []sheet.Sheet, name string) (sheet.Sheet, error) {
	var (
		names, complete []string
		best            sheet.Sheet
		bestScore       = -1
	)
	for _, s := range sheets {
		if name != "" && typed.Fold(s.Name) == typed.Fold(name) {
			return s, nil
		}
		names = append(names, quoted(s.Name))
		if s.Hidden {
			continue
		}
		h := findHeader(s)
		score := len(h.columns)
		if len(h.missing()) == 0 && h.index+1 < len(s.Rows) {
			complete, score = append(complete, quoted(s.Name)), len(fields)+1
		}
		if score > bestScore {
			best, bestScore = s, score
		}
	}
	switch {
	case name != "" && sheets[0].IsCSV():
		return best, errors.New("--sheet is for a workbook, and this file is CSV")
	case name != "" || bestScore < 0:
		return best, fmt.Errorf("--sheet must name one of the sheets %s", list(names))
	case len(complete) > 1:
		return best, fmt.Errorf("the sheets %s each list members; choose one with --sheet", list(complete))
	}
	return best, nil
}
