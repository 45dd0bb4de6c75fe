package wasm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/wasm/internal/abi"
	"github.com/minigame/minigame/protocol"
)

// What one call may log. Lines beyond these are dropped.
const (
	maxLogBytes    = 64 << 10
	logLineCost    = 64 // so that there are at most 1,024 lines
	maxOutputBytes = 2 << 10
)

// hostFunc takes its arguments from stack, and leaves its result in stack[0]. A
// panic traps the guest.
type hostFunc func(in *instance, stack []uint64)

func (f hostFunc) Call(ctx context.Context, stack []uint64) {
	f(ctx.Value(instanceKey{}).(*instance), stack)
}

func provideHost(ctx context.Context, runtime wazero.Runtime) error {
	host := runtime.NewHostModuleBuilder(abi.HostModule)
	add := func(name string, f hostFunc, params []api.ValueType, results ...api.ValueType) {
		host.NewFunctionBuilder().WithGoFunction(f, params, results).Export(name)
	}
	add(abi.ImportCheckpoint, func(in *instance, _ []uint64) { in.checkpoint() }, nil)
	add(abi.ImportDraw, (*instance).draw, []api.ValueType{i32}, i64)
	add(abi.ImportAsk, (*instance).ask, []api.ValueType{i32, i32}, i32)
	add(abi.ImportAnswer, (*instance).giveAnswer, []api.ValueType{i32})
	_, err := host.Instantiate(ctx)
	return err
}

func (in *instance) draw(stack []uint64) {
	stream := uint32(stack[0])
	if stream > abi.StreamSecret || in.streams[stream] == nil {
		panic(fmt.Errorf("it drew from stream %d, which this call does not have", stream))
	}
	stack[0] = in.streams[stream].Uint64()
}

func (in *instance) ask(stack []uint64) {
	in.checkpoint()
	r := protocol.NewReader(in.memory.mustSlice(stack[0], stack[1]))
	w := protocol.NewWriter(nil)
	abi.WriteOutcome(w, nil)
	var err error
	switch op := abi.Ask(r.Uint8()); op {
	case abi.AskLoad:
		err = in.load(w, r.Text())
	case abi.AskLogEnabled:
		w.Bool(in.logger().Enabled(in.ctx, slog.Level(r.Varint32())))
	case abi.AskLog:
		in.log(r)
	case abi.AskStat, abi.AskReadFile, abi.AskReadDir:
		err = in.readAsset(w, op, r.Text())
	default:
		err = errors.ErrUnsupported
	}
	if r.Err() != nil {
		panic(fmt.Errorf("its ask: %w", r.Err()))
	}
	if err != nil {
		w = protocol.NewWriter(nil)
		abi.WriteOutcome(w, err)
	}
	in.answer = w.Bytes()
	stack[0] = uint64(len(in.answer))
}

func (in *instance) giveAnswer(stack []uint64) {
	copy(in.memory.mustSlice(stack[0], uint64(len(in.answer))), in.answer)
	in.answer = nil
}

func (in *instance) load(w *protocol.Writer, key string) error {
	if in.step == nil {
		panic(errors.New("it read storage outside a step"))
	}
	value, err := in.step.Load(key)
	w.Blob(value)
	return err
}

func (in *instance) logger() *slog.Logger {
	if in.step != nil {
		return in.step.Logger()
	}
	return in.env.Logger
}

// mayLog takes a line of this size from what the call may log, if it fits.
func (in *instance) mayLog(size int) bool {
	if size > maxLogBytes-in.logged-logLineCost {
		return false
	}
	in.logged += size + logLineCost
	return true
}

func (in *instance) log(r *protocol.Reader) {
	if !in.mayLog(r.Remaining()) {
		return
	}
	// slog's default handler quotes attributes, but not the message.
	level, message := slog.Level(r.Varint32()), oneLine(r.Text())
	var attrs []slog.Attr
	for r.Remaining() > 0 {
		attrs = append(attrs, abi.ReadAttr(r))
	}
	if r.Err() == nil {
		in.logger().LogAttrs(in.ctx, level, message, attrs...)
	}
}

func oneLine(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) || !utf8.ValidString(text) {
		return strconv.QuoteToGraphic(text)
	}
	return text
}

// logOutput passes on what the guest has printed.
func (in *instance) logOutput() {
	if len(in.output) > 0 {
		in.logger().Info("the guest printed", "text", string(in.output))
		in.output = in.output[:0]
	}
}

// readAsset tells the guest only the kind of an error, whose text may name a
// path of the host.
func (in *instance) readAsset(w *protocol.Writer, op abi.Ask, name string) error {
	if !fs.ValidPath(name) {
		return fs.ErrInvalid
	}
	var err error
	switch op {
	case abi.AskStat:
		var info fs.FileInfo
		if info, err = fs.Stat(in.env.Assets, name); err == nil {
			writeFileInfo(w, info)
		}
	case abi.AskReadFile:
		err = writeFile(w, in.env.Assets, name, in.memory.limit)
	default:
		err = writeDir(w, in.env.Assets, name)
	}
	switch {
	case err == nil || errors.Is(err, errAssetTooLarge):
		return err
	case errors.Is(err, fs.ErrNotExist):
		return fs.ErrNotExist
	}
	if in.mayLog(len(name)) {
		in.logger().Error("cannot read an asset", "name", name, "error", err)
	}
	return errors.New("the host cannot read it")
}

var errAssetTooLarge = fmt.Errorf("%w: the file is larger than the instance's memory", framework.ErrLimit)

func writeFile(w *protocol.Writer, assets fs.FS, name string, limit int) error {
	f, err := assets.Open(name)
	if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // it was only read
	if info, err := f.Stat(); err == nil && info.Size() >= int64(limit) {
		return errAssetTooLarge
	}
	data, err := io.ReadAll(io.LimitReader(f, int64(limit)))
	w.Blob(data)
	return err
}

func writeDir(w *protocol.Writer, assets fs.FS, name string) error {
	entries, err := fs.ReadDir(assets, name)
	if err != nil {
		return err
	}
	w.Count(len(entries))
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return err
		}
		w.Text(entry.Name())
		writeFileInfo(w, info)
	}
	return nil
}

func writeFileInfo(w *protocol.Writer, info fs.FileInfo) {
	if w.Bool(info.IsDir()); info.IsDir() {
		w.Varint64(0) // a folder's size depends on the file system
	} else {
		w.Varint64(info.Size())
	}
}
