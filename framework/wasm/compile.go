package wasm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/wasm/internal/abi"
	"github.com/minigame/minigame/framework/wasm/internal/meter"
)

const (
	pageSize         = 64 << 10
	exportMemory     = "memory"
	exportInitialize = "_initialize"

	i32 = api.ValueTypeI32
	i64 = api.ValueTypeI64
)

// program is a module as machine code. Each has a runtime and a cache of its
// own, because closing those is the one way to be rid of all that wazero keeps.
type program struct {
	runtime  wazero.Runtime
	cache    wazero.CompilationCache // nil without a CacheDir
	compiled wazero.CompiledModule
	releases []func() // called by close; until then they keep cached files from eviction
}

func compile(ctx context.Context, code []byte, hash string, opts Options) (*program, error) {
	metered, err := addMeter(code, opts.AllowCostly || wasCompiled(opts.CacheDir, hash))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrModule, err)
	}
	if opts.CacheDir == "" {
		return newProgram(ctx, metered, "", opts)
	}
	return newCachedProgram(ctx, metered, hash, opts)
}

func addMeter(code []byte, allowCostly bool) ([]byte, error) {
	module, err := meter.Parse(code)
	if err != nil {
		return nil, err
	}
	for _, imp := range module.Imports {
		if version, ours := strings.CutPrefix(imp.Module, abi.HostPrefix); ours && imp.Module != abi.HostModule {
			return nil, fmt.Errorf("%w: it needs guest interface %.16q, and this library has 1", framework.ErrNewerFormat, version)
		}
	}
	checkpoint := slices.Index(module.Imports, meter.Import{Module: abi.HostModule, Name: abi.ImportCheckpoint})
	if checkpoint < 0 {
		return nil, fmt.Errorf("it does not import %s.%s: call guest.Export from an init function", abi.HostModule, abi.ImportCheckpoint)
	}
	metered, err := module.Metered(uint32(checkpoint))
	if err != nil || allowCostly {
		return metered, err
	}
	if err := module.CheckCost(metered); err != nil {
		return nil, fmt.Errorf("%w: too costly to compile without AllowCostly (--sandbox-allow-costly): %w", framework.ErrLimit, err)
	}
	return metered, nil
}

func newProgram(ctx context.Context, metered []byte, cacheDir string, opts Options) (_ *program, err error) {
	p := &program{}
	config := wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2 &^ api.CoreFeatureSIMD)
	if cacheDir != "" {
		if p.cache, err = wazero.NewCompilationCacheWithDir(cacheDir); err != nil {
			return nil, fmt.Errorf("the cache of compiled modules: %w", err)
		}
		config = config.WithCompilationCache(p.cache)
	}
	p.runtime = wazero.NewRuntimeWithConfig(ctx, config)
	if err := p.build(ctx, metered, opts); err != nil {
		_ = p.close() // err matters more
		if _, disk := errors.AsType[*os.PathError](err); disk {
			return nil, fmt.Errorf("the cache of compiled modules: %w", err)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, fmt.Errorf("%w: %w", ErrModule, err)
	}
	return p, nil
}

func (p *program) build(ctx context.Context, metered []byte, opts Options) error {
	// wazero could compile on several goroutines, but a panic of theirs over strange
	// code could not be recovered.
	err := framework.Guard(func() (err error) { p.compiled, err = p.runtime.CompileModule(ctx, metered); return err })
	if panicked, ok := errors.AsType[*framework.PanicError](err); ok {
		return fmt.Errorf("the compiler failed: %s", panicked.Text)
	}
	if err != nil {
		return err
	}
	if err := checkExports(p.compiled, opts.MaxMemory); err != nil {
		return err
	}
	return errors.Join(provideHost(ctx, p.runtime), provideWASI(ctx, p.runtime, p.compiled))
}

func checkExports(c wazero.CompiledModule, maxMemory int) error {
	memory, ok := c.ExportedMemories()[exportMemory]
	if !ok {
		return errors.New("it exports no memory")
	}
	if size := uint64(memory.Min()) * pageSize; size > uint64(maxMemory) {
		return fmt.Errorf("%w: it starts with %d bytes, limit %d", ErrMemory, size, maxMemory)
	}
	exports := c.ExportedFunctions()
	if exports["_start"] != nil {
		return errors.New("it is a command: build it with -buildmode=c-shared")
	}
	for _, want := range []struct {
		name   string
		result api.ValueType
	}{{abi.ExportBuffer, i32}, {abi.ExportCall, i64}} {
		f := exports[want.name]
		if f == nil || !slices.Equal(f.ParamTypes(), []api.ValueType{i32}) || !slices.Equal(f.ResultTypes(), []api.ValueType{want.result}) {
			return fmt.Errorf("it does not export %s(i32) %s", want.name, api.ValueTypeName(want.result))
		}
	}
	return nil
}

func (p *program) close() error {
	err := p.runtime.Close(context.Background())
	if p.cache != nil {
		err = errors.Join(err, p.cache.Close(context.Background()))
	}
	for _, release := range p.releases {
		release()
	}
	return err
}
