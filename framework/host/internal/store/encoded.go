package store

import (
	"cmp"
	"errors"

	"github.com/minigame/minigame/framework"
)

// Encoded is all that a store has of a room but its recording, in the bytes of a data
// folder's files. A database keeps the same bytes.
type Encoded struct {
	Notes   []byte
	Notices []byte // nil for a room without any
	Trial   []byte
}

// EncodeNotes returns the Notes of an [Encoded].
func EncodeNotes(n Notes) []byte { return encodeJournal(n) }

// EncodeNotices returns the Notices of an [Encoded].
func EncodeNotices(n *Notices) []byte { return encodeNotices(n) }

// EncodeGiven returns what [NoticeLog.NoteGiven] appends to those.
func EncodeGiven(number uint64) []byte { return appendGiven(nil, number) }

// EncodeTrial returns the Trial of an [Encoded].
func EncodeTrial(t Trial) []byte { return encodeTrial(t) }

// Decode fails only for a newer format, and keeps parts of e.
func (e Encoded) Decode() (Found, error) {
	found, notesDamage := decodeJournal(e.Notes)
	var noticesDamage error
	if e.Notices != nil {
		found.Notices, noticesDamage = decodeNotices(e.Notices)
	}
	if err := errors.Join(notesDamage, noticesDamage); errors.Is(err, framework.ErrNewerFormat) {
		return Found{}, err
	}
	found.Damage = cmp.Or(notesDamage, noticesDamage)
	if e.Trial != nil {
		found.Trial = decodeTrial(e.Trial)
	}
	return found, nil
}
