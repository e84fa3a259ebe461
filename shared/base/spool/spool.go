// Package spool sorts more records than fit in memory. It groups them in a temporary file, and reads one
// group back at a time (an external bucket sort).
package spool

import (
	"bufio"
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
	groups map[K]*group
	// buffer has the newest records of all groups, each after its length. It is reused after each flush.
	buffer   []byte
	file     *os.File
	fileSize int64
}

// group says where one key's records are. The older records are in the file.
type group struct {
	inFile []extent
	// inBuffer has a slice of the shared buffer for each newer record.
	inBuffer [][]byte
	count    int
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
	start := len(g.buffer)
	g.buffer = append(binary.AppendUvarint(g.buffer, uint64(len(record))), record...)
	to.inBuffer = append(to.inBuffer, g.buffer[start:])
	to.count++
	if len(g.buffer) < memoryLimit {
		return nil
	}
	return g.flush()
}

// flush moves the buffer's records to the end of the file, where those of each group form one extent.
func (g *Groups[K]) flush() (err error) {
	if g.file == nil {
		if g.file, err = os.CreateTemp("", "spool"); err != nil {
			return err
		}
	}
	out := bufio.NewWriterSize(g.file, 64<<10)
	for _, each := range g.groups {
		if len(each.inBuffer) == 0 {
			continue
		}
		written := extent{offset: g.fileSize}
		for _, record := range each.inBuffer {
			_, _ = out.Write(record) // Flush returns the first error
			written.size += len(record)
		}
		each.inFile, each.inBuffer = append(each.inFile, written), nil
		g.fileSize += int64(written.size)
	}
	g.buffer = g.buffer[:0]
	return out.Flush()
}

// Keys returns the keys that have records, sorted.
func (g *Groups[K]) Keys() []K { return slices.Sorted(maps.Keys(g.groups)) }

// Records returns a key's records, in the order in which they were added. They are valid until the next Add.
func (g *Groups[K]) Records(key K) ([][]byte, error) {
	of := cmp.Or(g.groups[key], new(group))
	records := make([][]byte, 0, of.count)
	for _, stored := range of.inFile {
		data := make([]byte, stored.size)
		if _, err := g.file.ReadAt(data, stored.offset); err != nil {
			return nil, err
		}
		records = appendRecords(records, data)
	}
	for _, data := range of.inBuffer {
		records = appendRecords(records, data)
	}
	return records, nil
}

// appendRecords appends the records in data, without their lengths.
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
