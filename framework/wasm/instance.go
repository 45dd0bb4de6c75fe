package wasm

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/wasm/internal/abi"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/rng"
)

// minBuffer is the size of the first buffer for calls, which holds most.
const minBuffer = 4 << 10

// instance is one running copy of a module, for one goroutine at a time.
type instance struct {
	ctx    context.Context // leads host functions to the instance
	module api.Module
	memory linearMemory

	callFunc, bufferFunc api.Function
	buffer, bufferSize   uint32 // where the guest takes calls
	stack                [1]uint64
	request              protocol.Writer
	reply                protocol.Reader
	replyBytes           []byte // in the guest's memory

	// What the guest can reach.
	env     framework.Env
	step    *framework.Context // only during Start and Handle
	streams [2]rng.Source
	answer  []byte // to the last ask, until the guest fetches it
	clock   uint64 // nanoseconds of made-up time

	// What the present call has used.
	timeout   time.Duration
	spent     time.Duration
	lastCheck time.Time
	logged    int
	output    []byte

	// failure is why the instance was freed. Every later call returns it.
	failure error
}

type instanceKey struct{}

// instantiate starts an instance, which ctx can stop. Its calls have the longer
// time limit of a start until the caller lowers it.
func (p *program) instantiate(ctx context.Context, env framework.Env, opts Options) (*instance, error) {
	in := &instance{timeout: startTimeoutFactor * opts.CallTimeout}
	in.setEnv(env)
	in.memory.limit = opts.MaxMemory
	in.ctx = context.WithValue(ctx, instanceKey{}, in)

	var err error
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions()
	if in.module, err = p.runtime.InstantiateModule(experimental.WithMemoryAllocator(in.ctx, &in.memory), p.compiled, config); err != nil {
		return nil, in.fail(err)
	}
	if initialize := in.module.ExportedFunction(exportInitialize); initialize != nil {
		if _, err := initialize.Call(in.ctx); err != nil {
			return nil, in.fail(err)
		}
	}
	in.logOutput()
	in.callFunc, in.bufferFunc = in.module.ExportedFunction(abi.ExportCall), in.module.ExportedFunction(abi.ExportBuffer)
	return in, nil
}

func (in *instance) setEnv(env framework.Env) {
	in.env = framework.Game{Assets: env.Assets}.Env(env.Logger)
}

// begin starts a call, and returns the writer for its arguments.
func (in *instance) begin(op abi.Call) *protocol.Writer {
	in.request = *protocol.NewWriter(append(in.request.Bytes()[:0], byte(op)))
	return &in.request
}

// call makes the call, and returns its outcome and the rest of the reply, which
// lies in the guest's memory until the next call. The reader is never nil.
func (in *instance) call() (*protocol.Reader, error) {
	r := &in.reply
	*r = protocol.Reader{}
	if in.failure != nil {
		return r, in.failure
	}
	in.spent, in.lastCheck, in.logged, in.memory.refused = 0, time.Time{}, 0, false
	reply, err := in.exchange(in.request.Bytes())
	if err != nil {
		return r, in.fail(err)
	}
	in.logOutput()
	*r, in.replyBytes = *protocol.NewReader(reply), reply
	outcome := abi.ReadOutcome(r)
	if r.Err() != nil {
		return r, in.end(r)
	}
	return r, outcome
}

func (in *instance) exchange(request []byte) ([]byte, error) {
	if len(request) > in.memory.limit {
		in.memory.refused = true
		return nil, ErrMemory
	}
	size := uint32(len(request))
	if size > in.bufferSize {
		in.bufferSize = max(size+size/4, minBuffer)
		in.stack[0] = uint64(in.bufferSize)
		if err := in.bufferFunc.CallWithStack(in.ctx, in.stack[:]); err != nil {
			return nil, err
		}
		in.buffer = uint32(in.stack[0])
	}
	buffer, err := in.memory.slice(in.buffer, size)
	if err != nil {
		return nil, err
	}
	copy(buffer, request)
	in.stack[0] = uint64(size)
	if err := in.callFunc.CallWithStack(in.ctx, in.stack[:]); err != nil {
		return nil, err
	}
	return in.memory.slice(uint32(in.stack[0]>>32), uint32(in.stack[0]))
}

// callForOutcome makes a call whose reply holds nothing else.
func (in *instance) callForOutcome() error {
	r, err := in.call()
	if err != nil {
		return err
	}
	return in.end(r)
}

func (in *instance) callForText() (string, error) {
	r, err := in.call()
	if err != nil {
		return "", err
	}
	return r.Text(), in.end(r)
}

// end fails the instance unless its reply has been read exactly.
func (in *instance) end(r *protocol.Reader) error {
	if err := r.End(); err != nil {
		return in.fail(fmt.Errorf("its reply: %w", err))
	}
	return nil
}

// checkpoint stops a call that has had its time. It runs inside the call, where
// wazero turns a panic into the call's error.
//
// The first checkpoint starts the count, so a short call never reads the clock.
// One stretch counts for an eighth of the limit at most: the guest's own are
// short, and a longer one means that the process was paused or storage was slow.
func (in *instance) checkpoint() {
	now := time.Now()
	if !in.lastCheck.IsZero() {
		in.spent += min(now.Sub(in.lastCheck), in.timeout/8+1)
	}
	in.lastCheck = now
	if in.spent > in.timeout {
		panic(ErrTimeout)
	}
	if err := in.ctx.Err(); err != nil {
		panic(err)
	}
}

// fail frees the instance, whose state is now unknown, and names the cause.
func (in *instance) fail(cause error) error {
	switch {
	case in.failure != nil:
		return in.failure
	case errors.Is(cause, ErrTimeout):
		cause = fmt.Errorf("%w: a call took more than %v", ErrTimeout, in.timeout)
	case in.memory.refused:
		cause = fmt.Errorf("%w: it wants more than %d bytes", ErrMemory, in.memory.limit)
	case errors.Is(cause, framework.ErrLimit):
		cause = fmt.Errorf("%w: the step loads too much", framework.ErrLimit)
	default:
		cause = in.trap(cause)
	}
	in.free()
	in.failure = cause
	return cause
}

// trap keeps the text of cause but not cause itself, so that nothing from a dead
// instance can pass for a refusal.
func (in *instance) trap(cause error) error {
	text, _, _ := strings.Cut(cause.Error(), "\n")
	text = strings.TrimSuffix(text, " (recovered by wazero)")
	if len(in.output) > 0 {
		text += fmt.Sprintf("; it printed %q", in.output)
	}
	return fmt.Errorf("%w: %s", ErrTrap, text)
}

// free lets go of the instance's memory.
func (in *instance) free() {
	if in.failure != nil {
		return
	}
	if in.module != nil {
		_ = in.module.Close(context.Background()) // it has no files, which alone could fail to close
	}
	*in = instance{failure: fmt.Errorf("the instance is %w", ErrClosed)}
}
