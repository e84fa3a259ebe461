package sandbox

import (
	"errors"
	"net/http"
	"time"

	"hanbeon/shared/base/clock"
)

// routeClock serves the controls with which a test reads the sandbox's time, and moves it forward.
func (s *Sandbox) routeClock(mux *http.ServeMux) {
	type reading struct {
		Now time.Time `json:"now"`
	}
	read := func() reading { return reading{s.Now().In(clock.KST).Truncate(time.Millisecond)} }
	mux.HandleFunc("GET /sandbox/clock", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, read()) })
	mux.HandleFunc("POST /sandbox/clock", func(w http.ResponseWriter, r *http.Request) {
		control(func(body struct{ To string }) (reading, error) {
			to, err := time.Parse(time.RFC3339, body.To)
			if err != nil {
				return reading{}, errors.New("to must be a time with its zone, such as 2027-01-31T10:00:00+09:00")
			}
			err = s.MoveClock(r.Context(), to)
			return read(), err
		}).ServeHTTP(w, r)
	})
}
