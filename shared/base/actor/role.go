package actor

// Role is a named set of permissions, which a member of staff is given. A use case names the smallest role that may
// run it. The roles are not a ladder: Support and Accountant each have a permission that the other lacks.
type Role string

// The roles.
const (
	// Viewer may only read.
	Viewer Role = "viewer"
	// Accountant may also read statements, and moves no money.
	Accountant Role = "accountant"
	// Support may read, and act on orders and cases.
	Support Role = "support"
	// Finance may do all of that, make a statement again, and take back a refund that was never paid.
	Finance Role = "finance"
)

// Roles lists the roles.
func Roles() []Role { return []Role{Viewer, Accountant, Support, Finance} }

// permissions is a set, with one bit for each permission.
type permissions uint8

const (
	readRecords permissions = 1 << iota
	readStatements
	changeRecords
	correctBooks
)

var permissionsOf = map[Role]permissions{
	Viewer:     readRecords,
	Accountant: readRecords | readStatements,
	Support:    readRecords | changeRecords,
	Finance:    readRecords | readStatements | changeRecords | correctBooks,
}

// includes reports whether r has every permission of other. No role includes an unknown role, so a mistyped name
// grants nothing.
func (r Role) includes(other Role) bool {
	needed, known := permissionsOf[other]
	return known && permissionsOf[r]&needed == needed
}
