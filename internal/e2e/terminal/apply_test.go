//go:build unix

package terminal_test

import (
	"fmt"
	"strings"
	"testing"
)

const platform = `pools:
  - id: default
    node_cpu: 4.0
    node_memory_gb: 8
    node_price_per_hour_usd: 0.50
    max_size: 9
  - {id: "007", kind: build, node_cpu: 1, node_memory_gb: 1, max_size: 2, start_size: 0}
quotas:
  - concurrent_runs: 10
  - {project: "no", concurrent_runs: 0, borrow_runs: 2, cpu_per_attempt: 1.50}
products:
  - {id: shop, gates: [Reviewed, known_origin]}
  - {id: blog, gates: []}
`

const unchanged = "Nothing to change.\n"

func TestApplyAndExportSettle(t *testing.T) {
	d := open(t)
	var many strings.Builder
	for i := range 520 {
		fmt.Fprintf(&many, "  - {project: p%d, max_priority: %d}\n", i, i)
	}
	d.write("platform.yaml", strings.Replace(platform, "products:", many.String()+"products:", 1))
	preview := d.sh("rungraph apply -f platform.yaml --dry-run")
	d.says(preview, "~ pool default\n    - node_cpu: 2\n    - max_size: 1\n    + node_cpu: 4\n", "+ quota of the tenant", "+ gates of shop")
	if applied := d.sh("rungraph apply -f platform.yaml"); applied != preview {
		t.Errorf("%s is not the preview", applied)
	}
	if again := d.sh("rungraph apply -f platform.yaml --prune; rungraph export >now.yaml; rungraph apply -f now.yaml --prune"); again != unchanged+unchanged {
		t.Error(again)
	}
	d.says(d.sh("rungraph list pools"), "1 of 9", "0 of 2")

	d.write("less.yaml", "pools: [{id: '007', kind: build, node_cpu: 1, node_memory_gb: 1, max_size: 2}]\nproducts: []\n")
	if pruned := d.sh("rungraph apply -f less.yaml; rungraph apply -f less.yaml --prune"); pruned != unchanged+"- pool default\n- gates of shop\n" {
		t.Error(pruned)
	}
	d.says(d.exits(1, "rungraph apply -f now.yaml"), "the pool default is retired")
}

func TestOneBadEntryChangesNothing(t *testing.T) {
	d := open(t)
	before := d.sh("rungraph export")
	for _, c := range [][3]string{
		{"max_size: 2,", "max_size: 2, min_size: 3,", "bad.yaml:7: pool 007: "},
		{"node_cpu: 1, ", "", "bad.yaml:7: pool 007: node_cpu"},
		{"kind: build", "knid: build", `bad.yaml:7: unknown key "knid"`},
		{"concurrent_runs: 0, ", "", "bad.yaml:10: quota of project no: "},
		{"1.50", "'1,5'", "bad.yaml:10: "},
		{`project: "no", `, "", "bad.yaml:10: quota of the tenant is also at bad.yaml:9"},
		{"Reviewed", "liked", `bad.yaml:12: `},
		{"id: shop", "id: " + strings.Repeat("x", 300), "bad.yaml:12: "},
	} {
		d.write("bad.yaml", strings.Replace(platform, c[0], c[1], 1))
		d.says(d.exits(1, "rungraph apply -f bad.yaml"), c[2])
	}
	if after := d.sh("rungraph export"); after != before {
		t.Error(after)
	}
}
