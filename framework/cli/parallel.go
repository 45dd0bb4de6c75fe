package cli

import (
	"context"
	"runtime"
	"sync"
)

// inOrder does the jobs 0 to n-1 on every core, and hands their results to use
// in that order, so that no output depends on the scheduler. It stops at the
// first error in that order.
func inOrder[T any](ctx context.Context, n int, do func(ctx context.Context, i int) (T, error), use func(T) error) error {
	type outcome struct {
		value T
		err   error
	}
	type job struct {
		i    int
		done chan outcome
	}
	workers := runtime.GOMAXPROCS(0)
	// Workers run this far ahead of a slow job, which bounds the results kept.
	ahead := 64 * workers
	jobs := make(chan job, ahead)

	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer close(jobs)
	defer cancel()
	for range workers {
		running.Go(func() {
			for j := range jobs {
				o := outcome{err: ctx.Err()}
				if o.err == nil {
					o.value, o.err = do(ctx, j.i)
				}
				j.done <- o
			}
		})
	}
	var waiting []job
	for next := 0; next < n || len(waiting) > 0; waiting = waiting[1:] {
		for ; next < n && len(waiting) < ahead; next++ {
			j := job{i: next, done: make(chan outcome, 1)}
			jobs <- j
			waiting = append(waiting, j)
		}
		o := <-waiting[0].done
		if o.err == nil {
			o.err = use(o.value)
		}
		if o.err != nil {
			return o.err
		}
	}
	return nil
}
