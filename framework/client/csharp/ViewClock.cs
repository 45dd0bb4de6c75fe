// Prediction's estimates of the network's delay, in ms. Package predict has the same arithmetic in Go, and a test compares the two.
#nullable enable
using System;
using System.Collections.Generic;

namespace Minigame.Client.Parts
{
    /// <summary>A sliding window of numbers, also kept sorted.</summary>
    internal sealed class Samples
    {
        private readonly int capacity;
        private readonly Queue<double> latest = new Queue<double>();
        private readonly List<double> sorted = new List<double>();

        public Samples(int capacity) => this.capacity = capacity;

        public int Count => sorted.Count;

        public double Median => Count == 0 ? 0 : sorted[Count / 2];

        /// <summary>Counts from the smallest.</summary>
        public double this[int rank] => sorted[rank];

        public void Add(double value)
        {
            if (Count == capacity) sorted.Remove(latest.Dequeue());
            latest.Enqueue(value);
            var place = sorted.BinarySearch(value);
            sorted.Insert(place < 0 ? ~place : place, value);
        }

        public void Clear()
        {
            latest.Clear();
            sorted.Clear();
        }
    }

    /// <summary>Estimates the offset from the caller's clock to the match time of arriving views.</summary>
    internal sealed class ViewClock
    {
        /// <summary>How many of the latest views set the clock.</summary>
        public const int Views = 21;
        /// <summary>A change of offset too large for network delay: the match's clock was paused.</summary>
        private const double Jump = 1000;
        /// <summary>The fraction by which a clock runs fast or slow to make up a difference.</summary>
        private const double SlewRate = 0.05;

        private readonly Samples offsets = new Samples(Views);

        /// <summary>Match time minus the time of arrival, as a median, which a few late views do not move.</summary>
        public double Offset => offsets.Median;

        /// <summary>Nine views in ten arrive at most this much later than the median.</summary>
        public double Jitter => offsets.Count == 0 ? 0 : Offset - offsets[offsets.Count / 10];

        /// <summary>Mono's TotalMilliseconds rounds in its own way.</summary>
        public static double Ms(TimeSpan time) => time.Ticks / (double)TimeSpan.TicksPerMillisecond;

        public static double Clamp(double value, double low, double high) => Math.Min(Math.Max(value, low), high);

        /// <summary>Moves value toward target by a small fraction of the elapsed time, too slowly to notice.</summary>
        public static double Slew(double value, double target, double elapsed) => value + Clamp(target - value, -SlewRate * elapsed, SlewRate * elapsed);

        public void Add(double now, double matchTime)
        {
            if (Math.Abs(matchTime - now - Offset) > Jump) offsets.Clear();
            offsets.Add(matchTime - now);
        }
    }

    /// <summary>Estimates the match time at which a command is applied, minus that of the views arriving when it was sent.</summary>
    internal sealed class Lead
    {
        /// <summary>The furthest that anything is predicted beyond a view.</summary>
        public const double Horizon = 1000;
        /// <summary>How many of the latest commands set the lead.</summary>
        private const int Commands = 32;

        private readonly Samples bounds = new Samples(2 * Commands);

        public double RTT { get; set; }

        /// <summary>Takes the least and the most that a command's lead can have been.</summary>
        public void Add(double least, double most)
        {
            bounds.Add(least);
            bounds.Add(most);
        }

        /// <summary>Returns a lead with the smallest total distance from the bounds: any value between the middle two.</summary>
        public double Estimate()
        {
            var best = RTT;
            if (bounds.Count > 0)
            {
                double low = bounds[bounds.Count / 2 - 1], high = bounds.Median;
                if (RTT == 0 || best < low || best >= high) best = (low + high) / 2;
            }
            return ViewClock.Clamp(best, 0, Horizon);
        }
    }
}
