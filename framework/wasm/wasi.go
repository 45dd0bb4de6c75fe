package wasm

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/minigame/minigame/rng"
)

// A language's runtime needs a little of WASI to start, and this is that little.
// wazero's own keeps descriptors, and does work, outside every limit on a guest.
const wasiModule = "wasi_snapshot_preview1"

const (
	errnoSuccess     = 0
	errnoBadFile     = 8
	errnoUnsupported = 52
)

// wasiFunc is a function of WASI, and how many arguments it reads.
type wasiFunc struct {
	params int
	run    func(in *instance, args []uint64) (errno uint64)
}

func wasiFunction(name string) wasiFunc {
	switch name {
	case "args_sizes_get", "environ_sizes_get":
		return wasiFunc{2, func(in *instance, args []uint64) uint64 {
			clear(in.memory.mustSlice(args[0], 4))
			clear(in.memory.mustSlice(args[1], 4))
			return errnoSuccess
		}}
	case "args_get", "environ_get", "sched_yield":
		return returning(errnoSuccess)
	case "fd_prestat_get": // there are no folders
		return returning(errnoBadFile)
	case "clock_time_get":
		return wasiFunc{3, (*instance).readClock}
	case "poll_oneoff": // a sleep ends at once, and nothing else ever happens
		return wasiFunc{4, func(in *instance, args []uint64) uint64 {
			clear(in.memory.mustSlice(args[3], 4))
			return errnoSuccess
		}}
	case "random_get":
		return wasiFunc{2, (*instance).fillRandom}
	case "fd_write":
		return wasiFunc{4, (*instance).print}
	case "proc_exit":
		return wasiFunc{1, func(_ *instance, args []uint64) uint64 {
			panic(fmt.Errorf("it exited with status %d", uint32(args[0])))
		}}
	}
	return returning(errnoUnsupported)
}

func returning(errno uint64) wasiFunc {
	return wasiFunc{run: func(*instance, []uint64) uint64 { return errno }}
}

// provideWASI answers each function of WASI that the module imports, so that a
// game that merely links a package such as net still loads.
func provideWASI(ctx context.Context, runtime wazero.Runtime, compiled wazero.CompiledModule) error {
	wasi := runtime.NewHostModuleBuilder(wasiModule)
	for _, imported := range compiled.ImportedFunctions() {
		module, name, _ := imported.Import()
		if module != wasiModule {
			continue
		}
		f, params, results := wasiFunction(name), imported.ParamTypes(), imported.ResultTypes()
		notInteger := func(t api.ValueType) bool { return t != i32 && t != i64 }
		if len(params) < f.params || len(results) > 1 || slices.ContainsFunc(slices.Concat(params, results), notInteger) {
			return fmt.Errorf("it imports %.64q with the wrong type", name)
		}
		wasi.NewFunctionBuilder().WithGoFunction(hostFunc(func(in *instance, stack []uint64) {
			if errno := f.run(in, stack); len(results) > 0 {
				stack[0] = errno
			}
		}), params, results).Export(name)
	}
	_, err := wasi.Instantiate(ctx)
	return err
}

// readClock tells a time that starts in 1970 and moves only when it is read.
func (in *instance) readClock(args []uint64) uint64 {
	in.clock += uint64(time.Millisecond)
	binary.LittleEndian.PutUint64(in.memory.mustSlice(args[2], 8), in.clock)
	return errnoSuccess
}

// fillRandom seeds the guest's runtime, and with it the order of its maps. That
// must differ between instances, or a game that depends on it would seem sound.
func (in *instance) fillRandom(args []uint64) uint64 {
	in.checkpoint()
	stream := rng.New(rand.Uint64())
	var word [8]byte
	for b := in.memory.mustSlice(args[0], args[1]); len(b) > 0; b = b[copy(b, word[:]):] {
		binary.LittleEndian.PutUint64(word[:], stream.Uint64())
	}
	return errnoSuccess
}

// print keeps the start of what a call writes to standard output and error.
func (in *instance) print(args []uint64) uint64 {
	in.checkpoint()
	if fd := uint32(args[0]); fd != 1 && fd != 2 {
		return errnoBadFile
	}
	const vectorSize = 8
	var written uint32
	for v := range slices.Chunk(in.memory.mustSlice(args[1], args[2]*vectorSize), vectorSize) {
		text := in.memory.mustSlice(uint64(binary.LittleEndian.Uint32(v)), uint64(binary.LittleEndian.Uint32(v[4:])))
		in.output = append(in.output, text[:min(len(text), maxOutputBytes-len(in.output))]...)
		written += uint32(len(text))
	}
	binary.LittleEndian.PutUint32(in.memory.mustSlice(args[3], 4), written)
	return errnoSuccess
}
