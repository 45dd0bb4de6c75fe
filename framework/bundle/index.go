package bundle

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"
	"unicode/utf8"

	"github.com/minigame/minigame/framework"
)

const (
	maxIndexBytes   = 8 << 20 // each of game.json, files.txt and files.txt.sig
	maxModuleBytes  = 256 << 20
	defaultMaxBytes = 2 << 30
)

// index is a version's three index files, checked against each other and
// against the trusted keys.
type index struct {
	manifest *manifest
	listed   []entry // the files of files.txt, in signing order
	entries  []entry // those and the unlisted ones, with their SHA-256
	// raw holds the index files by name, except a manifest that is listed
	// and so is one of entries.
	raw map[string][]byte
}

// readIndex decides whether a version is to be trusted. A base and the cache
// both pass through it, so the cache is trusted no more than the network.
func (c *Cache) readIndex(ctx context.Context, src source, want ref) (*index, error) {
	list, err := readWhole(ctx, src, listName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errorOf(ErrNotFound, "%v", err) // not %w: a missing version is one kind of error
	} else if err != nil {
		return nil, err
	}
	x := &index{raw: map[string][]byte{listName: list}}
	if x.listed, err = parseList(list); err != nil {
		return nil, err
	}
	if len(c.Keys) > 0 {
		signature, err := readSignature(ctx, src)
		if err != nil {
			return nil, err
		}
		if err := verifySignature(c.Keys, x.listed, signature); err != nil {
			if isMarkup(signature) && utf8.Valid(signature) { // a raw signature is not valid UTF-8
				err = webPageError(signatureName)
			}
			return nil, err
		}
		x.raw[signatureName] = signature
	}
	if err := x.readManifest(ctx, src, want); err != nil {
		return nil, err
	}
	limit := c.MaxBytes
	if limit <= 0 {
		limit = defaultMaxBytes
	}
	if size := x.size(); size > limit {
		return nil, errorOf(ErrInvalid, "the version has %d bytes in all, above the size limit of %d", size, limit)
	}
	return x, nil
}

func readSignature(ctx context.Context, src source) ([]byte, error) {
	signature, err := readWhole(ctx, src, signatureName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errorOf(ErrSignature, "%s is missing", signatureName)
	}
	return signature, err
}

func (x *index) readManifest(ctx context.Context, src source, want ref) error {
	data, err := readWhole(ctx, src, manifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return errorOf(ErrCorrupt, "%s is missing", manifestName)
	} else if err != nil {
		return err
	}
	if i := slices.IndexFunc(x.listed, func(e entry) bool { return e.name == manifestName }); i < 0 {
		x.raw[manifestName] = data
	} else if err := x.listed[i].check(entryOf(manifestName, data)); err != nil {
		return err
	}
	m, err := parseManifest(data)
	if err != nil {
		return err
	}
	// A later framework may have other rules, so this comes before ours.
	if m.MinFrameworkVersion > frameworkVersion {
		return errorOf(framework.ErrNewerFormat, "%s has minFrameworkVersion %d, and this is version %d",
			manifestName, m.MinFrameworkVersion, frameworkVersion)
	}
	if x.entries, err = m.check(x.listed); err != nil {
		return err
	}
	if m.ref() != want {
		return errorOf(ErrInvalid, "%s is of another game or version: %v", manifestName, m.ref())
	}
	for i, e := range x.entries {
		x.entries[i].sha256 = m.sha256[e.name]
		if e.name == manifestName {
			// The second copy must be the same bytes as the one just verified.
			x.entries[i].sha256 = entryOf(e.name, data).sha256
		}
	}
	x.manifest = m
	return nil
}

func (x *index) size() int64 {
	var total int64
	for _, e := range x.entries {
		total += e.size
	}
	return total
}

// sameList reports whether x and y have the same signed text.
func (x *index) sameList(y *index) bool {
	return bytes.Equal(signedText(x.listed), signedText(y.listed))
}

// equal reports whether x and y describe the same content under one signature.
func (x *index) equal(y *index) bool {
	return slices.Equal(x.entries, y.entries) &&
		bytes.Equal(x.raw[manifestName], y.raw[manifestName]) &&
		bytes.Equal(x.raw[signatureName], y.raw[signatureName])
}
