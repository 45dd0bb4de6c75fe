package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/internal/bench/pellets"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/protocol/delta"
	"github.com/minigame/minigame/rng"
)

// entity is a state, or a part of one, as colyseus/patches.mjs takes it.
type entity = map[string]any

// film is one player's views of a match between bots, and the same as entities for a schema, in which
// each number has the smallest type that holds it.
type film struct {
	game    framework.Game
	params  map[string]string
	layout  string
	convert func(view []byte) (entity, error)
}

func deltaSuite(b *bench) error {
	length := 3 * time.Minute
	if b.quick {
		length = 5 * time.Second
	}
	pond := pellets.Game()
	pond.NewBot = func(framework.Env) (framework.Client, error) { return new(swimmer), nil }
	return withColyseus(func(dir string) error {
		return errors.Join(
			film{arena.Game(), map[string]string{"time": "10m", "respawn": "3s"}, arenaLayout, arenaEntities}.compare(b, length, dir),
			film{pond, nil, pelletsLayout, pelletsEntities}.compare(b, length, dir))
	})
}

func (f film) shoot(length time.Duration) (views []protocol.View, err error) {
	_, err = framework.Play(f.game, framework.PlayOptions{Seed: 1, Params: f.params, MaxTime: length, SkipHashes: true, OnStep: func(_ *framework.Match, s *framework.Step) error {
		for _, o := range s.Outputs {
			if o.To == -1 && o.Kind == framework.DeliveryView && s.Result == nil {
				views = append(views, protocol.View{Tick: o.Tick, Time: o.Time, Seq: o.Seq, State: slices.Clone(o.Payload)})
			}
		}
		return nil
	}})
	if errors.Is(err, framework.ErrUnfinished) {
		err = nil
	}
	return views, err
}

func (f film) compare(b *bench, length time.Duration, colyseus string) error {
	views, err := f.shoot(length)
	if err != nil {
		return err
	}
	var encoder delta.Encoder
	var whole, ours float64
	deltas, count := make([][]byte, len(views)-1), float64(len(views)-1)
	for i, next := range views[1:] {
		deltas[i] = encoder.Append(nil, views[i].State, next.State)
		if made, err := delta.Apply(nil, views[i].State, deltas[i], delta.MaxSize); err != nil || !bytes.Equal(made, next.State) {
			return errors.Join(err, errors.New("a delta makes another view"))
		}
		whole += float64(len(protocol.AppendControl(nil, next))) / count
		ours += float64(len(protocol.AppendControl(nil, protocol.DeltaBetween(views[i], next, deltas[i])))) / count
	}
	theirs, err := f.patchBytes(views, colyseus)
	if err != nil {
		return err
	}
	var buf []byte
	each := func(work func(i int)) side {
		return func(n int) {
			for i := range n * len(deltas) {
				work(i % len(deltas))
			}
		}
	}
	costs := b.race(9, 50*time.Millisecond,
		each(func(i int) { buf = encoder.Append(buf[:0], views[i].State, views[i+1].State) }),
		each(func(i int) { buf, _ = delta.Apply(buf[:0], views[i].State, deltas[i], delta.MaxSize) }))
	fmt.Fprintf(b.out, "%s: bytes of a message: whole %.0f, delta %.0f, Colyseus %.0f; %v to encode, %v to decode\n",
		f.game.ID, whole, ours, theirs, cost{ns: costs[0].ns / count}, cost{ns: costs[1].ns / count})
	b.atMost("bytes / Colyseus's", ours/theirs, 0.55)
	return nil
}

// patchBytes includes the one byte with which Colyseus starts a message.
func (f film) patchBytes(views []protocol.View, colyseus string) (float64, error) {
	input := bytes.NewBufferString(strings.Join(strings.Fields(f.layout), "") + "\n")
	for _, v := range views {
		state, err := f.convert(v.State)
		if err = errors.Join(err, json.NewEncoder(input).Encode(state)); err != nil {
			return 0, err
		}
	}
	cmd := exec.Command("node", filepath.Join(colyseus, "patches.mjs"))
	cmd.Stdin = input
	out, err := cmd.CombinedOutput()
	size, parseErr := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	if err = errors.Join(err, parseErr); err != nil {
		return 0, fmt.Errorf("%w\n%.2000s", err, out)
	}
	return size + 1, nil
}

// swimmer turns about twice a second.
type swimmer struct{ ctx *framework.ClientContext }

func (s *swimmer) OnEnter(ctx *framework.ClientContext) { s.ctx = ctx }
func (*swimmer) OnMessage(framework.Delivery)           {}
func (*swimmer) OnExit(framework.Result)                {}

func (s *swimmer) OnUpdate(dt time.Duration) {
	if r := s.ctx.Rand(); rng.Between(r, 0, inputEvery) < dt {
		_, _ = s.ctx.Send(framework.MessageOf(pellets.Steer{Heading: uint8(r.Uint64())})) // it fails only after the end
	}
}

const pelletsLayout = `{
	"cells": {"list": {"x": "uint16", "y": "uint16", "mass": "uint16", "heading": "uint8"}},
	"pellets": {"map": {"x": "uint16", "y": "uint16"}}}`

func pelletsEntities(data []byte) (entity, error) {
	var v pellets.View
	err := v.Decode(data)
	cells, food := []entity{}, entity{}
	for _, c := range v.Cells {
		cells = append(cells, entity{"x": c.X, "y": c.Y, "mass": c.Mass, "heading": c.Heading})
	}
	for _, p := range v.Pellets {
		food[fmt.Sprint(p.ID)] = entity{"x": p.X, "y": p.Y}
	}
	return entity{"cells": cells, "pellets": food}, err
}

const arenaLayout = `{
	"timeLeft": "uint16", "kills0": "uint16", "kills1": "uint16", "x": "int8", "z": "int8", "respawn": "uint8", "ready": "uint8",
	"cooldown0": "uint8", "cooldown1": "uint8", "cooldown2": "uint8", "cooldown3": "uint8",
	"actors": {"list": {"player": "int8", "team": "uint8", "class": "uint8", "alive": "uint8", "x": "int16", "z": "int16", "facing": "uint8",
		"health": "uint16", "energy": "uint8", "slot": "uint8", "castLength": "uint8", "castLeft": "uint8",
		"buffs": {"map": {"stacks": "uint8", "left": "uint8"}}}},
	"projectiles": {"map": {"kind": "uint8", "seat": "uint8", "x": "int16", "z": "int16", "facing": "uint8"}},
	"areas": {"map": {"shape": "uint8", "due": "int8", "x": "int16", "z": "int16", "facing": "uint8", "radius": "uint16", "size": "uint16"}}}`

// arenaEntities has the view's own units. A buff's kind is its key, and an area's seat and slot are.
func arenaEntities(data []byte) (entity, error) {
	var v arena.View
	if err := v.Decode(data); err != nil {
		return nil, err
	}
	hundredths := func(f float32) int { return int(math.Round(float64(f) * 100)) }
	ticks := func(d time.Duration) int { return int(d / (50 * time.Millisecond)) }
	placed := func(at geom.Vec3, facing float32, e entity) entity {
		e["x"], e["z"], e["facing"] = hundredths(at.X), hundredths(at.Z), int(math.Round(float64(facing)*256/360))
		return e
	}
	flag := map[bool]int{true: 1}
	actors, projectiles, areas := []entity{}, entity{}, entity{}
	for _, a := range v.Actors {
		actors = append(actors, placed(a.Position, a.Facing, entity{
			"player": a.Player, "team": a.Team, "class": uint8(a.Class), "alive": flag[a.Alive], "health": a.Health, "energy": a.Energy,
			"slot": a.Slot, "castLength": ticks(a.CastLength), "castLeft": ticks(a.CastLeft), "buffs": entity{},
		}))
	}
	for _, buff := range v.Buffs {
		kind := slices.Index([]string{"slow_01", "stun", "poison", "chill"}, buff.ID)
		actors[buff.Seat]["buffs"].(entity)[fmt.Sprint(kind)] = entity{"stacks": buff.Stacks, "left": ticks(buff.Left)}
	}
	for _, p := range v.Projectiles {
		kind := slices.Index([]string{"blade_wave", "venom_bolt", "frost_shard"}, p.ID)
		projectiles[strconv.FormatUint(p.Instance, 36)] = placed(p.Position, p.Facing, entity{"kind": kind, "seat": p.Seat})
	}
	for _, a := range v.Areas {
		areas[fmt.Sprintf("%d%d", a.Seat, a.Slot)] = placed(a.Position, a.Facing, entity{
			"shape": uint8(a.Shape), "due": ticks(a.Due), "radius": hundredths(a.Radius), "size": hundredths(a.Size),
		})
	}
	state := entity{
		"timeLeft": ticks(v.TimeLeft), "kills0": v.Kills[0], "kills1": v.Kills[1], "x": hundredths(v.Heading.X), "z": hundredths(v.Heading.Z),
		"respawn": ticks(v.Respawn), "actors": actors, "projectiles": projectiles, "areas": areas,
	}
	ready := 0
	for i, cooldown := range v.Cooldowns {
		state[fmt.Sprint("cooldown", i)], ready = ticks(cooldown), ready|flag[v.Ready(uint8(i+1))]<<i
	}
	state["ready"] = ready
	return state, nil
}
