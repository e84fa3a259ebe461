package simulator

// RareWorlds are worlds of seed 1 that fail if some safeguard is removed, and
// that a short run does not reach. The tests replay them as regressions.
//
// A change to the calls that the code makes reshuffles every world. The mutants
// command then searches again, slowly, and prints the numbers to put here.
func RareWorlds() []int {
	return []int{}
}
