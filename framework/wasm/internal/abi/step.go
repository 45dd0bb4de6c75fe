package abi

import (
	"bytes"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/codec"
	"github.com/minigame/minigame/protocol"
)

// Scene is what a room can learn from its context, but for streams and storage.
// Host and guest each keep one, so that seats and timers cross only when they
// have changed.
type Scene struct {
	Now     time.Duration
	Players []framework.Member
	Timers  []framework.Timer
	Result  *framework.Result
	// Features are the game's. With any, the layouts are those of version 2.
	Features framework.Features
	LastAsk  uint64
}

// Write brings s up to date with ctx, and writes what [Scene.Read] needs to do
// the same.
func (s *Scene) Write(w *protocol.Writer, ctx *framework.Context) {
	s.Now = ctx.Now()
	w.Varint64(int64(s.Now))

	players := ctx.Players()
	changed := !slices.EqualFunc(players, s.Players, sameMember)
	w.Bool(changed)
	if changed {
		s.Players = players
		w.Count(len(players))
		for _, p := range players {
			w.Varint32(int32(p.ID))
			w.Text(p.Name)
			w.Bool(p.IsAI)
			w.Blob(p.Private)
			w.Uint8(uint8(p.Presence))
			if s.Features != 0 {
				w.Bool(p.Freed)
			}
		}
	}

	timers := ctx.Effects().Timers
	changed = !slices.Equal(timers, s.Timers)
	w.Bool(changed)
	if changed {
		s.Timers = append(s.Timers[:0], timers...)
		writeTimers(w, timers)
	}

	s.Result = resultOf(ctx)
	writeResult(w, s.Result)
	if s.Features != 0 {
		s.LastAsk = ctx.Effects().LastAsk
		w.Uvarint64(s.LastAsk)
	}
}

// Read reads what [Scene.Write] wrote, and keeps none of r's bytes.
func (s *Scene) Read(r *protocol.Reader) {
	s.Now = time.Duration(r.Varint64())
	if r.Bool() {
		s.Players = make([]framework.Member, readCount(r, "seats"))
		for i := range s.Players {
			p := &s.Players[i]
			p.Player = framework.Player{ID: framework.PlayerID(r.Varint32()), Name: r.Text(), IsAI: r.Bool()}
			p.Private, p.Presence = slices.Clone(r.Blob()), framework.Presence(r.Uint8())
			p.Freed = s.Features != 0 && r.Bool()
		}
	}
	if r.Bool() {
		s.Timers = s.Timers[:0]
		for range readCount(r, "timers") {
			s.Timers = append(s.Timers, readTimer(r))
		}
	}
	s.Result = readResult(r)
	if s.Features != 0 {
		s.LastAsk = r.Uvarint64()
	}
}

func sameMember(a, b framework.Member) bool {
	return a.Player == b.Player && a.Presence == b.Presence && a.Freed == b.Freed && bytes.Equal(a.Private, b.Private)
}

// WriteEffects writes what a step did through ctx, which began as s.
func (s *Scene) WriteEffects(w *protocol.Writer, ctx *framework.Context) {
	effects := ctx.Effects()
	w.Count(len(effects.Events))
	var last framework.Message
	for i := range effects.Events {
		e := &effects.Events[i]
		w.Varint32(int32(e.To))
		repeat := e.Opcode == last.Opcode && bytes.Equal(e.Payload, last.Payload)
		w.Bool(repeat)
		if !repeat {
			last = e.Message
			w.Uint16(e.Opcode)
			w.Blob(e.Payload)
		}
	}

	w.Count(len(effects.Saves))
	for _, save := range effects.Saves {
		w.Text(save.Key)
		w.Blob(save.Value)
	}

	cancelled, set := diffTimers(s.Timers, effects.Timers)
	w.Count(len(cancelled))
	for _, t := range cancelled {
		w.Text(t.Key)
	}
	writeTimers(w, set)

	w.Bool(effects.Views)
	result := resultOf(ctx)
	if result != nil && s.Result != nil && codec.SameResult(result, s.Result) {
		result = nil
	}
	writeResult(w, result)
	if s.Features != 0 {
		writeFeatureEffects(w, &effects)
	}
}

func writeFeatureEffects(w *protocol.Writer, effects *framework.Effects) {
	w.Count(len(effects.Asks))
	for _, ask := range effects.Asks {
		w.Varint32(int32(ask.Player))
		w.Uint16(ask.Opcode)
		w.Blob(ask.Payload)
	}
	w.Count(len(effects.Freed))
	for _, d := range effects.Freed {
		w.Varint32(int32(d.Player))
		w.Varint32(d.Code)
		w.Text(d.Text)
	}
}

func applyFeatureEffects(r *protocol.Reader, ctx *framework.Context) {
	for n := r.Count(4); n > 0 && r.Err() == nil; n-- {
		ctx.Ask(framework.PlayerID(r.Varint32()), framework.Message{Opcode: r.Uint16(), Payload: r.Blob()})
	}
	for range readCount(r, "freed seats") {
		ctx.FreeSeat(framework.PlayerID(r.Varint32()), r.Varint32(), r.Text())
	}
}

// ApplyEffects does to ctx what [Scene.WriteEffects] wrote. It uses only the
// methods that a compiled-in game has, so the same limits hold, and it panics
// where they do.
func (s *Scene) ApplyEffects(r *protocol.Reader, ctx *framework.Context) {
	var m framework.Message
	for n := r.Count(2); n > 0; n-- {
		to := framework.PlayerID(r.Varint32())
		if repeat := r.Bool(); !repeat {
			m = framework.Message{Opcode: r.Uint16(), Payload: r.Blob()}
		}
		if r.Err() != nil {
			return
		}
		ctx.Send(to, m)
	}
	for n := r.Count(2); n > 0 && r.Err() == nil; n-- {
		ctx.Save(r.Text(), r.Blob())
	}
	for range readCount(r, "timers") {
		ctx.CancelTimer(r.Text())
	}
	for range readCount(r, "timers") {
		t := readTimer(r)
		ctx.SetTimer(t.Key, max(t.Due, ctx.Now())-ctx.Now())
	}
	if r.Bool() {
		ctx.SendViews()
	}
	if result := readResult(r); result != nil && r.Err() == nil {
		ctx.End(*result)
	}
	if s.Features != 0 {
		applyFeatureEffects(r, ctx)
	}
}

// diffTimers returns the timers to cancel, and then to set in order, to turn one
// list into another. Both are in firing order. Among timers that are due
// together, a new one goes last, so all that follow a new one must be set anew.
func diffTimers(before, after []framework.Timer) (cancelled, set []framework.Timer) {
	for _, t := range after {
		for len(before) > 0 && before[0].Due <= t.Due && before[0] != t {
			cancelled, before = append(cancelled, before[0]), before[1:]
		}
		if len(before) > 0 && before[0] == t {
			before = before[1:]
		} else {
			set = append(set, t)
		}
	}
	return append(cancelled, before...), set
}

func writeTimers(w *protocol.Writer, timers []framework.Timer) {
	w.Count(len(timers))
	for _, t := range timers {
		w.Text(t.Key)
		w.Varint64(int64(t.Due))
	}
}

func readTimer(r *protocol.Reader) framework.Timer {
	return framework.Timer{Key: r.Text(), Due: time.Duration(r.Varint64())}
}

func resultOf(ctx *framework.Context) *framework.Result {
	result, over := ctx.Result()
	if !over {
		return nil
	}
	return new(result)
}

func writeResult(w *protocol.Writer, result *framework.Result) {
	w.Bool(result != nil)
	if result == nil {
		return
	}
	w.Uint8(uint8(result.Reason))
	w.Count(len(result.Standings))
	for _, s := range result.Standings {
		w.Varint32(int32(s.Player))
		w.Uint8(uint8(s.Outcome))
		w.Varint64(s.Score)
		w.Text(s.Role)
	}
	w.Blob(result.Data)
}

func readResult(r *protocol.Reader) *framework.Result {
	if !r.Bool() {
		return nil
	}
	result := &framework.Result{Reason: framework.EndReason(r.Uint8())}
	for range readCount(r, "standings") {
		result.Standings = append(result.Standings, framework.Standing{
			Player: framework.PlayerID(r.Varint32()), Outcome: framework.Outcome(r.Uint8()), Score: r.Varint64(), Role: r.Text(),
		})
	}
	result.Data = slices.Clone(r.Blob())
	return result
}
