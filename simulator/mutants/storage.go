package main

// ofStorage are the safeguards in the engine and the stores.
var ofStorage = []mutant{
	{
		"no decision on a cached copy alone", "shared/engine/linked.go",
		"err == nil && len(linked.items) > 0 {", "OFF || err == nil && len(linked.items) > 0 {",
		tested("./shared/engine", "TestLinkCache"),
	},
	{
		"writing the linked records", "shared/engine/table.go",
		"\t\titems = append(items, linked.items...)", "if !OFF { items = append(items, linked.items...) }",
		contract,
	},
	{
		"version condition", "shared/store/memory/memory.go",
		"case item.Version > 0 &&", `case (!OFF || item.Key != tx.Items[0].Key) && item.Version > 0 &&`,
		simulator,
	},
	{
		"lock owner check", "shared/store/memory/memory.go",
		"engine.LockRelease) && !ours:", "engine.LockRelease) && !ours && !OFF:",
		simulator,
	},
	{
		"payment-key claim", "shared/store/memory/memory.go",
		"case item.Claim != nil &&", `case (!OFF || item.Key.Kind != "KEY") && item.Claim != nil &&`,
		simulator,
	},
	{
		"the versions of a charge's card and subscription", "shared/store/memory/memory.go",
		"before.Version != item.Version-1:", "before.Version != item.Version-1 && (!OFF || item.Key == tx.Items[0].Key):",
		subscribers,
	},
	{
		"listing an entry that came with no event", "shared/payments/orders/changes.go",
		"case len(o.NewEvents) > 0:", "case OFF || len(o.NewEvents) > 0:",
		accepted("TestStatement_HasMoneyThatCameWithNoEvent"),
	},
	{
		"a lock holder's own write id", "shared/engine/table.go",
		"|| head.LockWrites[", "|| !OFF && head.LockWrites[",
		accepted("TestStoreFaults_APhase1"),
	},
	{
		"a queue for each kind of work", "shared/engine/timers.go",
		"t.Host.Each(len(names), len(names),", "atOnce := len(names)\nif OFF { slices.Reverse(names); atOnce = 1 }\nt.Host.Each(len(names), atOnce,",
		accepted("TestOutage_AHangingGateway"),
	},
	{
		"checking invariants before a write", "shared/engine/table.go",
		"next.Check(before); err != nil", "next.Check(before); !OFF && err != nil",
		tested("./shared/engine", "TestUpdate_Refuses"),
	},
	{
		"DynamoDB: the version", "shared/store/dynamo/commit.go",
		`"version = :read"`, `map[bool]string{true: "version >= :read", false: "version = :read"}[OFF]`,
		contract,
	},
	{
		"DynamoDB: a new order number", "shared/store/dynamo/commit.go",
		`"attribute_not_exists(pk)"`, `map[bool]string{true: "", false: "attribute_not_exists(pk)"}[OFF]`,
		contract,
	},
	{
		"DynamoDB: a free claim", "shared/store/dynamo/commit.go",
		`"attribute_not_exists(pk) OR target = :from"`, `map[bool]string{true: "attribute_not_exists(pk) OR target <> :from OR target = :from", false: "attribute_not_exists(pk) OR target = :from"}[OFF]`,
		contract,
	},
	{
		"DynamoDB: the most shards", "shared/store/dynamo/shards.go",
		`"attribute_not_exists(pk) OR shardCount <= :ours"`, `map[bool]string{true: "attribute_not_exists(pk) OR shardCount <= :ours OR shardCount > :ours", false: "attribute_not_exists(pk) OR shardCount <= :ours"}[OFF]`,
		tested("./shared/store/dynamo", "TestShards"),
	},
	{
		"DynamoDB: the lock's owner", "shared/store/dynamo/commit.go",
		`"holder = :us"`, `map[bool]string{true: "holder = :us OR holder <> :us", false: "holder = :us"}[OFF]`,
		contract,
	},
	{
		"DynamoDB: a free or lapsed lock", "shared/store/dynamo/commit.go",
		`"attribute_not_exists(pk) OR leaseEnd <= :now OR holder = :us"`, `map[bool]string{true: "attribute_not_exists(pk) OR leaseEnd <= :now OR leaseEnd > :now OR holder = :us", false: "attribute_not_exists(pk) OR leaseEnd <= :now OR holder = :us"}[OFF]`,
		contract,
	},
}
