package main

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
)

// brawl is an arena match between ten bots, both as its inputs and as a recording.
type brawl struct {
	config    framework.Config
	commands  []timedCommand
	length    time.Duration
	steps     int64
	ticks     int64
	recording []byte
	end       []byte // the match as saved after its last step
}

type timedCommand struct {
	at    time.Duration
	input framework.Input[framework.Message]
}

func playBrawl(length time.Duration) (*brawl, error) {
	var b brawl
	var file bytes.Buffer
	recorder := replay.NewRecorder(&file, replay.RecorderOptions{})
	_, err := framework.Play(arena.Game(), framework.PlayOptions{
		Seed: 1, Players: 10, Params: map[string]string{"time": length.String(), "respawn": "3s"},
		OnStep: func(m *framework.Match, s *framework.Step) (err error) {
			b.steps++
			switch in := s.Input; in.Kind {
			case framework.InputTick:
				b.ticks++
			case framework.InputCommand:
				in.Command.Payload = slices.Clone(in.Command.Payload)
				b.commands = append(b.commands, timedCommand{s.Time, in})
			}
			if s.Result != nil {
				b.config, b.length = m.Config(), s.Time
				b.end, err = m.AppendState(nil)
			}
			return errors.Join(err, recorder.Record(m, s))
		},
	})
	b.recording = file.Bytes()
	return &b, err
}

// step runs the inputs through game, and checks that they lead to the same end.
func (b *brawl) step(game framework.Game, opts framework.MatchOptions) (err error) {
	m, err := framework.NewMatch(game, b.config, opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, m.Close()) }()
	advance := func(to time.Duration) {
		for s := range m.Advance(to) {
			if s.Failure != nil {
				err = s.Failure
			}
		}
	}
	for i := range b.commands {
		advance(b.commands[i].at)
		if _, fault := m.Apply(b.commands[i].input); fault != nil {
			return errors.Join(err, fault)
		}
	}
	advance(b.length)
	end, fault := m.AppendState(nil)
	if fault == nil && !bytes.Equal(end, b.end) {
		fault = errors.New("the inputs lead to another end than the match that made them")
	}
	return errors.Join(err, fault)
}

// repeat makes a side of work that can fail.
func repeat(work func() error) side {
	return func(n int) {
		for range n {
			must(work())
		}
	}
}
