package arena

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/internal/testfixtures"
)

// verdict returns the result as text, or "running".
func (s *stage) verdict() string {
	result, over := s.Result()
	if !over {
		return "running"
	}
	text := result.Reason.String() + ":"
	for _, standing := range result.Standings {
		text += fmt.Sprintf(" %s %v %d,", standing.Role, standing.Outcome, standing.Score)
	}
	return strings.TrimSuffix(text, ",")
}

// slay has player 1, a fighter, kill another.
func (s *stage) slay(id framework.PlayerID) {
	s.place(1, 0, 0)
	s.place(id, 2, 0).health = 1
	s.do(1, cast(slotSlash, 2, 0))
	s.run(250 * time.Millisecond)
}

func TestEnds(t *testing.T) {
	t.Run("one team left", func(t *testing.T) {
		s := newStage(t, "fighter,mage,mage")
		s.slay(2)
		expect(t, "result", s.verdict(), "finished: fighter win 1, mage loss 0, mage win 0")
	})
	t.Run("nobody left", func(t *testing.T) {
		s := newStage(t, "mage,mage")
		for _, id := range []behavior.ActorID{1, 2} {
			s.playerOfActor(id).health = 1
			must(t, s.world.ApplyBuff(id, "mage", "poison", 3-id))
		}
		s.run(time.Second)
		expect(t, "result", s.verdict(), "finished: mage draw 1, mage draw 1")
	})
	t.Run("time up without kills", func(t *testing.T) {
		s := newStage(t, "fighter,mage")
		s.run(defaultTimeLimit - tickLength)
		expect(t, "a tick before", s.verdict(), "running")
		s.run(tickLength)
		expect(t, "result", s.verdict(), "time limit: fighter draw 0, mage draw 0")
	})
	t.Run("time up after a respawn", func(t *testing.T) {
		s := stageOf(t, shared, seating("fighter,mage", map[string]string{"time": "10s", "respawn": "2s"}))
		home := s.seenBy(2).Actors[1]
		s.slay(2)
		expect(t, "wait", s.seenBy(2).Respawn, 2*time.Second)
		s.run(2*time.Second - tickLength)
		expect(t, "alive a tick early", s.seenBy(2).Actors[1].Alive, false)
		s.run(tickLength)
		expect(t, "actor", s.seenBy(2).Actors[1], home)
		s.run(time.Minute)
		expect(t, "result", s.verdict(), "time limit: fighter win 1, mage loss 0")
	})
	t.Run("a team leaves", func(t *testing.T) {
		s := stageOf(t, shared, seating("fighter,mage,mage", map[string]string{"respawn": "1s"}))
		s.presence(3, framework.Left)
		s.run(5 * time.Second)
		expect(t, "deaths", strings.Join(s.deaths, "; "), "player 3 died")
		expect(t, "respawned", s.seenBy(0).Actors[2].Alive, false)
		s.presence(2, framework.Left)
		expect(t, "result", s.verdict(), "forfeit: fighter win 0, mage loss 0, mage loss 0")
	})
}

func TestADroppedPlayerStandsStill(t *testing.T) {
	s := newStage(t, "fighter,mage")
	s.do(1, move(1, 0))
	s.presence(1, framework.Dropped)
	expect(t, "stride", s.strideOf(1), 0)
}

func TestParams(t *testing.T) {
	got, err := readParams(map[string]string{"Time": " 1H ", "RESPAWN": "1.5s"})
	must(t, err)
	expect(t, "params", got, params{time.Hour, 1500 * time.Millisecond})

	for want, given := range map[string]map[string]string{
		`not "laps"`:   {"laps": "1h"},
		`not "90"`:     {"time": "90"},
		`not "999ms"`:  {"time": "999ms"},
		`not "24h1s"`:  {"time": "24h1s"},
		`not "-1s"`:    {"respawn": "-1s"},
		`given twice`:  {"time": "1h", "Time": "2h"},
		`respawn is a`: {"respawn": ""},
	} {
		if err := shared.ValidateParams(given); !errors.Is(err, framework.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want an error with %q", given, err, want)
		}
	}
}

func TestClasses(t *testing.T) {
	classesOf := func(asked string, seed uint64) (initials string) {
		cfg := seating(asked, nil)
		cfg.Seed = seed
		for _, p := range stageOf(t, shared, cfg).players {
			initials += p.class.String()[:1]
		}
		return initials
	}
	expect(t, "chosen", classesOf("MAGE, Mage\r\n,mage,Fighter", 0), "mmmf")
	expect(t, "the rest even it out", classesOf("mage,,mage,\xffwizard", 0), "mfmf")

	var mages [maxPlayers]int
	for seed := range uint64(200) {
		dealt := classesOf(",,,,,,,,,", seed)
		expect(t, "mages in "+dealt, strings.Count(dealt, "m"), 5)
		for seat := range mages {
			mages[seat] += strings.Count(dealt[seat:seat+1], "m")
		}
	}
	for seat, n := range mages {
		if n < 75 || n > 125 {
			t.Errorf("seat %d is a mage in %d of 200 matches", seat, n)
		}
	}
}

func TestReplacedCatalogs(t *testing.T) {
	t.Run("the Unity fighter plays", func(t *testing.T) {
		files := map[string]string{}
		for _, name := range []string{"fighter_skill.json", "fighter_flyobj.json", "fighter_buff.json"} {
			data, err := testfixtures.Files.ReadFile("fighter/" + name)
			must(t, err)
			files[name] = string(data)
		}
		game := gameWith(t, files)
		expect(t, "slots", len(stageOf(t, game, seating("fighter,mage", nil)).seenBy(1).Cooldowns), 1)
		result, err := framework.Play(game, framework.PlayOptions{Players: 4})
		must(t, err)
		expect(t, "end", result.Reason, framework.EndFinished)
	})
	t.Run("groups, energy and unknown buffs", func(t *testing.T) {
		s := stageOf(t, gameWith(t, map[string]string{
			"mage_skill.json": `{"type": "mage", "version": 1, "behaviors": [
				{"id": "a", "duration": 1, "cooldown": 2, "cooldownGroup": "g",
				 "timeline": [{"time": 0, "kind": "LogicEffect", "effectId": "e"}],
				 "logicEffects": [{"id": "e", "shape": "Locked", "target": "Owner", "effects": [
					{"type": "Attribute", "attribute": "energy", "value": -1e9}, {"type": "Buff", "buffId": "aura"}]}]},
				{"id": "b", "duration": 1, "cooldownGroup": "g"}, {"id": "c", "duration": 1}]}`,
			"mage_flyobj.json": "",
			"mage_buff.json":   `{"type": "mage", "version": 1, "buffs": [{"id": "aura", "permanent": true}]}`,
		}), seating("mage,mage", nil))
		s.do(1, cast(1, 0, 0))
		v := s.seenBy(1)
		expect(t, "cooldowns", fmt.Sprint(v.Cooldowns), "[2s 2s 0s]")
		expect(t, "energy", v.Actors[0].Energy, 0)
		expect(t, "buff", v.Buffs[0], Buff{ID: "other", Stacks: 1})
	})
	t.Run("faults are named", func(t *testing.T) {
		var nine []string
		for i := range maxSlots + 1 {
			nine = append(nine, fmt.Sprintf(`{"id": "s%d", "duration": 1}`, i))
		}
		for want, text := range map[string]string{
			"mage_skill.json:1:":  `{"type": "mage", "behaviors": [{"id": "a"}]}`,
			"at most 8 behaviors": `{"type": "mage", "behaviors": [` + strings.Join(nine, ",") + `]}`,
		} {
			_, err := framework.Play(gameWith(t, map[string]string{"mage_skill.json": text}), framework.PlayOptions{})
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want an error with %q", err, want)
			}
		}
	})
}

func TestEveryEmbeddedIDHasAKind(t *testing.T) {
	c, err := loadContent(shared.Assets)
	must(t, err)
	for _, catalog := range c.catalogs {
		for _, b := range catalog.Buffs() {
			expect(t, "kind", buffKinds[kindOf(b.ID, buffKinds)], b.ID)
		}
		for _, f := range catalog.FlyObjects() {
			expect(t, "kind", projectileKinds[kindOf(f.ID, projectileKinds)], f.ID)
		}
	}
}
