package pgstore

import (
	"cmp"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/minigame/minigame/framework/host/internal/store"
	"github.com/minigame/minigame/protocol"
)

// batch is one write of a host, which may have to be sent several times.
type batch struct {
	seq        int64
	pieces     protocol.Writer
	chunks     chunks
	statements []statement
	shared     []statement           // on rows that other hosts write too
	saves      map[string]savedValue // likewise, by hash
}

type statement struct {
	row  string // the key that a shared statement is sorted by
	sql  string
	args []any
}

func (b *batch) add(sql string, args ...any) {
	b.statements = append(b.statements, statement{sql: sql, args: args})
}

func (b *batch) addShared(row, sql string, args ...any) {
	b.shared = append(b.shared, statement{row, sql, args})
}

// saveOverhead is what a save counts for beside its bytes, as each is a row.
const saveOverhead = 256

type savedValue struct{ gameID, key, value []byte }

func (b *batch) save(gameID, key string, value []byte) {
	if b.saves == nil {
		b.saves = map[string]savedValue{}
	}
	b.saves[string(store.HashKey(gameID, key))] = savedValue{[]byte(gameID), []byte(key), value}
}

// queueSaves writes even the keys that it deletes, so that it locks all in one order.
func (b *batch) queueSaves(all *pgx.Batch) {
	var hashes, games, keys, values, deleted [][]byte
	for _, hash := range slices.Sorted(maps.Keys(b.saves)) {
		s := b.saves[hash]
		if len(s.value) == 0 {
			s.value, deleted = []byte{}, append(deleted, []byte(hash))
		}
		hashes, games, keys, values = append(hashes, []byte(hash)), append(games, s.gameID), append(keys, s.key), append(values, s.value)
	}
	if len(hashes) > 0 {
		all.Queue(`INSERT INTO storage SELECT * FROM unnest($1::bytea[], $2::bytea[], $3::bytea[], $4::bytea[])
			ON CONFLICT (hash) DO UPDATE SET value = excluded.value`, hashes, games, keys, values)
	}
	if len(deleted) > 0 {
		all.Queue(`DELETE FROM storage WHERE hash = ANY($1)`, deleted)
	}
}

func (b *batch) queue(all *pgx.Batch, host int64) {
	if pieces := b.pieces.Bytes(); len(pieces) > 0 {
		all.Queue(`INSERT INTO batches VALUES ($1, $2, $3)`, host, b.seq, pieces)
	}
	b.chunks.queue(all)
	// All hosts lock shared rows in one order, so that no two wait for each other.
	slices.SortStableFunc(b.shared, func(a, b statement) int { return cmp.Compare(a.row, b.row) })
	for _, s := range slices.Concat(b.statements, b.shared) {
		all.Queue(s.sql, s.args...)
	}
	b.queueSaves(all)
}

// piece is some bytes of a room's recording. In a batch, it is its three fields in a row.
type piece struct {
	room  string
	start int64
	data  []byte
}

func (p piece) write(w *protocol.Writer) {
	w.Text(p.room)
	w.Varint64(p.start)
	w.Blob(p.data)
}

// readPieces decodes a batch's pieces, which alias data.
func readPieces(data []byte) (pieces []piece, _ error) {
	r := protocol.NewReader(data)
	for r.Remaining() > 0 && r.Err() == nil {
		pieces = append(pieces, piece{r.Text(), r.Varint64(), r.Blob()})
	}
	return pieces, r.Err()
}

// maxChunkBytes bounds what one read of a recording fetches.
const maxChunkBytes = 1 << 20

// chunks is rows for the chunks table, column by column.
type chunks struct {
	rooms  []string
	starts []int64
	data   [][]byte
}

func (c *chunks) add(p piece) {
	for part := range slices.Chunk(p.data, maxChunkBytes) {
		c.rooms, c.starts, c.data = append(c.rooms, p.room), append(c.starts, p.start), append(c.data, part)
		p.start += int64(len(part))
	}
}

func (c *chunks) queue(all *pgx.Batch) {
	if len(c.rooms) > 0 {
		all.Queue(`INSERT INTO chunks SELECT * FROM unnest($1::text[], $2::bigint[], $3::bytea[])`, c.rooms, c.starts, c.data)
	}
}
