package books

import "slices"

// getOrAdd returns m[key]. If the key is missing, it first adds a zero value.
func getOrAdd[K comparable, V any](m map[K]*V, key K) *V {
	value := m[key]
	if value == nil {
		value = new(V)
		m[key] = value
	}
	return value
}

// union returns the strings of all the lists, sorted and without repeats.
func union(lists ...[]string) []string {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// count returns how many elements match.
func count[T any](all []T, matches func(T) bool) (n int) {
	for _, each := range all {
		if matches(each) {
			n++
		}
	}
	return n
}
