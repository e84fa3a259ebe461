package bucket_test

import (
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/shared/app"
	"hanbeon/shared/engine"
	"hanbeon/shared/store/bucket"
	"hanbeon/shared/store/memory"
	"hanbeon/tests/testkit/fakeaws"
)

// tap is a transport to the embedded emulator. It passes each request through a fault, if one is set.
type tap struct {
	fault func(*http.Request) (*http.Response, error)
}

func (s *tap) RoundTrip(req *http.Request) (*http.Response, error) {
	if s.fault != nil {
		return s.fault(req)
	}
	return fakeaws.Transport{}.RoundTrip(req)
}

func refusal(status int, code string) *http.Response {
	w := httptest.NewRecorder()
	http.Error(w, "<Error><Code>"+code+"</Code></Error>", status)
	return w.Result()
}

func setUp(t *testing.T) (*tap, bucket.Bucket) {
	t.Helper()
	emulator, name := new(tap), strings.ToLower(rand.Text())
	cfg := app.OnAWS(sandbox.AWSConfig(sandbox.EmulatorURL(), emulator)).AWS
	_, err := s3.NewFromConfig(cfg, func(o *s3.Options) { o.UsePathStyle = true }).CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &name})
	require.NoError(t, err)
	return emulator, bucket.New(cfg, name)
}

func read(t *testing.T, files engine.Files, name string) (string, engine.FileVersion) {
	t.Helper()
	file, err := files.Get(t.Context(), name)
	require.NoError(t, err)
	defer file.Close()
	content, err := io.ReadAll(file)
	require.NoError(t, err)
	return string(content), file.Version
}

// This is the contract of [engine.Files].
func TestFiles_APutNeedsTheStoredVersion(t *testing.T) {
	t.Parallel()
	_, inS3 := setUp(t)
	for name, files := range map[string]engine.Files{"s3": inS3, "memory": new(memory.Files)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			put := func(name, content string, replaces engine.FileVersion, want error) engine.FileVersion {
				t.Helper()
				version, err := files.Put(t.Context(), name, strings.NewReader(content), replaces)
				require.ErrorIs(t, err, want, content)
				return version
			}
			first := put("a", "first", "", nil)
			put("a", "created twice", "", engine.ErrStale)
			second := put("a", "second", first, nil)
			put("a", "over an old version", first, engine.ErrStale)
			require.Equal(t, second, put("a", "second", second, nil), "the same content has the same version")
			content, version := read(t, files, "a")
			require.Equal(t, "second", content)
			require.Equal(t, second, version)

			put("b", "over a file that is gone", first, engine.ErrStale)
			_, err := files.Get(t.Context(), "b")
			require.ErrorIs(t, err, engine.ErrNotFound)
		})
	}
}

func TestBucket_APutThatNoOtherWriterWonSucceeds(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(*http.Request) (*http.Response, error){
		"its reply is lost": func(req *http.Request) (*http.Response, error) {
			resp, err := fakeaws.Transport{}.RoundTrip(req)
			if err != nil {
				return nil, err
			}
			return refusal(http.StatusInternalServerError, "InternalError"), resp.Body.Close()
		},
		"it meets another put": func(req *http.Request) (*http.Response, error) {
			_, err := io.Copy(io.Discard, req.Body)
			return refusal(http.StatusConflict, "ConditionalRequestConflict"), err
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			emulator, b := setUp(t)
			var version engine.FileVersion
			for _, content := range []string{"created", "replaced"} {
				emulator.fault = func(req *http.Request) (*http.Response, error) {
					emulator.fault = nil
					return fault(req)
				}
				var err error
				version, err = b.Put(t.Context(), "a", strings.NewReader(content), version)
				require.NoError(t, err)
				require.Nil(t, emulator.fault, "the fault did not fire")
				stored, storedVersion := read(t, b, "a")
				require.Equal(t, content, stored)
				require.Equal(t, storedVersion, version)
			}
		})
	}
}

func TestBucket_StoresAFileForDownload(t *testing.T) {
	t.Parallel()
	emulator, b := setUp(t)
	var disposition string
	emulator.fault = func(req *http.Request) (*http.Response, error) {
		disposition = req.Header.Get("Content-Disposition")
		return fakeaws.Transport{}.RoundTrip(req)
	}
	_, err := b.Put(t.Context(), "2090-03/sales.csv", strings.NewReader("a,b"), "")
	require.NoError(t, err)
	require.Equal(t, "attachment; filename=sales.csv", disposition)

	link, err := b.Link(t.Context(), "2090-03/sales.csv")
	require.NoError(t, err)
	require.Regexp(t, "^"+sandbox.EmulatorURL()+`/\w+/2090-03/sales.csv\?.*X-Amz-Expires=300&`, link)
}

func TestBucket_OnlyAMissingFileIsNotFound(t *testing.T) {
	t.Parallel()
	emulator, b := setUp(t)
	emulator.fault = func(*http.Request) (*http.Response, error) { return refusal(http.StatusForbidden, "AccessDenied"), nil }
	_, err := b.Get(t.Context(), "a.csv")
	require.ErrorContains(t, err, "reading a.csv")
	require.NotErrorIs(t, err, engine.ErrNotFound)
	_, err = b.Put(t.Context(), "a.csv", strings.NewReader(""), "")
	require.ErrorContains(t, err, "storing a.csv")
	require.NotErrorIs(t, err, engine.ErrStale)

	_, err = bucket.New(sandbox.AWSConfig(sandbox.EmulatorURL(), emulator), "").Get(t.Context(), "a.csv")
	require.ErrorContains(t, err, "STATEMENTS_BUCKET")
}
