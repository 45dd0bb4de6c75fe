package disk

import (
	"errors"
	"os"
	"sync"
	"syscall"
)

// ReserveSize is how many file descriptors a [Reserve] keeps.
const ReserveSize = 16

// Reserve is a disk for files that are open only briefly. It holds some file
// descriptors back for them, so that rooms can go on writing when sockets have
// taken all the others. A host can limit only its own sockets, not those of the
// HTTP server around it.
type Reserve struct {
	Disk

	mu       sync.Mutex
	spares   []File
	want     int
	lent     int       // spares that were closed for a file which is still open
	returned sync.Cond // one of those has been closed
}

// NewReserve returns a full reserve, which the caller closes.
func NewReserve(d Disk) *Reserve {
	r := &Reserve{Disk: d, want: ReserveSize}
	r.returned.L = &r.mu
	r.refill()
	return r
}

func (r *Reserve) refill() {
	for len(r.spares)+r.lent < r.want {
		spare, err := r.Disk.OpenFile(os.DevNull, os.O_RDONLY)
		if err != nil {
			return
		}
		r.spares = append(r.spares, spare)
	}
}

func outOfDescriptors(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)
}

// OpenFile gives up a spare descriptor if there is no other.
func (r *Reserve) OpenFile(path string, flag int) (File, error) {
	file, err := r.Disk.OpenFile(path, flag)
	r.mu.Lock()
	defer r.mu.Unlock()
	// A socket may take the descriptor first, and the next spare is then tried.
	for outOfDescriptors(err) && len(r.spares)+r.lent > 0 {
		if len(r.spares) == 0 {
			r.returned.Wait()
			continue
		}
		last := len(r.spares) - 1
		_ = r.spares[last].Close() // nothing was written to it
		r.spares = r.spares[:last]
		if file, err = r.Disk.OpenFile(path, flag); err == nil {
			r.lent++
			return borrowed{file, r}, nil
		}
	}
	r.refill()
	return file, err
}

type borrowed struct {
	File
	reserve *Reserve
}

func (b borrowed) Close() error {
	r := b.reserve
	r.mu.Lock()
	defer r.mu.Unlock()
	err := b.File.Close()
	r.lent--
	r.refill()
	r.returned.Broadcast()
	return err
}

// Close gives the descriptors back. Files can still be opened.
func (r *Reserve) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, spare := range r.spares {
		_ = spare.Close() // nothing was written to it
	}
	r.spares, r.want = nil, 0
}
