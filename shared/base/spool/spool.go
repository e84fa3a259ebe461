// Package spool sorts more records than fit in memory. It groups them in a temporary file, and reads one
// group back at a time (an external bucket sort).
package spool

import (
	"cmp"
	"encoding/binary"
	"maps"
	"os"
	"slices"
)

// memoryLimit is how many bytes of records a [Groups] holds before it moves them to its file.
const memoryLimit = 4 << 20

// Groups collects records by key. The zero value is empty, and has no file until it needs one.
type Groups[K cmp.Ordered] struct {
	groups   map[K]*group
	buffered int
	file     *os.File
	fileSize int64
}

// group holds one key's records, each after its length. The older records are in the file.
type group struct {
	stored []extent
	buffer []byte
	count  int
}

type extent struct {
	offset int64
	size   int
}

// Add copies a record to the end of a key's group.
func (g *Groups[K]) Add(key K, record []byte) error {
	to := g.groups[key]
	if to == nil {
		if g.groups == nil {
			g.groups = map[K]*group{}
		}
		to = new(group)
		g.groups[key] = to
	}
	if cap(to.buffer)-len(to.buffer) < len(record) {
		to.buffer = slices.Grow(to.buffer, 2*len(to.buffer)) // append alone would grow a large buffer in many small steps
	}
	to.buffer = append(binary.AppendUvarint(to.buffer, uint64(len(record))), record...)
	to.count++
	if g.buffered += len(record); g.buffered < memoryLimit {
		return nil
	}
	return g.flush()
}

func (g *Groups[K]) flush() (err error) {
	if g.file == nil {
		if g.file, err = os.CreateTemp("", "spool"); err != nil {
			return err
		}
	}
	for _, each := range g.groups {
		if len(each.buffer) == 0 {
			continue
		}
		if _, err := g.file.WriteAt(each.buffer, g.fileSize); err != nil {
			return err
		}
		each.stored = append(each.stored, extent{g.fileSize, len(each.buffer)})
		g.fileSize += int64(len(each.buffer))
		each.buffer = nil // if every group kept its buffer, memory would grow with the number of groups
	}
	g.buffered = 0
	return nil
}

// Keys returns the keys that have records, sorted.
func (g *Groups[K]) Keys() []K { return slices.Sorted(maps.Keys(g.groups)) }

// Records returns a key's records, in the order in which they were added.
func (g *Groups[K]) Records(key K) ([][]byte, error) {
	of := cmp.Or(g.groups[key], new(group))
	records := make([][]byte, 0, of.count)
	for _, stored := range of.stored {
		data := make([]byte, stored.size)
		if _, err := g.file.ReadAt(data, stored.offset); err != nil {
			return nil, err
		}
		records = appendRecords(records, data)
	}
	return appendRecords(records, of.buffer), nil
}

func appendRecords(records [][]byte, data []byte) [][]byte {
	for len(data) > 0 {
		size, prefix := binary.Uvarint(data)
		data = data[prefix:]
		records, data = append(records, data[:size:size]), data[size:]
	}
	return records
}

// Close removes the temporary file. It reports no error, because the file's content is no longer needed.
func (g *Groups[K]) Close() {
	if g.file != nil {
		_, _ = g.file.Close(), os.Remove(g.file.Name())
	}
}
