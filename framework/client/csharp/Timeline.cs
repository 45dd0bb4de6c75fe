#nullable enable
using System;
using System.Collections.Generic;
using Minigame.Client.Parts;

namespace Minigame.Client
{
    /// <summary>A time between two views.</summary>
    public readonly struct Moment<TView>
    {
        internal Moment(TView from, TView to, double blend, TimeSpan time) => (From, To, Blend, Time) = (from, to, blend, time);

        /// <summary>The view before it.</summary>
        public TView From { get; }

        /// <summary>The view after it.</summary>
        public TView To { get; }

        /// <summary>The fraction of the way between the two views, from 0 to 1.</summary>
        public double Blend { get; }

        /// <summary>Match time.</summary>
        public TimeSpan Time { get; }
    }

    /// <summary>
    /// Shows one match's views, in any form, a little in the past, where there is one on each side to blend. It stays as far behind
    /// as the time between views and the network's jitter need. Each now is the time on any one clock that never goes back.
    /// </summary>
    public sealed class Timeline<TView>
    {
        private const int KeptViews = 128;
        /// <summary>The clock error, in ms, above which it jumps instead of slewing.</summary>
        private const double Jump = 250;

        private readonly ViewClock clock = new ViewClock();
        private readonly List<(double Time, TView View)> views = new List<(double, TView)>();
        private readonly Samples gaps = new Samples(ViewClock.Views);
        private double now;
        private double clockOffset; // the match time that is shown, minus now

        private double Target => clock.Offset - 1.1 * gaps.Median - 2 * clock.Jitter;

        /// <summary>Takes a view that has just arrived, with its match time.</summary>
        public void Add(TimeSpan now, TimeSpan matchTime, TView view)
        {
            Advance(now);
            var at = ViewClock.Ms(matchTime);
            clock.Add(this.now, at);
            views.RemoveAll(v => v.Time >= at);
            if (views.Count > 0) gaps.Add(at - views[views.Count - 1].Time);
            if (views.Count == KeptViews) views.RemoveAt(0);
            views.Add((at, view));
            if (views.Count <= 2 || Math.Abs(Target - clockOffset) > Jump) clockOffset = Target;
        }

        /// <summary>Gives the moment to draw. When views stop coming, that is the last of them. Before the first, it returns false.</summary>
        public bool At(TimeSpan now, out Moment<TView> moment)
        {
            moment = default;
            if (views.Count == 0) return false;
            Advance(now);
            var (shown, i) = (ViewClock.Clamp(this.now + clockOffset, views[0].Time, views[views.Count - 1].Time), views.Count - 1);
            while (i > 0 && views[i - 1].Time >= shown) i--;
            var (from, to) = (views[Math.Max(i - 1, 0)], views[i]);
            var blend = i > 0 ? (shown - from.Time) / (to.Time - from.Time) : 0;
            moment = new Moment<TView>(from.View, to.View, blend, TimeSpan.FromTicks((long)Math.Round(shown * TimeSpan.TicksPerMillisecond)));
            return true;
        }

        private void Advance(TimeSpan to) => (now, clockOffset) = (ViewClock.Ms(to), ViewClock.Slew(clockOffset, Target, Math.Max(ViewClock.Ms(to) - now, 0)));
    }
}
