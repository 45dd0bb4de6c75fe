package wasm

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/wasm/internal/abi"
)

// Module is one compiled game. It is safe for concurrent use.
type Module struct {
	opts    Options
	program *program
	game    framework.Game
	helper  helperInstance

	mu     sync.Mutex
	open   int // rooms, clients and bots
	closed bool
}

// Load compiles a module from anywhere, and checks no signature. The game has
// assets, which may be nil, and the SHA-256 of code as its content hash. ctx
// bounds only the loading, and does not interrupt the compiler, so a module that
// would be too costly to compile is refused first. The caller closes the module.
func Load(ctx context.Context, code []byte, assets fs.FS, opts Options) (*Module, error) {
	opts, err := opts.orDefaults()
	if err != nil {
		return nil, err
	}
	hash := fmt.Sprintf("%x", sha256.Sum256(code))
	m := &Module{opts: opts}
	m.helper.module = m
	if m.program, err = compile(ctx, code, hash, opts); err != nil {
		return nil, err
	}
	if err := m.describe(ctx, assets); err != nil {
		_ = m.Close() // err matters more
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, fmt.Errorf("%w: %w", ErrModule, err)
	}
	m.game.ContentHash = hash
	return m, nil
}

// describe asks a first instance what game the module holds.
func (m *Module) describe(ctx context.Context, assets fs.FS) error {
	in, err := m.program.instantiate(ctx, framework.Game{Assets: assets}.Env(nil), m.opts)
	if err != nil {
		return err
	}
	defer in.free()
	call := abi.CallDescribe
	in.begin(call)
	r, err := in.call()
	if errors.Is(err, framework.ErrNewerFormat) {
		call = abi.CallDescribe2
		in.begin(call)
		r, err = in.call()
	}
	if err != nil {
		return err
	}
	game, parts := abi.ReadGame(r, call)
	if err := in.end(r); err != nil {
		return err
	}
	game.Assets, game.NewRoom, game.Text = assets, m.newRoom, m.helper.printer(parts)
	if parts&abi.PartClient != 0 {
		game.NewClient = func(env framework.Env) (framework.Client, error) { return m.newClient(env, abi.CallNewClient) }
	}
	if parts&abi.PartBot != 0 {
		game.NewBot = func(env framework.Env) (framework.Client, error) { return m.newClient(env, abi.CallNewBot) }
	}
	if parts&abi.PartCheckParams != 0 {
		game.CheckParams = m.helper.checkParams
	}
	if parts&abi.PartContentStamp != 0 {
		game.ContentStamp = m.helper.contentStamp
	}
	if parts&abi.PartWeb != 0 {
		if game.Web, err = in.readWeb(); err != nil {
			return fmt.Errorf("its Web files: %w", err)
		}
	}
	m.game = game
	return game.Validate()
}

// Game returns the module's game. Its rooms, clients and bots are io.Closers,
// and each holds its memory until it is closed. Making one fails with
// [ErrInstances] at the limit, and with [ErrClosed] after [Module.Close].
func (m *Module) Game() framework.Game { return m.game }

// Instances returns how many of the module's rooms, clients and bots are open.
func (m *Module) Instances() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.open
}

// Close stops the module making rooms and clients. Those that are open carry on,
// and the module is freed when the last of them is closed. It does not wait for
// that. Closing again does nothing.
func (m *Module) Close() error {
	m.mu.Lock()
	last := !m.closed && m.open == 0
	m.closed = true
	m.mu.Unlock()
	return m.freeIf(last)
}

func (m *Module) acquire() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.closed:
		return fmt.Errorf("the module is %w", ErrClosed)
	case m.open >= m.opts.MaxInstances:
		return fmt.Errorf("%w: limit %d", ErrInstances, m.opts.MaxInstances)
	}
	m.open++
	return nil
}

func (m *Module) release() error {
	m.mu.Lock()
	m.open--
	last := m.closed && m.open == 0
	m.mu.Unlock()
	return m.freeIf(last)
}

func (m *Module) freeIf(last bool) error {
	if !last {
		return nil
	}
	m.helper.close()
	// Dropped, so that a Game value that someone has kept does not keep the code.
	program := m.program
	m.program = nil
	return program.close()
}

// ownedInstance is an instance that holds a room or a client, and counts against the
// module's limit until it is closed.
type ownedInstance struct {
	*instance
	module *Module // nil once closed
}

func (m *Module) newOwnedInstance(env framework.Env, op abi.Call) (ownedInstance, error) {
	if err := m.acquire(); err != nil {
		return ownedInstance{}, err
	}
	in, err := m.program.instantiate(context.Background(), env, m.opts)
	if err == nil {
		in.begin(op)
		if err = in.callForOutcome(); err == nil {
			in.timeout = m.opts.CallTimeout
			return ownedInstance{in, m}, nil
		}
		in.free()
	}
	_ = m.release() // err matters more
	return ownedInstance{}, err
}

// Close closes what the guest holds, and frees the instance.
func (t *ownedInstance) Close() (err error) {
	m := t.module
	if m == nil {
		return nil
	}
	t.module = nil
	if t.failure == nil {
		t.begin(abi.CallClose)
		err = t.callForOutcome()
	}
	t.free()
	return errors.Join(err, m.release())
}
