package matchmaker

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// maxSearchSteps bounds one search for a way to fill the teams. Matches of a few
// dozen seats need far fewer.
const maxSearchSteps = 50_000

// placed is a ticket on a team.
type placed struct {
	*entry
	team int
}

// packer fits parties into teams.
type packer struct {
	teams  []int
	seats  int
	free   []int
	chosen []placed

	// These belong to the search.
	parties      []partyCount    // largest first
	plan         []planned       // the parties placed so far
	steps        int             // search steps that are left
	failedStates map[string]bool // states that have failed in this round
	key          []byte
}

// partyCount is how many tickets of one size are still to be had.
type partyCount struct{ size, left int }

type planned struct{ size, team int }

func newPacker(teams []int) *packer {
	return &packer{teams: teams, seats: Rules{Teams: teams}.seats(), failedStates: map[string]bool{}}
}

// pack places the first candidate and as many others as it can, preferring the
// earlier ones. It returns nil if fewer than least players fit.
func (p *packer) pack(candidates []*entry, least int) []placed {
	available := 0
	for _, c := range candidates {
		available += int(c.size)
	}
	if available < least {
		return nil
	}
	seated := p.packInOrder(candidates)
	switch {
	case seated == p.seats:
	case available >= p.seats && p.search(candidates, 0):
	case seated >= least:
	case least == p.seats || !p.search(candidates, p.seats-least):
		return nil
	}
	return p.chosen
}

// packInOrder gives each candidate the fullest team that has room, and returns how
// many players it has seated.
func (p *packer) packInOrder(candidates []*entry) (seated int) {
	p.free, p.chosen = append(p.free[:0], p.teams...), p.chosen[:0]
	for _, c := range candidates {
		best := -1
		for team, free := range p.free {
			if free >= int(c.size) && (best < 0 || free < p.free[best]) {
				best = team
			}
		}
		if best >= 0 {
			p.free[best] -= int(c.size)
			p.chosen = append(p.chosen, placed{c, best})
			seated += int(c.size)
		}
	}
	return seated
}

// search tries every mix of party sizes that leaves at most so many seats empty. Only
// if it finds one does it replace the chosen tickets.
func (p *packer) search(candidates []*entry, empty int) bool {
	anchor, others := candidates[0], candidates[1:]
	p.parties = p.parties[:0]
	for _, c := range others {
		i, found := slices.BinarySearchFunc(p.parties, int(c.size), func(n partyCount, size int) int { return cmp.Compare(size, n.size) })
		if !found {
			p.parties = slices.Insert(p.parties, i, partyCount{size: int(c.size)})
		}
		p.parties[i].left++
	}
	p.steps = maxSearchSteps
	for team, size := range p.teams {
		if size < int(anchor.size) || slices.Contains(p.teams[:team], size) {
			continue
		}
		p.free, p.plan = append(p.free[:0], p.teams...), p.plan[:0]
		p.free[team] -= int(anchor.size)
		if !p.fillFrom(0, empty) {
			continue
		}
		p.chosen = append(p.chosen[:0], placed{anchor, team})
		for _, c := range others {
			if i := slices.IndexFunc(p.plan, func(n planned) bool { return n.size == int(c.size) }); i >= 0 {
				p.chosen = append(p.chosen, placed{c, p.plan[i].team})
				p.plan = slices.Delete(p.plan, i, i+1)
			}
		}
		return true
	}
	return false
}

// fillFrom fills this team and those after it. A queue full of parties that do not
// fit would fail in the same way for each of them, so failures are remembered.
func (p *packer) fillFrom(team, empty int) bool {
	if team == len(p.teams) {
		return true
	}
	if p.failedStates[string(p.stateKey(team, empty))] {
		return false
	}
	if p.fill(team, p.free[team], 0, empty) {
		return true
	}
	p.failedStates[string(p.stateKey(team, empty))] = true
	return false
}

// fill takes the rest of one team from the parties at first and after.
func (p *packer) fill(team, free, first, empty int) bool {
	p.steps--
	if p.steps < 0 {
		return false
	}
	for i := first; i < len(p.parties); i++ {
		party := &p.parties[i]
		if party.left == 0 || party.size > free {
			continue
		}
		party.left--
		p.plan = append(p.plan, planned{party.size, team})
		if p.fill(team, free-party.size, i, empty) {
			return true
		}
		party.left++
		p.plan = p.plan[:len(p.plan)-1]
	}
	return free <= empty && p.fillFrom(team+1, empty-free)
}

func (p *packer) stateKey(team, empty int) []byte {
	p.key = binary.AppendUvarint(binary.AppendUvarint(p.key[:0], uint64(team)), uint64(empty))
	for _, free := range p.free[team:] {
		p.key = binary.AppendUvarint(p.key, uint64(free))
	}
	for _, party := range p.parties {
		p.key = binary.AppendUvarint(binary.AppendUvarint(p.key, uint64(party.size)), uint64(party.left))
	}
	return p.key
}
