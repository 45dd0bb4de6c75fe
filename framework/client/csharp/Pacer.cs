#nullable enable
using System;

namespace Minigame.Client.Parts
{
    /// <summary>Keeps a link within the host's limit of frames. Only commands wait; every other frame goes at once, and is counted.</summary>
    internal sealed class Pacer
    {
        /// <summary>The limit of a host that was not given another, in frames a second.</summary>
        private const double DefaultFrameRate = 120;
        /// <summary>Allows for a host whose clock runs slower than ours.</summary>
        private const double RateMargin = 0.99;

        private readonly Clock clock;
        private readonly double perMs; // 0 while the limit is unknown
        private readonly double burst;
        private double allowed, at;

        /// <summary>Uses only half of the host's burst. The rest is for frames that the network bunches together.</summary>
        public Pacer(Clock clock, Internal.Welcome welcome, double guessedRate)
        {
            var told = welcome.FrameRate != 0;
            this.clock = clock;
            perMs = RateMargin * (told ? welcome.FrameRate : guessedRate) / 1000;
            burst = Math.Max(Math.Floor(told ? welcome.FrameBurst / 2.0 : guessedRate), 1);
            allowed = burst - 1; // Hello has gone
            at = clock.Real;
        }

        /// <summary>Whether a command may go now.</summary>
        public bool Ready => perMs == 0 || Refill() >= 1;

        /// <summary>Returns the next guess at the limit of a host that announces none. Pass 0 for the first.</summary>
        public static double NextRateGuess(double guess) => guess == 0 ? DefaultFrameRate : Math.Max(guess / 2, 1);

        public void Count() => allowed = Refill() - 1;

        private double Refill()
        {
            var now = clock.Real;
            allowed = Math.Min(allowed + (now - at) * perMs, burst);
            at = now;
            return allowed;
        }
    }
}
