//go:build unix

package browsertest

import "testing"

func TestRefusalsAndDeathsCanBeSeenOnAPhone(t *testing.T) {
	onPhones(t, duel(), func(t *testing.T, p *page, size string) {
		// The page's animations stand still at their start, however slow the machine is.
		p.call("Animation.setPlaybackRate", object{"playbackRate": 0})
		p.joinByTouch("Ann", "mage")
		p.awaitSeat("Ann")
		at := p.middleOf(skillCard(1))
		p.touch("touchStart", finger{X: at.X, Y: at.Y}) // a tap so slow that it becomes a hold
		p.await(`text("#flash").includes("no enemy is in range")`)
		p.touch("touchEnd")
		thumb := p.pushStick(p.wayFrom("Ann", eval[string](p, `text("#team1 .name")`)))
		p.touch("touchStart", thumb, finger{ID: 2, X: at.X, Y: at.Y})
		p.await(`text("#feed").includes("Ann felled")`)
		p.touch("touchEnd")

		const lines = `["#flash", "#feed li:last-child"]`
		p.await(lines + `.every((line) => find(line).checkVisibility({opacityProperty: true, visibilityProperty: true}))`)
		p.wantInView("#flash, #feed li:last-child")
		p.screenshot("feed-" + size)
		// What has faded is no longer read out either.
		p.await(`(document.getAnimations().forEach((a) => a.finish()), !/felled|in range/.test(document.body.innerText))`)
	})
}

func TestNamesOnAPhoneKeepClearOfEachOtherAndTheScore(t *testing.T) {
	t.Parallel()
	for size, s := range map[string]screen{"upright": {390, 540}, "sideways": {566, 386}} {
		found := eval[struct{ Clashes, Own, Others, Frames int }](arenaModules(t), `((views, width, height) => {
			const canvas = document.body.appendChild(document.createElement("canvas")), c = canvas.getContext("2d");
			Object.assign(canvas.style, {width: width + "px", height: height + "px"});
			const found = {clashes: 0, own: 0, others: 0, frames: 0};
			let boxes;
			c.fillText = (text, x, y) => {
				const {actualBoundingBoxLeft: left, actualBoundingBoxRight: right, actualBoundingBoxAscent: up} = c.measureText(text);
				const box = {left: x - left, right: x + right, top: y - up, bottom: text.startsWith("bot") ? y : y + 5}; // the score needs air
				found.clashes += boxes.filter((b) => b.left < box.right && box.left < b.right && b.top < box.bottom + 1 && box.top < b.bottom + 1).length;
				boxes.push(box);
				if (text.startsWith("bot")) found[text === "bot 1" ? "own" : "others"]++;
			};
			const players = Array.from({length: 10}, (_, i) => ({id: -1 - i, name: "bot " + (i + 1)}));
			for (const view of views.map(bytes)) {
				// The player is put at the top wall in every other frame.
				const turn = height > width ? -1 : 0, self = found.frames++ %% 2 ? null : turn ? {x: 15.5, z: 0} : {x: 0, z: -9.5};
				boxes = [];
				draw(canvas, {view, next: view, blend: 0, players, turn, self, shortNames: true});
			}
			return found;
		})(%s, %s, %s)`, viewsOf(t, -1), s.width, s.height)
		if found.Clashes > 0 || found.Own == 0 || found.Others < found.Frames {
			t.Errorf("%s: %+v", size, found)
		}
	}
}
