package store

import (
	"strings"
	"testing"
)

func FuzzConnectionString(f *testing.F) {
	f.Add(`Server=tcp:db,1433;Initial Catalog='a;b';User ID=u;Password="p""q";Encrypt=False`)
	f.Add(`sqlserver://u:p@db?database=a`)
	f.Fuzz(func(t *testing.T, text string) {
		const secret = "hunter2secret"
		if _, err := readSQLServerSettings("Password=" + secret + ";" + text); err != nil && strings.Contains(err.Error(), secret) && !strings.Contains(text, secret) {
			t.Errorf("the error shows the password: %v", err)
		}
	})
}
