package simulator

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
)

// This file checks the last part of G11: a buyer's number is in no log, event or answer.

// numberLeaks is a log handler that searches every line for a buyer's number, and then passes the line on.
type numberLeaks struct {
	slog.Handler
	w *cashWorld
}

func (numberLeaks) Enabled(context.Context, slog.Level) bool { return true }
func (l numberLeaks) WithGroup(string) slog.Handler          { return l }

func (l numberLeaks) WithAttrs(attrs []slog.Attr) slog.Handler {
	l.w.checkNoNumber("", "the log", fmt.Sprint(attrs))
	return l
}

func (l numberLeaks) Handle(ctx context.Context, line slog.Record) error {
	text := []string{line.Message}
	for attr := range line.Attrs {
		text = append(text, attr.Value.Resolve().String())
	}
	l.w.checkNoNumber("", "the log", strings.Join(text, " "))
	if !l.Handler.Enabled(ctx, line.Level) {
		return nil
	}
	return l.Handler.Handle(ctx, line)
}

func (w *cashWorld) checkNoNumber(orderNo, where, text string) {
	for _, digits := range w.buyersNumbers {
		if strings.Contains(text, digits[1:]) || strings.Contains(text, hyphenated(digits)[1:]) {
			w.violate("G11", orderNo, "%s has a buyer's number: %s", where, text)
		}
	}
}
