package bundle

import (
	"bytes"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/minigame/minigame/framework"
)

const (
	recordName   = "current.txt"
	recordMagic  = "minigame-current"
	recordFormat = 1
	maxGames     = 10_000
)

// record is current.txt: which version of each game is current.
//
//	minigame-current 1
//	issued 2026-01-01T10:00:00.25Z
//	expires 2026-01-31T10:00:00Z
//	game 3 duel
//	signature BASE64
type record struct {
	issued, expires time.Time
	versions        map[string]int32
	signature       []byte
}

func (rec *record) expired() bool { return !time.Now().Before(rec.expires) }

// supersedes reports whether rec is newer than other, which may be nil.
func (rec *record) supersedes(other *record) bool {
	return other == nil || rec.issued.After(other.issued)
}

// signedText returns the bytes that are signed. They contain line breaks, which the signed text of
// a file list cannot, so a signature of one is never valid for the other.
func (rec *record) signedText() []byte {
	text := fmt.Appendf(nil, "%s %d\nissued %s\nexpires %s\n", recordMagic, recordFormat,
		rec.issued.UTC().Format(time.RFC3339Nano), rec.expires.UTC().Format(time.RFC3339Nano))
	for _, game := range slices.Sorted(maps.Keys(rec.versions)) {
		text = fmt.Appendf(text, "game %d %s\n", rec.versions[game], game)
	}
	return text
}

func (rec *record) encode() []byte {
	return fmt.Appendf(rec.signedText(), "signature %s\n", base64.StdEncoding.EncodeToString(rec.signature))
}

func (rec *record) sign(key crypto.Signer, public *rsa.PublicKey) (err error) {
	digest := sha256.Sum256(rec.signedText())
	if rec.signature, err = key.Sign(rand.Reader, digest[:], crypto.SHA256); err != nil {
		return fmt.Errorf("signing: %w", err)
	}
	// A key service set up for another padding would sign without complaint.
	if !rec.signedBy(public) {
		return errorOf(ErrSignature, "the key made no PKCS #1 v1.5 signature")
	}
	return nil
}

func (rec *record) signedBy(key *rsa.PublicKey) bool {
	digest := sha256.Sum256(rec.signedText())
	return rsa.VerifyPKCS1v15(key, crypto.SHA256, digest[:], rec.signature) == nil
}

// parseRecord checks the format, and not the signature.
func parseRecord(data []byte) (*record, error) {
	text, err := decodeText(data)
	if err != nil {
		return nil, errorOf(ErrInvalid, "%s: %w", recordName, err)
	}
	rec := &record{versions: map[string]int32{}}
	number, fields := 0, 0
	for line := range bytes.Lines(text) {
		number++
		line = bytes.Trim(line, " \t\n")
		if len(line) == 0 {
			continue
		}
		err := rec.parseLine(fields, string(line))
		if errors.Is(err, framework.ErrNewerFormat) {
			return nil, err
		} else if err != nil {
			return nil, errorOf(ErrInvalid, "%s line %d: %v", recordName, number, err)
		}
		fields++
	}
	if rec.signature == nil {
		return nil, errorOf(ErrInvalid, "%s ends before its signature", recordName)
	}
	return rec, nil
}

// parseLine reads one line. before is the number of lines before it that are not blank.
func (rec *record) parseLine(before int, line string) (err error) {
	word, value, _ := strings.Cut(line, " ")
	switch {
	case before == 0:
		return checkRecordFormat(word, value)
	case before == 1 && word == "issued":
		rec.issued, err = parseTime(value)
	case before == 2 && word == "expires":
		rec.expires, err = parseTime(value)
	case before > 2 && word == "game" && rec.signature == nil:
		err = rec.parseGame(value)
	case before > 2 && word == "signature" && rec.signature == nil:
		rec.signature, err = base64.StdEncoding.DecodeString(value)
	default:
		err = fmt.Errorf("%.80q does not belong here", line)
	}
	return err
}

func checkRecordFormat(magic, version string) error {
	format, err := strconv.ParseUint(version, 10, 32)
	switch {
	case magic != recordMagic || err != nil || format == 0:
		return fmt.Errorf(`want "%s %d"`, recordMagic, recordFormat)
	case format > recordFormat:
		return errorOf(framework.ErrNewerFormat, "%s has format %d, and this library reads %d", recordName, format, recordFormat)
	}
	return nil
}

func parseTime(text string) (time.Time, error) {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil || !strings.HasSuffix(text, "Z") {
		return t, fmt.Errorf("%.80q is not a time in UTC, such as 2026-01-31T10:00:00Z", text)
	}
	return t, nil
}

func (rec *record) parseGame(text string) error {
	digits, game, _ := strings.Cut(text, " ")
	version, err := strconv.ParseInt(digits, 10, 32)
	switch {
	case err != nil:
		return fmt.Errorf("%.80q is not a version", digits)
	case rec.versions[game] != 0:
		return fmt.Errorf("game %.80q appears twice", game)
	case len(rec.versions) == maxGames:
		return fmt.Errorf("more than %d games", maxGames)
	}
	rec.versions[game] = int32(version)
	return ref{game, int32(version)}.check()
}
