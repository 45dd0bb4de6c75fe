package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/internal/terminal"
)

const (
	defaultRadius  = 0.3
	defaultSeconds = 15
	maxSeconds     = 600
	maxDummies     = 64
)

type drawFlags struct {
	out               string
	enemies, allies   []string
	radius            float32
	seconds, hold     float64
	hp                float32
	walls, amounts    []string
	buffs, enemyBuffs []string
}

func drawCommand() *cobra.Command {
	var f drawFlags
	cmd := &cobra.Command{
		Use:   "draw DIR TYPE BEHAVIOR --out FILE.svg",
		Short: "Run one behavior, and draw its timeline, areas and projectiles",
		Long: `Draw casts BEHAVIOR of the catalog TYPE in a real world, and writes what happened
as an SVG: a timeline, and the ground from above.

The caster stands at 0,0 and faces +X. It aims at the first enemy, or at the
first ally if there is no enemy. Without --enemy and --ally, a dummy is put
where the behavior reaches it.

In place of a behavior, name a buff to see what that does on the caster.`,
		Example: `  skillcheck draw Assets/Skills fighter slash --out slash.svg
  skillcheck draw Assets/Skills mage volley --enemy 6,0 --enemy 5,-2 --ally 2,1 --out volley.svg`,
		Args: cobra.ExactArgs(3),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := f.stage()
			if err != nil {
				return err
			}
			src, err := findType(args[0], args[1])
			if err != nil {
				return err
			}
			var r report
			s.catalog = src.load(&r)
			if s.catalog == nil {
				r.print(cmd.OutOrStdout())
				return terminal.ErrReported
			}
			svg, err := draw(s, args[2])
			if err != nil {
				return err
			}
			return os.WriteFile(f.out, svg, 0o666)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.out, "out", "o", "", "write the picture to `FILE`, whose name ends in .svg")
	flags.StringArrayVar(&f.enemies, "enemy", nil, "put an enemy at `X,Z`; may be repeated")
	flags.StringArrayVar(&f.allies, "ally", nil, "put an ally at `X,Z`; may be repeated")
	flags.Float32Var(&f.radius, "radius", defaultRadius, "the radius of every actor")
	flags.Float64Var(&f.seconds, "seconds", defaultSeconds, "stop after this long, if something is still running")
	flags.StringArrayVar(&f.walls, "wall", nil, "put a wall from one point to another, as `X,Z,X,Z`; may be repeated")
	flags.StringArrayVar(&f.buffs, "buff", nil, "give the caster the buff `ID` first; may be repeated")
	flags.StringArrayVar(&f.enemyBuffs, "enemy-buff", nil, "give each enemy the buff `ID` first; may be repeated")
	flags.StringArrayVar(&f.amounts, "amount", nil, "give everyone an amount, as `NAME=VALUE`; may be repeated")
	flags.Float32Var(&f.hp, "hp", 0, "give everyone these hit points, and let them die")
	flags.Float64Var(&f.hold, "hold", 0, "release the behavior after these `seconds`")
	return cmd
}

func (f drawFlags) stage() (stage, error) {
	switch {
	case !strings.EqualFold(filepath.Ext(f.out), ".svg"): // which also keeps a typo from replacing a catalog
		return stage{}, errors.New("--out must name the file to write, ending in .svg")
	case !(f.seconds >= 0.01 && f.seconds <= maxSeconds):
		return stage{}, fmt.Errorf("--seconds must be from 0.01 to %d", maxSeconds)
	case !(f.radius >= 0 && f.radius <= behavior.MaxCoordinate):
		return stage{}, fmt.Errorf("--radius must be from 0 to %d", behavior.MaxCoordinate)
	case !(f.hold >= 0 && f.hold <= maxSeconds):
		return stage{}, fmt.Errorf("--hold must be from 0 to %d", maxSeconds)
	case !(f.hp >= 0 && f.hp <= math.MaxFloat32):
		return stage{}, errors.New("--hp must be a number, and not negative")
	case len(f.enemies)+len(f.allies) > maxDummies:
		return stage{}, fmt.Errorf("there is room for %d enemies and allies", maxDummies)
	}
	enemies, enemyErr := parsePlaces("--enemy", f.enemies)
	allies, allyErr := parsePlaces("--ally", f.allies)
	walls, wallErr := parseWalls(f.walls)
	amounts, amountErr := parseAmounts(f.amounts)
	duration := func(seconds float64) time.Duration { return time.Duration(math.Round(seconds * float64(time.Second))) }
	return stage{
		enemies: enemies, allies: allies, radius: f.radius, limit: duration(f.seconds), hold: duration(f.hold), hp: f.hp,
		walls: walls, amounts: amounts, buffs: f.buffs, enemyBuffs: f.enemyBuffs,
	}, errors.Join(enemyErr, allyErr, wallErr, amountErr)
}

func parseWalls(texts []string) ([]behavior.Wall, error) {
	var walls []behavior.Wall
	for _, text := range texts {
		parts := strings.Split(text, ",")
		half := len(parts) / 2
		ends, err := parsePlaces("--wall", []string{strings.Join(parts[:half], ","), strings.Join(parts[half:], ",")})
		if err != nil || ends[0] == ends[1] {
			return nil, fmt.Errorf("--wall %q: want two different points such as 4,-2,4,2, each number within ±%d", text, behavior.MaxCoordinate)
		}
		walls = append(walls, behavior.Wall{From: ends[0], To: ends[1]})
	}
	return walls, nil
}

func parseAmounts(texts []string) ([]total, error) {
	var amounts []total
	for _, text := range texts {
		name, number, _ := strings.Cut(text, "=")
		value, err := strconv.ParseFloat(strings.TrimSpace(number), 32)
		if err != nil || !(math.Abs(value) <= math.MaxFloat32) {
			return nil, fmt.Errorf("--amount %q: want NAME=VALUE such as attack=20", text)
		}
		amounts = append(amounts, total{strings.TrimSpace(name), value})
	}
	return amounts, nil
}

func parsePlaces(flag string, texts []string) ([]geom.Vec3, error) {
	var places []geom.Vec3
	for _, text := range texts {
		first, second, _ := strings.Cut(text, ",")
		x, xErr := strconv.ParseFloat(strings.TrimSpace(first), 32)
		z, zErr := strconv.ParseFloat(strings.TrimSpace(second), 32)
		if xErr != nil || zErr != nil || !(max(math.Abs(x), math.Abs(z)) <= behavior.MaxCoordinate) {
			return nil, fmt.Errorf("%s %q: want X,Z such as 4,-1.5, each within ±%d", flag, text, behavior.MaxCoordinate)
		}
		places = append(places, geom.Vec3{X: float32(x), Z: float32(z)})
	}
	return places, nil
}

// findType looks for the catalog as check does, and prefers one in dir itself.
func findType(dir, typ string) (source, error) {
	sources, err := find(dir, new(report))
	if err != nil {
		return source{}, err
	}
	var types, dirs []string
	for _, s := range sources {
		types = append(types, s.typ)
		if s.typ == typ {
			if s.dir == filepath.Clean(dir) {
				return s, nil
			}
			dirs = append(dirs, s.dir)
		}
	}
	switch len(dirs) {
	case 0:
		return source{}, fmt.Errorf("there is no %q in %s or below it; the catalogs there are %q", typ+skillSuffix, dir, types)
	case 1:
		return source{dirs[0], typ}, nil
	}
	return source{}, fmt.Errorf("the catalog %q is in each of %q: name one of them", typ, dirs)
}

// draw returns the picture of the behavior id, or else of that buff.
func draw(s stage, id string) ([]byte, error) {
	var ok bool
	s.spec, ok = s.catalog.Behavior(id)
	if !ok {
		_, s.passive = s.catalog.Buff(id)
		s.spec.ID, s.buffs = id, append(slices.Clip(s.buffs), id)
	}
	if !ok && !s.passive {
		var ids []string
		for _, b := range s.catalog.Behaviors() {
			ids = append(ids, b.ID)
		}
		return nil, fmt.Errorf("the catalog %q has no behavior %q; it has %q", s.catalog.Type(), id, ids)
	}
	t, err := s.runBest()
	switch {
	case errors.Is(err, behavior.ErrRange):
		return nil, fmt.Errorf("%q has a range of %v: put the first enemy or ally nearer", id, cmp.Or(s.spec.Range, s.spec.BreakRange))
	case errors.Is(err, behavior.ErrBlocked):
		return nil, fmt.Errorf("%q needs the tags %q and none of %q: see --buff", id, s.spec.RequireTags, s.spec.BlockedByTags)
	case err != nil:
		return nil, err
	}
	return t.picture(), nil
}
