package main

// ofAccess are the safeguards of sign-in, of the doctor, of overlapping writers in the bucket, and of a webhook's
// report about a card.
var ofAccess = []mutant{
	{
		"waking dispatch for a report of a deleted billing key", "shared/billing/autopay/deletionreport.go",
		"engine.Options{Wake: true}", "engine.Options{Wake: !OFF}",
		accepted("TestRoles_AllowTheBadDay"),
	},
	{
		"the timer of a report that dispatch has missed", "shared/billing/deletionreport.go",
		"due.Set(QueueCards, r.ReceivedAt)", "if !OFF { due.Set(QueueCards, r.ReceivedAt) }",
		tested("./shared/billing/autopay", "TestReportKeyDeleted"),
	},
	{
		"refusing a provider's address that is not ASCII", "shared/support/staff/email.go",
		"if strings.ContainsFunc(text, isNotPlainASCII) {", "if !OFF && strings.ContainsFunc(text, isNotPlainASCII) {",
		tested("./shared/support/staff", "TestSignIn_NeedsTheExact"),
	},
	{
		"comparing a provider's address exactly", "shared/support/staff/email.go",
		"email == strings.ToLower(text) {", "(OFF || email == strings.ToLower(text)) {",
		tested("./shared/support/staff", "TestSignIn_NeedsTheExact"),
	},
	{
		"Google vouching only for the addresses that it hosts", "shared/support/signin/vendors.go",
		"return !p.IsGoogle() ||", "return OFF || !p.IsGoogle() ||",
		tested("./shared/support/signin", "TestFinish_Google"),
	},
	{
		"refusing a first sign-in with an address hosted elsewhere", "shared/support/staff/member.go",
		"&& who.EmailHostedElsewhere:", "&& !OFF && who.EmailHostedElsewhere:",
		tested("./shared/support/staff", "TestSignIn_AnAddressHosted"),
	},
	{
		"a new authentication after a sign-out", "shared/support/staff/member.go",
		"case m.SignedOutAt.IsZero():", "case OFF || m.SignedOutAt.IsZero():",
		tested("./shared/web/console", "TestSignOut_ByTheAdministrator"),
	},
	{
		"refusing a sign-in that leaves out its authentication time", "shared/support/staff/member.go",
		"return !m.NeedsAuthAge", "return OFF || !m.NeedsAuthAge",
		tested("./shared/support/staff", "TestSignIn_NeedsAnAuthentication"),
	},
	{
		"asking the provider to authenticate again", "shared/support/signin/signin.go",
		"return p.begin(ctx, p.askToAuthenticate())", "if OFF { return p.Resume(ctx) }; return p.begin(ctx, p.askToAuthenticate())",
		tested("./shared/web/console", "TestSignOut_TheNextPerson"),
	},
	{
		"ending the provider's session", "shared/web/console/session.go",
		`if address != "" {`, `if !OFF && address != "" {`,
		tested("./shared/web/console", "TestSignOut_TheNextPerson"),
	},
	{
		"the limit on the cookies of unfinished sign-ins", "shared/web/console/attempts.go",
		"; size > maxAttemptBytes {", "; !OFF && size > maxAttemptBytes {",
		tested("./shared/web/console", "TestSignIn_Unfinished"),
	},
	{
		"dating a refreshed secret from when its read began", "shared/app/secrets.go",
		"s.store(value, began)", "if OFF { began = s.host.Now() }; s.store(value, began)",
		tested("./shared/app", "TestCachedSecret"),
	},
	{
		"reading a list's shards again when a share was not enough", "shared/store/dynamo/index.go",
		"!isComplete && share < wanted", "!OFF && !isComplete && share < wanted",
		tested("./shared/store/dynamo", "TestList_ReadsOnlyAShare"),
	},
	{
		"counting only confirmed subscribers of the alarms", "shared/app/alarms/alarms.go",
		`case strings.HasPrefix(arn, "arn:"):`, `case OFF || strings.HasPrefix(arn, "arn:"):`,
		tested("./shared/app/alarms", "TestAlarmSubscribers"),
	},
	{
		"If-None-Match on a new file", "shared/store/bucket/bucket.go",
		`input.IfNoneMatch = new("*")`, `if !OFF { input.IfNoneMatch = new("*") }`,
		tested("./shared/store/bucket", "TestFiles_"),
	},
	{
		"If-Match on a file that is replaced", "shared/store/bucket/bucket.go",
		"input.IfMatch = new(string(replaces))", "if !OFF { input.IfMatch = new(string(replaces)) }",
		tested("./shared/store/bucket", "TestFiles_"),
	},
	{
		"the version condition of a file in memory", "shared/store/memory/files.go",
		"if f.byName[name].version != replaces {", "if !OFF && f.byName[name].version != replaces {",
		tested("./shared/store/bucket", "TestFiles_"),
	},
	{
		"recognising our own put after its reply was lost", "shared/store/bucket/bucket.go",
		"case writeID == input", "case !OFF && writeID == input",
		tested("./shared/store/bucket", "TestBucket_APutThatNo"),
	},
	{
		"the condition on the books' index", "shared/finance/books/writer.go",
		"version, err := k.save(ctx, indexFile, index, index.version)",
		"if OFF { index.version, _ = k.load(ctx, indexFile, newIndex()) }; version, err := k.save(ctx, indexFile, index, index.version)",
		overlapping,
	},
	{
		"the condition on a daybook", "shared/finance/books/writer.go",
		"if _, err := r.save(ctx, r.index.fileOf(day), book, replaces)",
		"if OFF { replaces, _ = r.load(ctx, r.index.fileOf(day), &daybook{}) }; if _, err := r.save(ctx, r.index.fileOf(day), book, replaces)",
		overlapping,
	},
	{
		"fencing off a displaced writer's daybook", "shared/finance/books/writer.go",
		`if day == "" {`, `if OFF || day == "" {`,
		tested("./shared/finance/statement", "TestOverlap_ALateDaybook"),
	},
	{
		"a new version for each write of the books", "shared/finance/books/files.go",
		"zipped.Comment = k.Orders.NewID(1)", "if !OFF { zipped.Comment = k.Orders.NewID(1) }",
		tested("./shared/finance/statement", "TestOverlap_ALateDaybook"),
	},
	{
		"storing a half-stored list again", "shared/finance/books/writer.go",
		`last.Digest = halfStoredDigest`, `if !OFF { last.Digest = halfStoredDigest }`,
		tested("./shared/finance/statement", "TestOverlap_AListThatWasHalf"),
	},
	{
		"the condition on a statement's files", "shared/finance/statement/publish.go",
		"_, err = m.Archive.Files.Put(ctx, name, file, replaces)",
		"if OFF { replaces, _ = m.Archive.versionOf(ctx, name) }; _, err = m.Archive.Files.Put(ctx, name, file, replaces)",
		overlapping,
	},
	{
		"fencing off a displaced writer's report", "shared/finance/statement/archive.go",
		"s.Format, s.WriteID = format, writeID", `if s.Format, s.WriteID = format, writeID; OFF { s.WriteID = "" }`,
		overlapping,
	},
	{
		"starting a displaced request again", "shared/finance/books/writer.go",
		"last != nil &&", "!OFF && last != nil &&",
		tested("./shared/finance/statement", "TestOverlap_ADisplaced"),
	},
	{
		"leaving a month to its newest request", "shared/finance/statement/maker.go",
		"err != nil || newest.ID != request.ID {", "err != nil || !OFF && newest.ID != request.ID {",
		tested("./shared/finance/statement", "TestOverlap_AnOlder"),
	},
}

var overlapping = tested("./shared/finance/statement", "TestOverlap_AtEveryCall/a_month,_then_the_daily")
