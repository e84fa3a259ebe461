// Package bucket keeps files in a private S3 bucket.
package bucket

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"mime"
	"path"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"

	"hanbeon/shared/engine"
)

const (
	linkLife = 5 * time.Minute
	// transferTimeout replaces the timeout of the shared HTTP client. That is a few seconds, which suits
	// DynamoDB but is too short for a large file.
	transferTimeout = 2 * time.Minute
)

// Bucket implements [engine.Files].
type Bucket struct {
	client *s3.Client
	name   string
}

// New returns the bucket with that name.
func New(cfg aws.Config, name string) Bucket {
	return Bucket{name: name, client: s3.NewFromConfig(cfg, func(o *s3.Options) {
		// A custom endpoint means an emulator. It has no host name for each bucket, so the bucket goes in the
		// path.
		o.UsePathStyle = o.BaseEndpoint != nil
		o.DisableLogOutputChecksumValidationSkipped = true
		if client, ok := o.HTTPClient.(*awshttp.BuildableClient); ok {
			o.HTTPClient = client.WithTimeout(transferTimeout)
		}
	})}
}

var errNoBucket = errors.New("STATEMENTS_BUCKET is not set")

// Get implements [engine.Files].
func (b Bucket) Get(ctx context.Context, name string) (engine.File, error) {
	file, _, err := b.get(ctx, name)
	return file, err
}

// writeIDKey names the metadata that identifies the call of Put that stored an object.
const writeIDKey = "write-id"

func (b Bucket) get(ctx context.Context, name string) (_ engine.File, writeID string, _ error) {
	if b.name == "" {
		return engine.File{}, "", errNoBucket
	}
	out, err := b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: &name})
	if errors.As(err, new(*types.NoSuchKey)) {
		return engine.File{}, "", engine.ErrNotFound
	} else if err != nil {
		return engine.File{}, "", fmt.Errorf("reading %s: %w", name, err)
	}
	return engine.File{ReadCloser: out.Body, Version: engine.FileVersion(aws.ToString(out.ETag))}, out.Metadata[writeIDKey], nil
}

// putTries limits the tries of a put that S3 refuses although its condition holds.
const putTries = 3

// Put implements [engine.Files].
func (b Bucket) Put(ctx context.Context, name string, content io.ReadSeeker, replaces engine.FileVersion) (engine.FileVersion, error) {
	download := mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(name)})
	input := &s3.PutObjectInput{Bucket: &b.name, Key: &name, Body: content, ContentDisposition: &download, Metadata: map[string]string{writeIDKey: rand.Text()}}
	if replaces == "" {
		input.IfNoneMatch = new("*")
	} else {
		input.IfMatch = new(string(replaces))
	}
	for try := 1; ; try++ {
		out, err := b.client.PutObject(ctx, input)
		if err == nil {
			return engine.FileVersion(aws.ToString(out.ETag)), nil
		} else if !conditionFailed(err) || try == putTries {
			return "", fmt.Errorf("storing %s: %w", name, err)
		}
		// A refusal does not prove that another writer has won, so look at what is stored.
		stored, writeID, err := b.get(ctx, name)
		if err == nil {
			_ = stored.Close() // only the headers are needed
		} else if !errors.Is(err, engine.ErrNotFound) {
			return "", err
		}
		switch {
		case writeID == input.Metadata[writeIDKey]:
			// Our put was applied and its reply was lost. S3 then refused the SDK's retry.
			return stored.Version, nil
		case stored.Version != replaces:
			return "", fmt.Errorf("storing %s: %w", name, engine.ErrStale)
		}
		// The put conflicted with another that has not changed the file.
		if _, err := content.Seek(0, io.SeekStart); err != nil {
			return "", err
		}
	}
}

// conditionFailed reports whether S3 refused a put because of its condition: the version differs (412),
// another write was under way (409), or the file to replace is gone (404).
func conditionFailed(err error) bool {
	refusal, ok := errors.AsType[smithy.APIError](err)
	return ok && slices.Contains([]string{"PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey"}, refusal.ErrorCode())
}

// Link implements [engine.Files].
func (b Bucket) Link(ctx context.Context, name string) (string, error) {
	signed, err := s3.NewPresignClient(b.client).PresignGetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: &name}, s3.WithPresignExpires(linkLife))
	if err != nil {
		return "", fmt.Errorf("signing a link to %s: %w", name, err)
	}
	return signed.URL, nil
}
