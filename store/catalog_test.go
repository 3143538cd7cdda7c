package store

import (
	"testing"

	"github.com/rungraph/rungraph/internal/kernel/ddl"
)

func TestDeclaredTypes(t *testing.T) {
	for declared, want := range map[string]struct {
		kind ddl.Type
		size string
	}{
		"nvarchar(max)": {ddl.Text, "max"}, "character varying(64)": {ddl.Text, "64"},
		"numeric(6,2)": {ddl.Decimal, "6,2"}, "DECIMAL(6, 2)": {ddl.Decimal, "6,2"},
		"timestamp(3) with time zone": {ddl.Time, "3"}, "datetimeoffset": {ddl.Time, ""},
		"datetime2": {"datetime2", ""}, "uniqueidentifier": {ddl.GUID, ""}, "rowversion": {ddl.RowVersion, ""},
	} {
		if kind, size := parseType(declared); kind != want.kind || size != want.size {
			t.Errorf("%s: %s, %q", declared, kind, size)
		}
	}
}
