package simulator

import (
	"context"
	"errors"
	"log/slog"
	"regexp"
	"slices"

	"hanbeon/shared/engine"
)

// internalErrors is a log handler for lines at error level. If a line carries an error that the injected
// faults cannot cause, such as a broken invariant or a panic, that is a violation.
type internalErrors struct{ w *world }

func (internalErrors) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelError
}

func (e internalErrors) WithAttrs([]slog.Attr) slog.Handler { return e }
func (e internalErrors) WithGroup(string) slog.Handler      { return e }

func (e internalErrors) Handle(_ context.Context, line slog.Record) error {
	explained := []error{errNetwork, engine.ErrContended, engine.ErrStale}
	for attr := range line.Attrs {
		err, ok := attr.Value.Any().(error)
		if ok && !slices.ContainsFunc(explained, func(fault error) bool { return errors.Is(err, fault) }) {
			e.w.violate("an invariant", orderNoPattern.FindString(err.Error()), "%v", err)
		}
	}
	return nil
}

var orderNoPattern = regexp.MustCompile(orderPrefix + `-\d+-\w{4}`)
