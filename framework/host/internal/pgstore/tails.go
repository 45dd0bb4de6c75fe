package pgstore

import (
	"container/list"
	"time"
)

const (
	// chunkAfter is how long a room's new bytes stay in the host's batches. A row for each
	// step of each room would cost the database far more.
	chunkAfter = 5 * time.Second
	// maxChunksPerBatch spreads the rooms that began together over several writes.
	maxChunksPerBatch = 32
	// maxTailBytes bounds what all tails hold, and so what a removal must read.
	maxTailBytes = 32 << 20
	// dropEvery is how many batches are deleted at once.
	dropEvery = 32
)

// tail is the end of a recording, which is in batches and not yet in a chunk. It belongs to
// the writer.
type tail struct {
	piece
	firstSeq int64
	since    time.Time
	lastSize int           // of its last chunk, which the next is likely to match
	element  *list.Element // nil while it is empty
}

func (t *tail) end() int64 { return t.start + int64(len(t.data)) }

// tails is a member's tails that are not empty, oldest first.
type tails struct {
	order   list.List
	bytes   int
	host    int64
	dropped int64 // the batches before this one are deleted
}

func (all *tails) append(b *batch, t *tail, records []byte) {
	if len(records) == 0 {
		return
	}
	if t.element == nil {
		t.element, t.firstSeq, t.since = all.order.PushBack(t), b.seq, time.Now()
		t.data = make([]byte, 0, t.lastSize+t.lastSize/8)
	}
	piece{t.room, t.end(), records}.write(&b.pieces)
	t.data, all.bytes = append(t.data, records...), all.bytes+len(records)
}

func (all *tails) chunk(b *batch, t *tail) {
	if t.element != nil {
		b.chunks.add(t.piece)
		all.order.Remove(t.element)
		all.bytes -= len(t.data)
		t.lastSize = min(len(t.data), readAhead)
		t.start, t.data, t.element = t.end(), nil, nil
	}
}

// chunkOldest also deletes the batches that no tail is in any more.
func (all *tails) chunkOldest(b *batch, now time.Time) {
	needed := b.seq
	for n := 0; all.order.Len() > 0; n++ {
		t := all.order.Front().Value.(*tail)
		age := now.Sub(t.since)
		if (age < chunkAfter || n >= maxChunksPerBatch && age < 2*chunkAfter) && all.bytes <= maxTailBytes {
			needed = t.firstSeq
			break
		}
		all.chunk(b, t)
	}
	if needed-all.dropped >= dropEvery {
		b.add(`DELETE FROM batches WHERE host = $1 AND seq >= $2 AND seq < $3`, all.host, all.dropped, needed)
		all.dropped = needed
	}
}
