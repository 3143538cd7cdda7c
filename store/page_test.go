package store_test

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/rungraph/rungraph/graph"
	"github.com/rungraph/rungraph/internal/kernel/ddl"
	"github.com/rungraph/rungraph/internal/testkit/dbtest"
	"github.com/rungraph/rungraph/store"
)

var newestLeases = store.Order{Newest: "GrantedAt", Waiting: store.In("State", pending)}

// numbered returns GUIDs that every dialect sorts alike: they differ only in their last bytes.
func numbered(n int) uuid.UUID {
	return uuid.MustParse(fmt.Sprintf("00000000-0000-4000-8000-%012x", n))
}

func listOrder(a, b *lease) int {
	place := func(l *lease) (segment int, at time.Time) {
		switch {
		case l.GrantedAt != nil:
			return 1, *l.GrantedAt
		case l.State == pending:
			return 0, at
		}
		return 2, at
	}
	aSegment, aTime := place(a)
	bSegment, bTime := place(b)
	return cmp.Or(aSegment-bSegment, bTime.Compare(aTime), cmp.Compare(b.ID.String(), a.ID.String()))
}

func ids(rows []*lease) (list []uuid.UUID) {
	for _, row := range rows {
		list = append(list, row.ID)
	}
	return list
}

// walk pages through the first key's list. Any other keys only make the statement a batch.
func walk[T store.Row](t *testing.T, q store.Query[T], order store.Order, size int, columns []string, keys ...store.Key) (rows []*T) {
	t.Helper()
	for after := ""; ; {
		pages, err := q.PageEach(t.Context(), order, size, after, columns, keys)
		if err != nil {
			t.Fatal(err)
		}
		page := pages[0]
		if rows = append(rows, page.Rows...); !page.More {
			return rows
		}
		if len(page.Rows) != size {
			t.Fatalf("a page of %d, with more behind it, has %d rows", size, len(page.Rows))
		}
		after = page.Cursor(page.Rows[size-1])
	}
}

func TestPagesAgreeWithSortingEverything(t *testing.T) {
	db := openCapacity(t, store.Config{})
	random := rand.New(rand.NewPCG(3, 4))
	states := []leaseState{pending, granted, released, denied}
	var rows []*lease
	for _, n := range random.Perm(150) {
		rows = append(rows, newLease(func(l *lease) {
			l.ID, l.ProjectID, l.State, l.GrantedAt = numbered(n), fmt.Sprint("p", random.IntN(3)), states[random.IntN(4)], nil
			if l.State == granted || l.State == released {
				l.GrantedAt = new(noon.Add(time.Duration(random.IntN(12)) * 250 * time.Millisecond))
			}
		}))
	}
	insert(t, db, "acme", rows...)
	slices.SortFunc(rows, listOrder)

	for _, filter := range [][]leaseState{nil, {pending}, {granted, pending, granted}, {denied, released}, {"UNKNOWN", denied}} {
		for _, keys := range [][]store.Key{{{}}, {{"p1"}}, {{"p1"}, {"p2"}, {"absent"}}} {
			var columns []string
			if keys[0][0] != nil {
				columns = []string{"ProjectId"}
			}
			want := slices.DeleteFunc(slices.Clone(rows), func(l *lease) bool {
				return (filter != nil && !slices.Contains(filter, l.State)) || (columns != nil && l.ProjectID != "p1")
			})
			for _, size := range []int{1, 7, 1000} {
				got := walk(t, store.From[lease](db.Tenant("acme")).Where(store.IfAny("State", filter)), newestLeases, size, columns, keys...)
				if !slices.Equal(ids(got), ids(want)) {
					t.Errorf("states %v, keys %v, pages of %d:\n got %v\nwant %v", filter, keys, size, ids(got), ids(want))
				}
			}
		}
	}
}

// SQL Server orders GUIDs by their last six bytes, so only SQL may compare a cursor's.
func TestPagesOfRandomGUIDsLoseAndRepeatNothing(t *testing.T) {
	db := openCapacity(t, store.Config{})
	var rows []*lease
	for range 60 {
		rows = append(rows, newLease(nil))
	}
	insert(t, db, "acme", rows...)
	q := store.From[lease](db.Tenant("acme"))
	whole, paged := walk(t, q, newestLeases, 100, nil, store.Key{}), walk(t, q, newestLeases, 7, nil, store.Key{})
	if len(whole) != len(rows) || !slices.Equal(ids(whole), ids(paged)) {
		t.Errorf("one page has %v\nand pages of 7 have %v", ids(whole), ids(paged))
	}
}

func TestPagesFollowTheInstantWhateverItsOffsetOrPrecision(t *testing.T) {
	url := dbtest.URL(t)
	db := openCapacity(t, store.Config{URL: url})
	newestFirst := []string{
		"2026-01-01T07:00:01Z", "2026-01-01T07:00:00.999999Z", "2026-01-01 12:45:00.5+05:45",
		"2026-01-01T07:00:00.000002Z", "2025-12-31T23:00:00.000001-08:00", "2026-01-01T12:00:00+05:45",
	}
	if dbtest.Dialect() == ddl.SQLite { // PostgreSQL, and Babelfish on it, keep only microseconds
		newestFirst = append(newestFirst, "2026-01-01T06:00:00.0000002Z", "2026-01-01T06:00:00.0000001Z", "2026-01-01 06:00:00")
	}
	var want []uuid.UUID
	for n, at := range newestFirst {
		want = append(want, numbered(n))
		dbtest.Exec(t, url, fmt.Sprintf(`INSERT INTO "CapacityLeases" ("LeaseId", "TenantId", "ProjectId", "HolderKind", "HolderId", "PoolId", "Cpu", "MemoryGb", "State", "GrantedAt")
			VALUES ('%s', 'acme', 'p', 'Run', 'h', 'default', 1, 1, 2, '%s')`, numbered(n), at))
	}
	if got := ids(walk(t, store.From[lease](db.Tenant("acme")), newestLeases, 1, nil, store.Key{})); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestAListByAKeyOfTwoColumns(t *testing.T) {
	db := dbtest.Open(t, "tools", store.Config{})
	want := []string{"a 1", "a 2", "b 1", "b 10", "b 2", "c 1"}
	for _, i := range rand.Perm(len(want)) {
		insert(t, db, "acme", &toolFlags{ToolID: want[i][:1], Version: want[i][2:]})
	}
	for _, descending := range []bool{false, true} {
		var got []string
		for _, tool := range walk(t, store.From[toolFlags](db.Tenant("acme")), store.Order{Descending: descending}, 1, nil, store.Key{}) {
			got = append(got, tool.ToolID+" "+tool.Version)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		slices.Reverse(want)
	}
}

// Whatever a client sends as a cursor, the answer is a page or an error that names the argument.
func FuzzCursor(f *testing.F) {
	db := openCapacity(f, store.Config{})
	insert(f, db, "acme", newLease(nil))
	id := uuid.NewString()
	for _, seed := range []string{
		"1\x00CapacityLeases\x001\x002026-01-01T12:00:00Z\x00" + id, "1\x00CapacityLeases\x000\x00" + id, "1\x00WorkerPools\x001\x00it's",
		"2\x00CapacityLeases\x000\x00" + id, "1\x00CapacityLeases\x001\x000000-01-01T00:00:00Z\x00" + id, "1\x00WorkerPools\x001\x00\xff", "x",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, cursor := range []string{text, base64.RawURLEncoding.EncodeToString([]byte(text))} {
			_, ofLeases := store.From[lease](db.Tenant("acme")).Page(t.Context(), newestLeases, 1, cursor)
			_, ofPools := store.From[workerPool](db.Tenant("acme")).Page(t.Context(), store.Order{}, 1, cursor)
			for _, err := range []error{ofLeases, ofPools} {
				if coded, ok := errors.AsType[*graph.Error](err); err != nil && (!ok || coded.Argument != "after") {
					t.Errorf("%q: %v", cursor, err)
				}
			}
			if cursor != "" && ofLeases == nil && ofPools == nil {
				t.Errorf("%q is a cursor of two lists", cursor)
			}
		}
	})
}
