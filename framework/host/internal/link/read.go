package link

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"io"
	"time"

	"github.com/minigame/minigame/protocol"
)

// deadlineReader renews the read deadline at each read and not at each block, as a block may be
// long.
type deadlineReader[M any] struct{ *Link[M] }

func (w deadlineReader[M]) Read(p []byte) (int, error) {
	if w.timeout > 0 {
		now := time.Now()
		w.lastRead.Store(int64(now.Sub(w.opened)))
		_ = w.conn.SetReadDeadline(now.Add(w.timeout)) // if the connection is closed, Read says so
	}
	return w.conn.Read(p)
}

func (l *Link[M]) read(h Handler[M]) error {
	in := bufio.NewReader(deadlineReader[M]{l})
	var block, encoded bytes.Buffer
	decoder := gob.NewDecoder(&encoded)
	for {
		if err := readBlock(in, &block); err != nil {
			return err
		}
		err := eachEntry(block.Bytes(), func(number uint64, f protocol.Frame) error {
			if number != 0 {
				h.Frame(number, f)
				return nil
			}
			encoded.Write(f.Payload)
			var p packet[M]
			if err := decoder.Decode(&p); err != nil {
				return err
			}
			l.dispatch(h, p)
			return nil
		})
		h.Flush()
		if err != nil {
			return err
		}
	}
}

func readBlock(in io.Reader, block *bytes.Buffer) error {
	var length [lengthSize]byte
	if _, err := io.ReadFull(in, length[:]); err != nil {
		return err
	}
	size := binary.LittleEndian.Uint32(length[:])
	if size > maxQueuedBytes {
		return fmt.Errorf("%w: a block of %d bytes, limit %d", protocol.ErrMalformed, size, maxQueuedBytes)
	}
	block.Reset()
	if block.Cap() > maxReusedBuffer {
		*block = bytes.Buffer{}
	}
	_, err := io.CopyN(block, in, int64(size))
	return err
}

func eachEntry(block []byte, visit func(number uint64, f protocol.Frame) error) error {
	for len(block) > 0 {
		number, n := binary.Uvarint(block)
		if n <= 0 {
			return fmt.Errorf("%w: an entry has no number", protocol.ErrMalformed)
		}
		f, size, err := protocol.DecodeFrame(block[n:])
		if err == nil {
			err = visit(number, f)
		}
		if err != nil {
			return err
		}
		block = block[n+size:]
	}
	return nil
}

func (l *Link[M]) dispatch(h Handler[M], p packet[M]) {
	if p.Body == nil {
		p.Body = new(M)
	}
	if p.Answers != 0 {
		if answer := l.takeCall(p.Answers); answer != nil {
			answer <- p.Body
		}
		return
	}
	h.Message(p.Body, func(m *M) {
		if p.Call != 0 {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.send(packet[M]{Answers: p.Call, Body: m})
		}
	})
}
