package simulator

// RareWorlds are worlds of seed 1 that fail if some safeguard is removed, and
// that a short run does not reach. The tests replay them as regressions.
//
// A change to the calls that the code makes reshuffles every world. The mutants
// command then searches again, slowly, and prints the numbers to put here.
func RareWorlds() []int {
	return []int{
		496,   // one sum of stray money had two cases
		726,   // a resend's refusal passed for that of the first send
		3325,  // Toss forgot a 5xx under its key, and paid a refund twice
		17020, // a refund was paid after an undone deposit, with no alarm
	}
}
