#nullable enable
using System;
using System.Collections.Generic;
using Minigame.Client.Parts;

namespace Minigame.Client
{
    /// <summary>
    /// Runs one player's commands ahead of the views, for one match. Each now is the time on any one clock
    /// that never goes back. docs/prediction.md is the guide.
    /// </summary>
    public sealed class Predictor<TState, TCommand>
    {
        /// <summary>About how long it takes, in ms, for two thirds of a correction to fade.</summary>
        private const double FadeTime = 100;
        /// <summary>How many commands are kept while no view comes. It is above what a host takes in the horizon.</summary>
        private const int MaxPending = 512;

        private readonly IRules<TState, TCommand> rules;
        private readonly double tickRate;
        private readonly ViewClock clock = new ViewClock();
        private readonly Lead lead = new Lead();
        private readonly List<Pending> pending = new List<Pending>(); // the commands that the latest view does not include

        // These are of the latest view.
        private bool hasView;
        private TState state = default!;
        private long tick;
        private double time;
        private Point prevPosition; // the position a tick before

        private double now;
        private double clockOffset; // the predicted match time minus now
        private Point correctionLeft; // added to the drawn position, and fades to zero

        /// <summary>Makes a predictor that has seen no view.</summary>
        public Predictor(IRules<TState, TCommand> rules)
        {
            this.rules = rules ?? throw new ArgumentNullException(nameof(rules));
            tickRate = rules.TickRate > 0 ? rules.TickRate : throw new ArgumentException($"TickRate is {rules.TickRate}, and must be above 0", nameof(rules));
        }

        /// <summary>The snap distance: a larger correction is shown at once, as for a respawn. With 0, all are faded.</summary>
        public double Leap { get; set; }

        private double Target => clock.Offset + lead.Estimate();

        /// <summary>Sets the round trip, as in Conn.Status. It is optional: the predictor also learns the delay from its commands, but then mispredicts the first few.</summary>
        public void SetRTT(TimeSpan rtt) => lead.RTT = ViewClock.Ms(rtt);

        /// <summary>Takes a command that has just been sent, with its number.</summary>
        public void Sent(TimeSpan now, uint seq, TCommand command)
        {
            if (!hasView) return;
            Advance(now);
            var before = Predict(out _);
            pending.Add(new Pending(command, seq, this.now, this.now + clockOffset));
            if (pending.Count > MaxPending) pending.RemoveAt(0);
            FadeFrom(before);
        }

        /// <summary>Takes a view that has just arrived, and returns by how far it corrects the player's position.</summary>
        public double View(TimeSpan now, GameView view)
        {
            Advance(now);
            var included = 0;
            while (included < pending.Count && pending[included].Seq <= view.Seq) included++;
            var shown = rules.View(view.Payload, Expect(view.Tick, included, out var tickBefore));
            var (first, position, viewTime) = (!hasView, rules.Position(shown), ViewClock.Ms(view.Time));
            var before = first ? position : Predict(out _);

            clock.Add(this.now, viewTime);
            if (included > 0) // only the latest, or one stall would outweigh all else
            {
                var sent = pending[included - 1].SentAt + clock.Offset;
                lead.Add(time - sent, viewTime - sent);
            }
            // A command that is long overdue has been lost with a connection.
            pending.RemoveAll(c => c.Seq <= view.Seq || this.now - c.SentAt > Lead.Horizon + lead.Estimate());
            (hasView, state, tick, time, prevPosition) = (true, shown, view.Tick, viewTime, first || IsLeap(tickBefore, position) ? position : tickBefore);
            var target = Target;
            if (first || Math.Abs(target - clockOffset) > TickTime(1) / 2)
            {
                foreach (var command in pending) command.AppliesAt += target - clockOffset;
                clockOffset = target;
            }
            return first ? 0 : FadeFrom(before);
        }

        /// <summary>Gives the present state, and where to draw the player. Before the first view, it returns false.</summary>
        public bool At(TimeSpan now, out TState state, out Point position)
        {
            (state, position) = (this.state, default);
            if (!hasView) return false;
            Advance(now);
            position = Predict(out state).Plus(correctionLeft, 1);
            return true;
        }

        private double TickTime(long ticks) => ticks * 1000.0 / tickRate;

        private TState Tick(TState s)
        {
            var (before, next) = (rules.Position(s), rules.Tick(s));
            return rules.Position(s).Distance(before) > 0 ? throw new InvalidOperationException("Tick must return a new state, and has changed the one that it was given") : next;
        }

        private bool IsLeap(Point from, Point to) => Leap > 0 && from.Distance(to) > Leap;

        private void Advance(TimeSpan to)
        {
            var elapsed = Math.Max(ViewClock.Ms(to) - now, 0);
            (now, clockOffset) = (ViewClock.Ms(to), ViewClock.Slew(clockOffset, Target, elapsed));
            correctionLeft = default(Point).Plus(correctionLeft, Math.Max(2 * FadeTime - elapsed, 0) / (2 * FadeTime + elapsed));
        }

        /// <summary>Fades from the position before a change to the one after, and returns the distance.</summary>
        private double FadeFrom(Point before)
        {
            var after = Predict(out _);
            correctionLeft = IsLeap(before, after) ? default : correctionLeft.Plus(before, 1).Plus(after, -1);
            return before.Distance(after);
        }

        /// <summary>Applies the pending commands from next and below end that are due before a time.</summary>
        private TState Apply(TState s, ref int next, int end, double before)
        {
            while (next < end && pending[next].AppliesAt < before) s = rules.Command(s, pending[next++].Command);
            return s;
        }

        /// <summary>Returns the state that a view of a tick should show, and the position a tick before.</summary>
        private TState Expect(long viewTick, int included, out Point tickBefore)
        {
            var (s, next) = (state, 0);
            tickBefore = prevPosition;
            for (var k = tick + 1; hasView && k <= viewTick && TickTime(k - tick) <= Lead.Horizon; k++)
            {
                s = Apply(s, ref next, included, k == viewTick ? double.PositiveInfinity : TickTime(k)); // the view includes them all, whatever the estimate was
                (tickBefore, s) = (rules.Position(s), Tick(s));
            }
            return Apply(s, ref next, included, double.PositiveInfinity);
        }

        /// <summary>
        /// Runs the latest view up to the present. A command counts for the whole of the tick in which it is applied, so a turn
        /// makes the position jump a little. Drawing half a tick behind makes that as small as it can be.
        /// </summary>
        private Point Predict(out TState s)
        {
            var (present, tickBefore, next, k) = (ViewClock.Clamp(now + clockOffset, time, time + Lead.Horizon), prevPosition, 0, tick + 1);
            for (s = state; TickTime(k) <= present && TickTime(k - tick - 1) <= Lead.Horizon; k++)
            {
                s = Apply(s, ref next, pending.Count, TickTime(k));
                (tickBefore, s) = (rules.Position(s), Tick(s));
            }
            var applied = next;
            s = Apply(s, ref next, pending.Count, TickTime(k));
            var (here, share) = (rules.Position(s), Math.Min((present - TickTime(k - 1)) / TickTime(1), 1) - 0.5);
            return share < 0 && next == applied ? here.Toward(tickBefore, -share) : here.Toward(rules.Position(Tick(s)), share);
        }

        private sealed class Pending
        {
            public readonly TCommand Command;
            public readonly uint Seq;
            public readonly double SentAt; // on the caller's clock
            public double AppliesAt; // the estimated match time at which the host applies it

            public Pending(TCommand command, uint seq, double sentAt, double appliesAt) => (Command, Seq, SentAt, AppliesAt) = (command, seq, sentAt, appliesAt);
        }
    }
}
