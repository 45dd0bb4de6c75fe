package framework

import "slices"

// Load is one read of the storage, as a recording keeps it.
type Load struct {
	_      struct{}
	Key    string
	Value  []byte
	Failed bool
}

// Save is a write to the storage, which whoever drives the match applies after
// recording its step. An empty Value deletes the key.
type Save struct {
	_     struct{}
	Key   string
	Value []byte
}

// Load returns a copy of what is stored under key, or nil if nothing is. It
// sees this step's own saves. The only error is [ErrStorage]; its cause is
// logged. What it returns is recorded, so a replay needs no storage.
func (c *Context) Load(key string) ([]byte, error) {
	checkKey(key)
	for _, s := range slices.Backward(c.saves) {
		if s.Key == key {
			return cloneOrNil(s.Value), nil
		}
	}
	load := Load{Key: key}
	if c.storage != nil {
		if value, err := c.storage(key); err != nil {
			c.logger.Error("storage load failed", "key", key, "error", err)
			load.Failed = true
		} else {
			load.Value = cloneOrNil(value)
		}
	}
	// Recorded before the limit is applied, so that a replay passes it too.
	load.Value = load.Value[:min(len(load.Value), maxStepBytes+1)]
	c.loads = append(c.loads, load)
	c.chargeLimits(len(key) + len(load.Value))
	if load.Failed {
		return nil, ErrStorage
	}
	return cloneOrNil(load.Value), nil
}

// Save stores a copy of value under key once this step is accepted and
// recorded; an empty value deletes the key. A replay saves nothing. Between
// matches the last save wins, so keep totals that several matches add to in the
// embedding server.
func (c *Context) Save(key string, value []byte) {
	checkKey(key)
	c.chargeLimits(len(key) + len(value))
	c.saves = append(c.saves, Save{Key: key, Value: c.copyToArena(value)})
}

// cloneOrNil makes empty and nil the same, as they are once recorded. A game
// that told them apart would replay differently.
func cloneOrNil(b []byte) []byte {
	if len(b) == 0 {
		return nil
	}
	return slices.Clip(slices.Clone(b))
}
