package host

import "github.com/minigame/minigame/framework"

func (r *room) settle(step *framework.Step) {
	if r.commit(step) {
		r.dispatch(step)
	}
}

// dispatch sends the outputs of a step that has been committed. The courier gets
// them together, so each client's share is one message.
func (r *room) dispatch(step *framework.Step) {
	for i := range step.Outputs {
		o := &step.Outputs[i]
		if o.To == 0 {
			for _, t := range r.spectators {
				r.queue(t, &o.Delivery)
			}
			continue
		}
		switch s := r.seatOf[o.To]; {
		case s == nil:
		case s.ticket != nil:
			r.queue(s.ticket, &o.Delivery)
		case s.bot != nil:
			s.bot.deliver(&o.Delivery)
		case s.invited:
			s.keep(&o.Delivery, r.host.limits.OutboxBytes/2)
		}
	}
	if len(r.unsent) > 0 {
		r.host.courier.take(r.unsent...)
		clear(r.unsent)
		r.unsent = r.unsent[:0]
	}
}

func (r *room) queue(t *ticket, d *framework.Delivery) {
	if t.queue(d, r.game) {
		r.unsent = append(r.unsent, t.session)
	}
}

// deliver sends what is no output of a step.
func (r *room) deliver(t *ticket, d *framework.Delivery) {
	if t.queue(d, r.game) {
		r.host.courier.take(t.session)
	}
}
