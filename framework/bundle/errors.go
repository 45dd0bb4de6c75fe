package bundle

import (
	"errors"
	"fmt"
)

// The kinds of refusal, for [errors.Is]. The error that wraps one names the
// file, line or key at fault. A bundle that needs a later version of this
// library is refused with framework.ErrNewerFormat.
var (
	// ErrNotFound means that there is no such game or version. A base that
	// cannot be reached, or a version that lacks a file, is not reported so.
	ErrNotFound = errors.New("no such version")
	// ErrSignature means that no trusted key signed the file list.
	ErrSignature = errors.New("signature not trusted")
	// ErrCorrupt means that a listed file is missing, or has another size or
	// hash than the one stated.
	ErrCorrupt = errors.New("corrupt file")
	// ErrInvalid means that the manifest, the file list or a name breaks the
	// format or a limit, or that the bundle is of another game or version.
	ErrInvalid = errors.New("invalid bundle")
	// ErrNoModule means that the bundle has no WebAssembly module.
	ErrNoModule = errors.New("bundle has no module")
	// ErrUnprotected means that the bundle has a module, but either does not
	// list its manifest or lacks a file's SHA-256.
	ErrUnprotected = errors.New("module not protected")
	// ErrExists means that the version is already published with other content.
	ErrExists = errors.New("version already published")
	// ErrExpired means that the newest record of current versions has expired.
	ErrExpired = errors.New("record expired")
)

// errUnavailable marks a failure that says nothing about the bundle and may
// pass: a broken connection, a busy server, a folder that is not mounted.
var errUnavailable = errors.New("base unavailable")

// errorOf returns an error of the given kind.
func errorOf(kind error, format string, args ...any) error {
	return fmt.Errorf("%w: %w", kind, fmt.Errorf(format, args...))
}
