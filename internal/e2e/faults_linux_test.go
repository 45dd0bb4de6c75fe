package e2e

import (
	"math/rand/v2"
	"strings"
	"syscall"
	"time"
)

// fault is one thing that befalls a machine, or the database. It is over when it returns.
type fault struct {
	name string
	do   func(f *fleet, m *machine)
}

var (
	faultKill = fault{"kill", func(f *fleet, m *machine) {
		m.kill()
		f.awaitHosts(2)
		f.start(m)
	}}
	// Some pauses end just as the others take the rooms, and some after the clients have gone.
	faultPause = fault{"pause", func(f *fleet, m *machine) {
		const clientsTimeout = 13 * time.Second
		m.signal(syscall.SIGSTOP)
		switch rand.N(5) {
		case 0:
			time.Sleep(f.lease*3/4 + rand.N(f.lease/2))
		case 1:
			time.Sleep(min(clientsTimeout, 5*f.lease))
		default:
			f.awaitHosts(2)
		}
		m.signal(syscall.SIGCONT)
	}}
	// What was on its way to the database arrives late, or never.
	faultCutOff = fault{"cut off", func(f *fleet, m *machine) {
		m.toDatabase.Stall(true)
		f.awaitHosts(2)
		if time.Sleep(rand.N(f.lease / 2)); rand.N(2) == 0 {
			m.toDatabase.Cut()
		}
		m.toDatabase.Stall(false)
	}}
	faultKillAdopter = fault{"kill, and the adopter", func(f *fleet, m *machine) {
		adopter := make(chan *machine, 1)
		sign := []string{"lease has ended", "room restored"}[rand.N(2)]
		f.listen(func(other *machine, line string) {
			if other != m && strings.Contains(line, sign) {
				time.Sleep(rand.N(5 * time.Millisecond))
				other.signal(syscall.SIGKILL)
				f.onLine = nil
				adopter <- other
			}
		})
		m.kill()
		select {
		case other := <-adopter:
			other.kill()
			f.awaitHosts(1)
			f.start(other)
		case <-time.After(f.lease + 10*time.Second): // it had no room
			f.listen(nil)
		}
		f.start(m)
	}}
	faultDatabase = fault{"database restart", func(f *fleet, _ *machine) {
		f.db.Crash()
		time.Sleep(rand.N(2 * f.lease))
		must(f.t, f.db.Resume())
	}}
	faultDeploy = fault{"rolling restart", func(f *fleet, _ *machine) {
		for i := range f.machines {
			f.restart(&f.machines[i])
			time.Sleep(f.lease)
		}
	}}
)
