package statement

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"hanbeon/shared/engine"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/finance/books"
)

// Kind is that of the stored requests. They all share one partition key, so the
// table's stream hands them over one at a time, and the books have one writer.
const Kind = "STATEMENT"

// RequestPart starts the sort key of a stored request, which goes on with its month.
const RequestPart = "REQUEST#"

// DailyPart is the sort key of the request that each morning makes, which is for no one month.
const DailyPart = RequestPart + "daily"

// Request asks for the books to be brought up to date, and a month's statement made.
type Request struct {
	ID string    `store:"id"`
	At time.Time `store:"at"`
	// Again asks for the month's orders and lists to be read afresh.
	Again bool `store:"again,omitempty"`
	// Invocations counts the invocations that ran out of time on this request.
	Invocations int    `store:"invocations,omitempty"`
	Wake        string `store:"wake"`
}

// Progress is how far the work on a request has come.
type Progress struct {
	Answers string    `store:"answers"`
	At      time.Time `store:"at"`
	Text    string    `store:"text"`
	Failed  bool      `store:"failed,omitempty"`
}

// stored is the content of a month's report.json: the report, and what tells whether it is out of date.
type stored struct {
	Format int    `json:"format"`
	Report Report `json:"report"`
	Digest string `json:"digest"`
	// Answers is the ID of the latest request that it answers.
	Answers string `json:"answers"`
}

const format = 1

// Archive keeps statements and the requests for them.
type Archive struct {
	Documents engine.Documents
	Files     engine.Files
}

var dailyKey = engine.Key{Kind: Kind, Part: DailyPart}

func requestKey(month books.Month) engine.Key {
	return engine.Key{Kind: Kind, Part: RequestPart + string(month)}
}

func progressKey(month books.Month) engine.Key {
	return engine.Key{Kind: Kind, Part: "PROGRESS#" + string(month)}
}

// SaveRequest stores a month's request, which starts the work.
func (a Archive) SaveRequest(ctx context.Context, month books.Month, request Request) error {
	return a.saveRequest(ctx, requestKey(month), request)
}

// saveRequest wakes the audit's function. A table's stream allows only two
// readers, so statements cannot have one of their own.
func (a Archive) saveRequest(ctx context.Context, key engine.Key, request Request) error {
	request.Wake = audit.Wake
	return a.Documents.Save(ctx, key, request)
}

// Request returns a month's latest request, or the zero one.
func (a Archive) Request(ctx context.Context, month books.Month) (Request, error) {
	return a.loadRequest(ctx, requestKey(month))
}

func (a Archive) loadRequest(ctx context.Context, key engine.Key) (request Request, _ error) {
	err := a.Documents.Load(ctx, key, &request)
	return request, ignoreNotFound(err)
}

// SaveProgress stores how far a month's request has come.
func (a Archive) SaveProgress(ctx context.Context, month books.Month, progress Progress) error {
	return a.Documents.Save(ctx, progressKey(month), progress)
}

// Progress returns how far a month's request has come, or the zero value.
func (a Archive) Progress(ctx context.Context, month books.Month) (progress Progress, _ error) {
	err := a.Documents.Load(ctx, progressKey(month), &progress)
	return progress, ignoreNotFound(err)
}

func reportFile(month books.Month) string { return "statements/" + string(month) + "/report.json" }

// load returns a month's latest statement, or the zero one.
func (a Archive) load(ctx context.Context, month books.Month) (s stored, _ error) {
	file, err := a.Files.Get(ctx, reportFile(month))
	if err != nil {
		return s, ignoreNotFound(err)
	}
	defer file.Close()
	if err = json.NewDecoder(file).Decode(&s); err == nil && s.Format != format {
		err = fmt.Errorf("it has format %d, and this release reads %d", s.Format, format)
	}
	if err != nil {
		return s, fmt.Errorf("reading the statement of %s: %w", month, err)
	}
	return s, nil
}

func (a Archive) save(ctx context.Context, s stored) error {
	s.Format = format
	encoded, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return a.Files.Put(ctx, reportFile(s.Report.Month), bytes.NewReader(encoded))
}

func ignoreNotFound(err error) error {
	if errors.Is(err, engine.ErrNotFound) {
		return nil
	}
	return err
}
