package wasm

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/wasm/internal/abi"
)

const (
	webFolder       = "web" // of a bundle
	maxWebFiles     = 10_000
	maxWebNameBytes = 512
	maxWebNameParts = 16
)

// readWeb copies the Web files out of a guest, so that serving them runs none of
// its code. It returns nil if there are none.
func (in *instance) readWeb() (fs.FS, error) {
	in.begin(abi.CallListWeb)
	r, err := in.call()
	if err != nil {
		return nil, err
	}
	count := r.Count(1)
	if count > maxWebFiles {
		return nil, fmt.Errorf("%w: there are %d, limit %d", framework.ErrLimit, count, maxWebFiles)
	}
	names := make([]string, count)
	for i := range names {
		names[i] = r.Text()
	}
	if err := in.end(r); err != nil || count == 0 {
		return nil, err
	}
	files, bytesLeft := newMemoryFS(), in.memory.limit
	for _, name := range names {
		data, err := in.readWebFile(name, bytesLeft)
		if err == nil {
			err = files.add(name, &memoryNode{data: data})
		}
		if err != nil {
			return nil, fmt.Errorf("%.200q: %w", name, err)
		}
		bytesLeft -= len(data)
	}
	return files, nil
}

func (in *instance) readWebFile(name string, bytesLeft int) (data []byte, err error) {
	if len(name) > maxWebNameBytes || strings.Count(name, "/") >= maxWebNameParts || !fs.ValidPath(name) {
		return nil, fs.ErrInvalid
	}
	for {
		w := in.begin(abi.CallReadWeb)
		w.Text(name)
		w.Varint64(int64(len(data)))
		r, err := in.call()
		if err != nil {
			return nil, err
		}
		part := r.Blob()
		if len(part) > bytesLeft-len(data) {
			return nil, fmt.Errorf("%w: together they are larger than an instance's memory", framework.ErrLimit)
		}
		data = append(data, part...)
		if err := in.end(r); err != nil || len(part) < abi.WebPartBytes {
			return data, err
		}
	}
}

// withBundleWeb lays the web folder of a bundle, if it has one, over a module's
// own files, which may be nil.
func withBundleWeb(bundle, own fs.FS) fs.FS {
	if info, err := fs.Stat(bundle, webFolder); err != nil || !info.IsDir() {
		return own
	}
	upper, _ := fs.Sub(bundle, webFolder) // fails only for an invalid path
	if own == nil {
		return upper
	}
	return overlay{upper, own}
}
