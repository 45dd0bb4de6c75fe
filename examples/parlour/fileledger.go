package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// fileLedger keeps the chips in a file, with a line for each table's start and one for its end.
// A line is written whole or not at all.
type fileLedger struct {
	mu      sync.Mutex
	file    *os.File
	size    int64
	won     map[string]int64            // by each user, in all
	settled map[string]map[string]int64 // what was moved in each room
	playing map[string][]string         // the users of each room that is not settled
}

// entry is a table's start if it has Playing, and else its end.
type entry struct {
	Room    string           `json:"room"`
	Playing []string         `json:"playing,omitempty"`
	Won     map[string]int64 `json:"won,omitempty"`
}

func openFileLedger(path string) (*fileLedger, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(file)
	// A line that a crash cut off has no end, and the next is written over it.
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	l := &fileLedger{
		file: file, size: int64(len(data)),
		won: map[string]int64{}, settled: map[string]map[string]int64{}, playing: map[string][]string{},
	}
	for lines := json.NewDecoder(bytes.NewReader(data)); err == nil && lines.More(); {
		var e entry
		err = lines.Decode(&e)
		l.apply(e)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return l, nil
}

func (l *fileLedger) close() error { return l.file.Close() }

func (l *fileLedger) apply(e entry) {
	if len(e.Playing) > 0 {
		l.playing[e.Room] = e.Playing
		return
	}
	delete(l.playing, e.Room)
	l.settled[e.Room] = e.Won
	for user, chips := range e.Won {
		l.won[user] += chips
	}
}

func (l *fileLedger) balance(_ context.Context, user string) (int64, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return startingChips + l.won[user], nil
}

func (l *fileLedger) unsettled(_ context.Context, user string) (rooms []string, _ error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for room, users := range l.playing {
		if slices.Contains(users, user) {
			rooms = append(rooms, room)
		}
	}
	return rooms, nil
}

func (l *fileLedger) wonIn(_ context.Context, room, user string) (chips int64, settled bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	chips, settled = l.settled[room][user]
	return chips, settled, nil
}

func (l *fileLedger) begin(_ context.Context, room string, users []string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, done := l.settled[room]; done {
		return errSettled
	}
	if l.playing[room] != nil || len(users) == 0 {
		return nil
	}
	for _, others := range l.playing {
		if slices.ContainsFunc(users, func(user string) bool { return slices.Contains(others, user) }) {
			return cmp.Or(l.write(entry{Room: room, Won: nothingFor(users)}), errSettled)
		}
	}
	return l.write(entry{Room: room, Playing: users})
}

func (l *fileLedger) settle(_ context.Context, room string, won map[string]int64) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, done := l.settled[room]; done {
		return nil
	}
	return l.write(entry{Room: room, Won: payout(won, l.won)})
}

func (l *fileLedger) write(e entry) error {
	line, _ := json.Marshal(e) // it cannot fail
	_, err := l.file.WriteAt(append(line, '\n'), l.size)
	if err = errors.Join(err, l.file.Sync()); err != nil {
		return errors.Join(err, l.file.Truncate(l.size))
	}
	l.size += int64(len(line)) + 1
	l.apply(e)
	return nil
}
