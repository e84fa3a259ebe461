package simulator

// RareWorlds are worlds of seed 1 that fail if some safeguard is removed, and
// that a short run does not reach. The tests replay them as regressions.
//
// A change to the calls that the code makes reshuffles every world. The mutants
// command then searches again, slowly, and prints the numbers to put here.
func RareWorlds() []int {
	return []int{
		56,    // a stale lock holder recorded old news
		496,   // one sum of stray money had two cases
		1251,  // a resend's refusal passed for that of the first send
		1341,  // Toss forgot a 5xx under its key, and paid a refund twice
		17020, // a refund was paid after an undone deposit, with no alarm
		38509, // the audit took a console refund for one of the day before
	}
}
