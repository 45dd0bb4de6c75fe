#nullable enable
using System;
using System.Diagnostics;

namespace Minigame.Client.Parts
{
    /// <summary>A connection's two clocks, in ms since it was dialed.</summary>
    internal sealed class Clock
    {
        private const double LongestFrame = 1000;

        private readonly Stopwatch stopwatch = Stopwatch.StartNew();
        private double pumpedAt;

        public double Real => stopwatch.Elapsed.TotalMilliseconds;

        /// <summary>
        /// For timeouts. It leaves out long gaps between pumps, so that a game that was loading a scene,
        /// or was in the background, does not give up on what it has had no chance to do.
        /// </summary>
        public double Pumped { get; private set; }

        public void Pump()
        {
            var now = Real;
            Pumped += Math.Min(now - pumpedAt, LongestFrame);
            pumpedAt = now;
        }
    }
}
