package cache

import (
	"errors"
	"sync"
	"testing"
	"testing/synctest"
)

func TestCacheIsBoundedInBytes(t *testing.T) {
	c := New[int, int](100)
	isKept := func(key, bytes int, failure error) bool {
		kept := true
		value, err := c.GetOrBuild(key, func() (int, int, error) {
			kept = false
			return key, bytes, failure
		})
		if value != key || !errors.Is(err, failure) || c.size > 100 {
			t.Fatalf("get(%d) = %d, %v, with %d bytes kept", key, value, err, c.size)
		}
		return kept
	}
	for key := range 1000 {
		isKept(key, 30, nil)
		isKept(0, 30, nil)
	}
	if !isKept(0, 30, nil) || !isKept(999, 30, nil) || isKept(1, 30, nil) {
		t.Error("the cache does not keep just the most recently used")
	}
	for range 2 {
		if isKept(-1, 60, nil) || !isKept(1, 30, nil) {
			t.Error("a giant was kept")
		}
		if isKept(-2, 1, errors.New("invalid")) {
			t.Error("a failure was kept")
		}
	}
}

func TestConcurrentMissesBuildOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New[string, int](100)
		var group sync.WaitGroup
		builds, release := 0, make(chan struct{})
		for range 20 {
			group.Go(func() {
				value, err := c.GetOrBuild("board", func() (int, int, error) {
					builds++
					<-release
					return 7, 1, nil
				})
				if value != 7 || err != nil {
					t.Errorf("got %d, %v", value, err)
				}
			})
		}
		synctest.Wait()
		close(release)
		if group.Wait(); builds != 1 {
			t.Errorf("built %d times", builds)
		}
	})
}

func TestPutReplacesAValueAndItsSize(t *testing.T) {
	c := New[string, int](100)
	c.Put("other", 0, 50)
	for value := range 10 {
		c.Put("key", value, 50)
	}
	if _, ok := c.Get("other"); !ok {
		t.Error("a replaced value still takes room")
	}
	if value, _ := c.Get("key"); value != 9 {
		t.Errorf("got %d, not the last value", value)
	}
	c.Put("key", 10, 51)
	if value, ok := c.Get("key"); ok {
		t.Errorf("got %d after a value that is too large to keep", value)
	}
}
