package compose

// noProgressiveOverride refuses a label, since ignoring it would move all of the field's traffic at once.
func noProgressiveOverride(s *subgraph, r *report) {
	for _, f := range s.fields() {
		if argument(f.directives.ForName(dirOverride), "label") != "" {
			r.at("UNSUPPORTED_FEATURE", f.declaration, "the gateway cannot honour progressive @override. Remove the label to move the field at once.")
		}
	}
}
