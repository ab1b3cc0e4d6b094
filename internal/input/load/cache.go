package load

import (
	"sync"

	"k8s.io/utils/lru"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// Cache keeps listings and parsed files, so that renders share them whichever path they read them
// under. It takes a source's content to stay the same while it lives. Nothing in it is ever changed by
// a render. It is bounded in bytes, and safe for concurrent use.
type Cache struct {
	lock       sync.Mutex
	entries    *lru.Cache
	size, most int64
	// turns has a channel for each entry that a render is making, which is closed when it is done.
	turns    map[string]chan struct{}
	builtins schema.Builtins
}

type cached struct {
	value any
	// cost is charged for each use, so that a limit does not depend on what happens to be cached.
	cost limit.Cost
}

// weight estimates the memory of an entry: its text, and its trees once renders have parsed them all.
func (c cached) weight() int64 {
	const perByte, perValue, perFile, overhead = 5, 120, 128, 1024
	return overhead + perByte*(c.cost.Input+c.cost.Growth) + perValue*c.cost.Values + perFile*c.cost.Files
}

// NewCache returns a cache of at most about the given number of bytes.
func NewCache(bytes int64) *Cache {
	c := &Cache{most: bytes, turns: map[string]chan struct{}{}}
	c.entries = lru.NewWithEvictionFunc(0, func(_ lru.Key, value any) {
		if entry, ok := value.(cached); ok {
			c.size -= entry.weight()
		}
	})
	return c
}

// Size returns the estimated number of bytes held.
func (c *Cache) Size() int64 {
	c.lock.Lock()
	defer c.lock.Unlock()
	return c.size
}

// MakeRoom empties the cache, and keeps it so until resume is called. Calls may not overlap.
func (c *Cache) MakeRoom() (resume func()) {
	c.lock.Lock()
	defer c.lock.Unlock()
	most := c.most
	c.entries.Clear()
	c.most = 0
	return func() {
		c.lock.Lock()
		defer c.lock.Unlock()
		c.most = most
	}
}

func (c *Cache) get(key string) (cached, bool) {
	value, _ := c.entries.Get(key)
	entry, found := value.(cached)
	return entry, found
}

func (c *Cache) put(key string, entry cached) {
	c.lock.Lock()
	defer c.lock.Unlock()
	if entry.weight() > c.most {
		return
	}
	c.entries.Remove(key)
	c.entries.Add(key, entry)
	for c.size += entry.weight(); c.size > c.most; {
		c.entries.RemoveOldest()
	}
}

// takeTurn waits until no other render is making the entry, which is then likely to be cached.
func (c *Cache) takeTurn(key string, giveUp <-chan struct{}) (end func(), ok bool) {
	for {
		c.lock.Lock()
		other, taken := c.turns[key]
		if !taken {
			c.turns[key] = make(chan struct{})
			c.lock.Unlock()
			return func() { c.endTurn(key) }, true
		}
		c.lock.Unlock()
		select {
		case <-other:
		case <-giveUp:
			return nil, false
		}
	}
}

func (c *Cache) endTurn(key string) {
	c.lock.Lock()
	defer c.lock.Unlock()
	close(c.turns[key])
	delete(c.turns, key)
}
