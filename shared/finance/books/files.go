package books

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/klauspost/compress/gzip" // the same format as compress/gzip, for less processor time

	"hanbeon/shared/engine"
)

const indexFile = "books/index.json.gz"

// format is the version number of the books' file format.
const format = 1

// storedFile is the JSON in each file. It is written as encoding/json would write it, but by the Go team's
// encoding/json/v2, which Go 1.26 has only as an experiment. That library streams, where encoding/json holds a
// daybook's whole text, and it decodes twice as fast.
type storedFile struct {
	Format  int `json:"format"`
	Content any `json:"content"`
}

// load decodes a gzipped JSON file, and returns its version. If the file does not exist, it leaves into
// unchanged and returns the zero version.
func (k Keeper) load(ctx context.Context, name string, into any) (engine.FileVersion, error) {
	file, err := k.Files.Get(ctx, name)
	if errors.Is(err, engine.ErrNotFound) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer file.Close()
	stored := storedFile{Content: into}
	unzipped, err := gzip.NewReader(file)
	if err == nil {
		err = json.UnmarshalRead(unzipped, &stored, jsontext.AllowDuplicateNames(true)) // looking for duplicates is slow
	}
	if err == nil && stored.Format != format {
		err = fmt.Errorf("it has format %d, and this release reads %d", stored.Format, format)
	}
	if err != nil {
		return "", fmt.Errorf("reading %s: %w", name, err)
	}
	return file.Version, nil
}

// zippers reuses gzip writers, because each allocates a megabyte and the index is saved for every daybook.
var zippers = sync.Pool{New: func() any {
	zipper, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	return zipper
}}

// save replaces one version of a file, and returns the new version.
func (k Keeper) save(ctx context.Context, name string, content any, replaces engine.FileVersion) (engine.FileVersion, error) {
	var file bytes.Buffer
	zipped := zippers.Get().(*gzip.Writer)
	defer func() { zipped.Reset(nil); zippers.Put(zipped) }()
	zipped.Reset(&file)
	// A version is a hash of the file. The random comment changes it even if the content is the same.
	zipped.Comment = k.Orders.NewID(1)
	if err := cmp.Or(json.MarshalWrite(zipped, storedFile{format, content}, jsonv1.DefaultOptionsV1()), zipped.Close()); err != nil {
		return "", fmt.Errorf("writing %s: %w", name, err)
	}
	return k.Files.Put(ctx, name, bytes.NewReader(file.Bytes()), replaces)
}
