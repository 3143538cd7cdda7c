package compose

import "slices"

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func every[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// union appends the items that set lacks.
func union[T comparable](set []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(set, item) {
			set = append(set, item)
		}
	}
	return set
}

func intersection[T comparable](a, b []T) []T {
	return filter(a, func(item T) bool { return slices.Contains(b, item) })
}

func isSubset[T comparable](part, whole []T) bool {
	return every(part, func(item T) bool { return slices.Contains(whole, item) })
}
