package terminal

import (
	"fmt"
	"io"
	"sync"
)

// output remembers the first write that failed, and takes none after it, so that
// what was written has no gap. It is safe for concurrent use.
type output struct {
	mu  sync.Mutex
	w   io.Writer
	err error
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err != nil {
		return 0, o.err
	}
	n, err := o.w.Write(data)
	if err != nil {
		o.err = fmt.Errorf("the output is incomplete: %w", err)
	}
	return n, o.err
}

func (o *output) failure() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.err
}
