//go:build unix

package browsertest

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/minigame/minigame/framework"
)

// onPhones runs a test of the arena's page at each size of a phone.
func onPhones(t *testing.T, game framework.Game, test func(t *testing.T, p *page, size string)) {
	t.Helper()
	t.Parallel()
	for size, s := range phones {
		t.Run(size, func(t *testing.T) {
			t.Parallel()
			p := open(t, serve(t, game))
			p.becomePhone(s)
			test(t, p, size)
		})
	}
}

func (p *page) joinByTouch(name, class string) {
	p.t.Helper()
	p.tap("[name=player]")
	p.await(`document.activeElement.name === "player"`)
	p.call("Input.insertText", object{"text": name})
	p.tap("[value=" + class + "]")
	p.await(`find("#menu").role.value === %s`, class)
	p.tap("#play")
}

// skillCard selects the card of a slot from 1.
func skillCard(slot int) string { return "#skills li:nth-child(" + strconv.Itoa(slot) + ")" }

// pushStick returns a thumb on the stick, some way from its middle.
func (p *page) pushStick(way point) finger {
	p.t.Helper()
	middle, scale := p.middleOf("#stick div"), 40/math.Hypot(way.X, way.Y)
	return finger{ID: 1, X: middle.X + way.X*scale, Y: middle.Y + way.Y*scale}
}

func (p *page) wayFrom(name, to string) point {
	p.t.Helper()
	return eval[point](p, "({x: drawn[%[2]s].x - drawn[%[1]s].x, y: drawn[%[2]s].y - drawn[%[1]s].y})", name, to)
}

// wantInView fails unless the elements lie within the screen, and the page does not scroll.
func (p *page) wantInView(selector string) {
	p.t.Helper()
	outside := eval[[]string](p, `[document.documentElement, ...document.querySelectorAll(%s)].filter((node) => {
		const box = node.getBoundingClientRect(), {width, height} = visualViewport;
		return !node.checkVisibility() || box.left < 0 || box.top < 0 || box.right > width + 0.5 || box.bottom > height + 0.5 ||
			node.scrollWidth > width + 0.5;
	}).map((node) => node.cloneNode().outerHTML)`, selector)
	if len(outside) > 0 {
		p.t.Errorf("out of view: %q", outside)
	}
}

// noteCommands makes the page list the Moves and Casts that it sends, as moves and casts.
func (p *page) noteCommands() {
	p.t.Helper()
	eval[bool](p, `void await (async ({Reader, decodeFrames, decodeControl}, send) => {
		Object.assign(window, {moves: [], casts: []});
		WebSocket.prototype.send = function (bytes) {
			for (const frame of decodeFrames(bytes)) {
				const {type, gameOpcode, payload} = decodeControl(frame) ?? {};
				if (type !== "Command") continue;
				const r = new Reader(payload);
				(gameOpcode === 1 ? moves : casts).push({slot: gameOpcode === 1 ? 0 : r.uint8(), x: r.float32(), z: r.float32()});
			}
			send.call(this, bytes);
		};
	})(await import("/minigame/wire.js"), WebSocket.prototype.send)`)
}

// The enemy stands still, so the match ends only if fingers can kill it.
func TestAMatchIsWonByTouchAlone(t *testing.T) {
	game := arenaWith(map[string]string{"time": "1h"})
	game.MaxPlayers, game.NewBot = 2, duel().NewBot
	onPhones(t, game, func(t *testing.T, p *page, size string) {
		p.wantInView("#menu")
		p.screenshot("menu-" + size)
		p.joinByTouch("Ann", "mage")
		p.awaitSeat("Ann")
		bot := eval[string](p, `text("#team1 .name")`)

		// One thumb walks to the far wall, which ends near the bot, while the other casts.
		thumb := p.pushStick(p.wayFrom("Ann", bot))
		p.touch("touchStart", thumb)
		tap := func(slot int) {
			p.await(`find(%s).matches(".ready")`, skillCard(slot))
			at := p.middleOf(skillCard(slot))
			other := finger{ID: 2, X: at.X, Y: at.Y}
			p.touch("touchStart", thumb, other)
			p.touch("touchEnd", other)
			p.await(`text(%s) !== ""`, skillCard(slot)+" .wait")
		}
		tap(4)
		p.await(`Math.hypot(drawn.Ann.x - drawn[%[1]s].x, drawn.Ann.y - drawn[%[1]s].y) < 110`, bot)
		p.touch("touchEnd")
		for _, slot := range []int{2, 3} {
			p.await(`find(%s).matches(".ready")`, skillCard(slot))
			health := eval[int](p, `Number(text("#team1 .health"))`)
			p.tap(skillCard(slot))
			p.await(`text("#team1 .health") < %s`, health)
		}

		at := p.middleOf(skillCard(1))
		p.touch("touchStart", finger{X: at.X, Y: at.Y})
		p.await(`visible("#result") && text("#result h2") === "Victory"`)
		p.touch("touchEnd")
		p.await(`texts("#result .own td").join() === "Ann,mage,1,won"`)
		p.await(`"Blue  1" in drawn`) // the score behind the result has the last kill
		p.tap("#again")
		p.await(`document.body.dataset.screen === "match" && text("#team1 .health") === "400" && !find("#skills .held")`)
	})
}

func TestADragAimsByHandWhileTheStickWalks(t *testing.T) {
	onPhones(t, duel(), func(t *testing.T, p *page, size string) {
		p.noteCommands()
		p.joinByTouch("Ann", "mage")
		p.awaitSeat("Ann")
		p.tapAt(p.middleOf("canvas")) // which casts nothing

		// Blast reaches 9 m. Up is +X on an upright screen, and -Z on one that lies on its side.
		want := point{9, 0}
		if size == "sideways" {
			want = point{0, -9}
		}
		card := p.middleOf(skillCard(3))
		start, pulled := finger{ID: 2, X: card.X, Y: card.Y}, finger{ID: 2, X: card.X, Y: card.Y - 80}
		// The aim's outline is the only white thing that far above the player.
		const aimShown = `((canvas) => {
			const c = canvas.cloneNode().getContext("2d"), box = canvas.getBoundingClientRect();
			c.drawImage(canvas, 0, 0);
			const {data} = c.getImageData(2 * (drawn.Ann.x - box.x) - 2, 2 * (drawn.Ann.y - box.y - 90), 4, 60);
			return data.some((value, i) => i %% 4 === 0 && value > 200);
		})(find("canvas")) === %s`
		p.touch("touchStart", start)
		p.touch("touchMove", pulled)
		p.await(aimShown, true)
		p.touch("touchMove", start) // which calls it off
		p.await(aimShown, false)
		p.touch("touchEnd")

		p.touch("touchStart", start)
		p.touch("touchMove", pulled)
		p.touch("touchEnd")
		p.await(`text(%s) !== ""`, skillCard(3)+" .wait")
		p.await(`casts.length === 1 && casts[0].slot === 3 && Math.hypot(casts[0].x + 12 - %s, casts[0].z - %s) < 0.1`, want.X, want.Y)

		from := eval[point](p, "drawn.Ann")
		thumb := p.pushStick(point{1, -1})
		card = p.middleOf(skillCard(2))
		p.touch("touchStart", thumb)
		p.touch("touchStart", thumb, finger{ID: 2, X: card.X, Y: card.Y})
		pulled = finger{ID: 2, X: card.X + 20, Y: card.Y - 50}
		p.touch("touchMove", thumb, pulled)
		p.touch("touchEnd", pulled)
		p.await(`casts.at(-1).slot === 2 && drawn.Ann.x > %s + 20 && drawn.Ann.y < %s - 20`, from.X, from.Y)
		p.await(`Math.hypot(moves.at(-1).x, moves.at(-1).z) > 0.99`)
		p.touch("touchEnd")
		p.await(`Math.hypot(moves.at(-1).x, moves.at(-1).z) === 0`)
	})
}

func TestAllOfAFullMatchIsInViewOnAPhone(t *testing.T) {
	onPhones(t, arenaWith(map[string]string{"respawn": "3s", "time": "1h"}), func(t *testing.T, p *page, size string) {
		p.joinByTouch("Annabel Leeuwenhoek", "fighter")
		p.await(`visible("#match")`)
		const parts = ".team li, canvas, #stick div, #vitals p, #skills li, #leave"
		p.wantInView(parts)
		p.await(`find("#team0 li").offsetWidth === find("#team1 li").offsetWidth`) // however long a name is
		// Nothing covers anything, and a thumb can hit each skill.
		p.await(`[...document.querySelectorAll(%s)].every((node) => {
			const {x, y, width, height} = node.getBoundingClientRect();
			return node.contains(document.elementFromPoint(x + width / 2, y + height / 2)) && (!node.matches("#skills li") || Math.min(width, height) >= 48);
		})`, parts)
		metre := eval[float64](p, `(({floorPoint}, canvas, turn) => {
			const [a, b] = [0, 100].map((clientX) => floorPoint(canvas, {clientX, clientY: 0}, turn));
			return 100 / Math.hypot(a.x - b.x, a.z - b.z);
		})(await import("./draw.js"), find("canvas"), Number(innerHeight > innerWidth))`)
		t.Logf("the floor is %.0f by %.0f pixels", 32*metre, 20*metre)
		if metre < 15 {
			t.Errorf("a metre is %.1f pixels", metre)
		}

		p.tap("#leave")
		p.await(`visible("#confirm")`)
		p.wantInView("#confirm")
		p.await(`String(texts("#confirm button")) === "Leave,Stay"`) // as in Dou Dizhu
		p.screenshot("confirm-" + size)
		p.tap("#stay")
		p.await(`!visible("#confirm")`)

		if *screenshots != "" {
			card := p.middleOf(skillCard(2))
			thumb := p.pushStick(point{1, -1})
			p.touch("touchStart", thumb, finger{ID: 2, X: card.X, Y: card.Y})
			p.touch("touchMove", thumb, finger{ID: 2, X: card.X - 30, Y: card.Y - 40})
			p.await(`texts(".team .health").some((health) => health < 330)`)
			p.screenshot("match-" + size)
		}
	})
}

func TestTheQueueAndTheResultOfTenAreInViewOnAPhone(t *testing.T) {
	onPhones(t, arenaWith(map[string]string{"time": "1s"}), func(t *testing.T, p *page, size string) {
		p.joinByTouch(strings.Repeat("W", 64), "fighter")
		p.await(`visible("#result") && !find("#again").disabled`)
		p.wantInView("#result")
		p.screenshot("result-" + size)

		p = open(t, serve(t, duel(), "--bot-wait=1m"))
		p.becomePhone(phones[size])
		p.joinByTouch("Ann", "mage")
		p.await(`text("#progress").startsWith("1 of 2")`)
		p.wantInView("#queue")
		p.screenshot("queue-" + size)
		p.tap("#cancel")
		p.await(`visible("#menu")`)
	})
}

func TestEachTeamWalksUpFromItsOwnEndAndThePhoneMayTurn(t *testing.T) {
	t.Parallel()
	ann, bob := meet(t, serve(t, duel(), "--bot-wait=1h"))
	for name, p := range map[string]*page{"Ann": ann, "Bob": bob} {
		p.becomePhone(phones["upright"])
		p.awaitSeat(name)
		from := eval[point](p, "drawn[%s]", name)
		if from.Y < 450 {
			t.Errorf("%s starts at %v", name, from)
		}
		p.touch("touchStart", p.pushStick(point{-1, -1}))
		p.await("drawn[%[1]s].x < %[2]s - 20 && drawn[%[1]s].y < %[3]s - 20", name, from.X, from.Y)
		p.touch("touchEnd")
	}
	ann.turn(phones["sideways"])
	ann.await(`innerWidth > innerHeight && drawn["Blue  0"].x > 300`)
	ann.wantInView(".team li, canvas, #stick div, #skills li")
	ann.walk("Ann", "KeyA", "x", -10)
}
