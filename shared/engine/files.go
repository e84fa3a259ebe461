package engine

import (
	"context"
	"io"
)

// Files keeps what is too large for a table.
type Files interface {
	// Get fails with [ErrNotFound] for a name that was never put.
	Get(ctx context.Context, name string) (File, error)
	// Put stores a file under an optimistic lock, and returns its new version. It fails with [ErrStale] unless
	// the stored file has the version in replaces. The zero version requires that there is no such file.
	Put(ctx context.Context, name string, content io.ReadSeeker, replaces FileVersion) (FileVersion, error)
	// Link returns a presigned URL, at which anybody can download the file for a short while.
	Link(ctx context.Context, name string) (string, error)
}

// File is the content of a stored file, which the caller must close.
type File struct {
	io.ReadCloser
	Version FileVersion
}

// FileVersion is a hash of a file's content, as an ETag in S3 is. A write of the same content keeps the
// version, so a write that must make other writes fail needs a unique value in its content.
type FileVersion string
