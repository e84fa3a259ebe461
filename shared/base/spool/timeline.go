package spool

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"time"
)

// Timeline sorts records by time, with one hour's records in memory. Records of the same instant keep the order
// in which they were added. The zero value is empty.
type Timeline struct {
	hours   Groups[int64]
	count   int
	scratch []byte
}

// timeSize is the length of a stored record's prefix: the nanoseconds since the hour began, in big-endian order.
const timeSize = 8

// Add copies a record into the timeline.
func (t *Timeline) Add(at time.Time, record []byte) error {
	hour := at.Truncate(time.Hour)
	t.count++
	t.scratch = append(binary.BigEndian.AppendUint64(t.scratch[:0], uint64(at.Sub(hour))), record...)
	return t.hours.Add(hour.Unix(), t.scratch)
}

// Len returns the number of records.
func (t *Timeline) Len() int { return t.count }

// Close removes the timeline's temporary file.
func (t *Timeline) Close() { t.hours.Close() }

// Reader reads a timeline from its oldest record to its newest.
type Reader struct {
	timeline    *Timeline
	unreadHours []int64
	unread      [][]byte
}

// NewReader returns a reader at the start of the timeline. Add no record while it is in use.
func (t *Timeline) NewReader() *Reader { return &Reader{timeline: t, unreadHours: t.hours.Keys()} }

// Next returns the next record, or [io.EOF] after the last.
func (r *Reader) Next() (record []byte, err error) {
	if len(r.unread) == 0 {
		if len(r.unreadHours) == 0 {
			return nil, io.EOF
		}
		if r.unread, err = r.timeline.hours.Records(r.unreadHours[0]); err != nil {
			return nil, err
		}
		r.unreadHours = r.unreadHours[1:]
		slices.SortStableFunc(r.unread, func(x, y []byte) int { return bytes.Compare(x[:timeSize], y[:timeSize]) })
	}
	record, r.unread = r.unread[0][timeSize:], r.unread[1:]
	return record, nil
}
