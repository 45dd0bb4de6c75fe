package bundle

import (
	"bufio"
	"bytes"
	"context"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

var privateKeyLine = regexp.MustCompile(`(?m)^\s*-----BEGIN [A-Z ]*PRIVATE KEY-----`)

// Publish signs the files of source and writes them to baseDir/{gameId}/{version},
// as source's game.json names them. It returns the manifest as published. The
// key must be an RSA key: an [rsa.PrivateKey], or one held by a key service.
//
// Files and folders whose names start with a dot are left out. A DLL that the
// manifest names gains the suffix ".bytes" if it lacks it. A symbolic link, and
// a file that holds a PEM private key, are refused. So is a name that Windows
// cannot store or, in a bundle for Unity, that its loader cannot load. Files that
// the manifest's notForUnity names are left out of files.txt, and so out of what
// Unity downloads.
//
// The same source and key give the same bytes. The version's folder appears
// complete or not at all, and one that exists is never changed: Publish
// succeeds if it already holds those bytes, and fails with [ErrExists] if not.
func Publish(ctx context.Context, baseDir string, source fs.FS, key crypto.Signer) (Manifest, error) {
	rel, err := prepare(ctx, source, key)
	if err == nil {
		// A version from before these rules may be published again, which changes nothing.
		if err = rel.manifest.checkPlatforms(rel.files); err != nil && rel.compare(ctx, os.DirFS(baseDir)) == nil {
			err = nil
		}
	}
	if err != nil {
		return Manifest{}, fmt.Errorf("publish: %w", err)
	}
	if err := rel.write(ctx, baseDir); err != nil {
		return Manifest{}, fmt.Errorf("publish %v: %w", rel.manifest.ref(), err)
	}
	return rel.manifest.Manifest, nil
}

// release is a version that is checked and signed, but not yet written.
type release struct {
	manifest  *manifest
	source    fs.FS
	files     []sourceFile
	generated map[string][]byte // the files that do not come from source, by remote name
}

type sourceFile struct {
	entry
	path string // in the source
}

func prepare(ctx context.Context, source fs.FS, key crypto.Signer) (*release, error) {
	public, err := publicKeyOf(key)
	if err != nil {
		return nil, err
	}
	data, err := readWhole(ctx, folder{source}, manifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errorOf(ErrInvalid, "the source has no %s", manifestName)
	} else if err != nil {
		return nil, err
	}
	m, err := parseManifest(data)
	if err != nil {
		return nil, err
	}
	rel := &release{manifest: m, source: source}
	if err := rel.scan(ctx); err != nil {
		return nil, err
	}
	return rel, rel.sign(key, public)
}

// scan finds the files, and hashes them once every name has passed.
func (rel *release) scan(ctx context.Context) error {
	names := newNameSet()
	err := fs.WalkDir(rel.source, ".", func(path string, d fs.DirEntry, err error) error {
		hidden := path != "." && strings.HasPrefix(d.Name(), ".")
		switch {
		case err != nil:
			return err
		case hidden && d.IsDir():
			return fs.SkipDir
		case hidden || d.IsDir() || path == manifestName:
			return ctx.Err()
		case !d.Type().IsRegular():
			return errorOf(ErrInvalid, "%q is a link or a special file: copy what it stands for", path)
		case d.Name() == signatureName:
			return errorOf(ErrInvalid, "%q shows that the source holds a published or fetched bundle", path)
		case len(rel.files) == maxFiles-1:
			return errorOf(ErrInvalid, "the source has more than %d files", maxFiles)
		}
		name := path
		if name == rel.manifest.CoreDLL || name == rel.manifest.ClientDLL {
			name += dllSuffix
		}
		if err := names.add(name); err != nil {
			return errorOf(ErrInvalid, "%w", err)
		}
		rel.files = append(rel.files, sourceFile{entry{name: name}, path})
		return nil
	})
	for i := 0; err == nil && i < len(rel.files); i++ {
		f := &rel.files[i]
		err = folder{rel.source}.read(ctx, f.path, func(r io.Reader) error { return f.hash(ctx, r) })
	}
	return err
}

func (f *sourceFile) hash(ctx context.Context, r io.Reader) error {
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(buffered.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if text, err := decodeText(head); err == nil && privateKeyLine.Match(text) {
		return errorOf(ErrInvalid, "%q holds a private key: move it out of the source", f.path)
	}
	f.entry, err = copyAndHash(ctx, f.name, io.Discard, buffered)
	return err
}

// sign completes the manifest, and makes the list and its signature.
func (rel *release) sign(key crypto.Signer, public *rsa.PublicKey) error {
	m := rel.manifest
	if m.MinFrameworkVersion == 0 {
		m.MinFrameworkVersion = 1
	}
	m.sha256 = map[string]string{}
	var entries []entry
	for _, f := range rel.files {
		m.sha256[f.name] = f.sha256
		entries = append(entries, f.entry)
	}
	entries, err := m.unlist(entries)
	if err != nil {
		return err
	}
	text, err := m.encode()
	if err != nil {
		return err
	}
	if len(text) > maxIndexBytes {
		return errorOf(ErrInvalid, "%s would be larger than %d bytes", manifestName, maxIndexBytes)
	}
	listed := entryOf(manifestName, text)
	entries = append(entries, listed)
	sortEntries(entries)
	if _, err := m.check(entries); err != nil {
		return err
	}

	digest := sha256.Sum256(signedText(entries))
	signature, err := key.Sign(rand.Reader, digest[:], crypto.SHA256)
	if err != nil {
		return fmt.Errorf("signing: %w", err)
	}
	rel.generated = map[string][]byte{
		manifestName:        text,
		listed.remoteName(): text,
		listName:            formatList(entries),
		signatureName:       signature,
	}
	// A key service set up for another padding would sign without complaint.
	return verifySignature([]*rsa.PublicKey{public}, entries, signature)
}

func (rel *release) write(ctx context.Context, baseDir string) (err error) {
	r := rel.manifest.ref()
	root, err := createRoot(baseDir, r)
	if err != nil {
		return err
	}
	defer closeRead(root)
	exists := func() bool {
		_, err := root.Lstat(r.dir())
		return err == nil
	}
	if exists() {
		return rel.compare(ctx, root.FS())
	}

	staging := r.beside("new-" + rand.Text())
	if err := root.Mkdir(staging, 0o755); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, root.RemoveAll(staging)) }()
	if err := rel.fill(ctx, root, staging); err != nil {
		return err
	}
	// A rename cannot replace a folder that holds files, so one publisher wins.
	if err = root.Rename(staging, r.dir()); err != nil && exists() {
		return rel.compare(ctx, root.FS())
	}
	return err
}

func (rel *release) fill(ctx context.Context, root *os.Root, dir string) error {
	for _, f := range rel.files {
		err := folder{rel.source}.read(ctx, f.path, func(r io.Reader) error {
			return writeFile(root, dir+"/"+f.remoteName(), func(w io.Writer) error { return f.copy(ctx, w, r) })
		})
		if errors.Is(err, ErrCorrupt) {
			return fmt.Errorf("%q changed while it was being published", f.path)
		} else if err != nil {
			return err
		}
	}
	for name, data := range rel.generated {
		if err := writeBytes(root, dir+"/"+name, data); err != nil {
			return err
		}
	}
	return nil
}

// compare reports whether the published version is this release.
func (rel *release) compare(ctx context.Context, base fs.FS) error {
	published, err := fs.Sub(base, rel.manifest.ref().dir())
	if err != nil {
		return err
	}
	differs := func(name string) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return errorOf(ErrExists, "it exists, and its %q differs: raise version in %s", name, manifestName)
	}
	for _, name := range slices.Sorted(maps.Keys(rel.generated)) {
		if data, err := readWhole(ctx, folder{published}, name); err != nil || !bytes.Equal(data, rel.generated[name]) {
			return differs(name)
		}
	}
	for _, f := range rel.files {
		f.name = f.remoteName()
		if f.verify(ctx, published) != nil {
			return differs(f.name)
		}
	}
	return nil
}
