package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
)

const (
	firstChips = 3000    // that each guest starts with
	house      = "house" // plays the bots, and may go below zero
)

// ledger has everyone's chips. Its file has a line for each table, which is written whole
// or not at all. A database would do the same with a transaction.
type ledger struct {
	mu      sync.Mutex
	file    *os.File
	size    int64
	won     map[string]int64 // by each user, in all
	settled map[string]bool  // rooms
}

type entry struct {
	Room string           `json:"room"`
	Won  map[string]int64 `json:"won"`
}

func openLedger(path string) (*ledger, error) {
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
	l := &ledger{file: file, size: int64(len(data)), won: map[string]int64{}, settled: map[string]bool{}}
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

func (l *ledger) close() error { return l.file.Close() }

func (l *ledger) apply(e entry) {
	l.settled[e.Room] = true
	for user, chips := range e.Won {
		l.won[user] += chips
	}
}

func (l *ledger) balance(user string) int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return firstChips + l.won[user]
}

// settle moves the chips of a room, unless it has already. A guest loses no more than she
// has, and the winners share what was paid.
func (l *ledger) settle(room string, won map[string]int64) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.settled[room] {
		return nil
	}
	var paid, owed int64
	e := entry{Room: room, Won: map[string]int64{}}
	for user, chips := range won {
		if chips < 0 && user != house {
			chips = max(chips, -(firstChips + l.won[user]))
		}
		e.Won[user], paid, owed = min(chips, 0), paid-min(chips, 0), owed+max(chips, 0)
	}
	rest := paid
	for user, chips := range won {
		if chips > 0 {
			e.Won[user] = paid * chips / owed
			rest -= e.Won[user]
		}
	}
	e.Won[house] += rest
	line, _ := json.Marshal(e) // it cannot fail
	_, err := l.file.WriteAt(append(line, '\n'), l.size)
	if err = errors.Join(err, l.file.Sync()); err != nil {
		return errors.Join(err, l.file.Truncate(l.size))
	}
	l.size += int64(len(line)) + 1
	l.apply(e)
	return nil
}
