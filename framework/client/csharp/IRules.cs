#nullable enable
using System;

namespace Minigame.Client
{
    /// <summary>A place, in the game's own unit of length. A flat game leaves one axis at 0.</summary>
    public readonly struct Point
    {
        /// <summary>Makes a point.</summary>
        public Point(double x, double y, double z) => (X, Y, Z) = (x, y, z);

        /// <summary>The first axis.</summary>
        public double X { get; }

        /// <summary>The second axis.</summary>
        public double Y { get; }

        /// <summary>The third axis.</summary>
        public double Z { get; }

        internal double Distance(Point q)
        {
            var d = Plus(q, -1);
            return Math.Sqrt(d.X * d.X + d.Y * d.Y + d.Z * d.Z);
        }

        internal Point Plus(Point q, double times) => new Point(X + q.X * times, Y + q.Y * times, Z + q.Z * times);

        internal Point Toward(Point q, double share) => Plus(q.Plus(this, -1), share);
    }

    /// <summary>
    /// The part of a game that a client runs ahead of the host. TState is what it predicts, such as the player's place and
    /// heading. The methods must not change the one that they are given, which is easiest with a struct.
    /// </summary>
    public interface IRules<TState, TCommand>
    {
        /// <summary>The game's ticks a second.</summary>
        int TickRate { get; }

        /// <summary>
        /// Returns the state that a view shows. Expected is the state that was predicted for it, or the default for the first.
        /// Copy from it what the view rounds or leaves out.
        /// </summary>
        TState View(byte[] payload, TState? expected);

        /// <summary>Returns the state after one of the player's commands.</summary>
        TState Command(TState state, TCommand command);

        /// <summary>Returns the state a tick later.</summary>
        TState Tick(TState state);

        /// <summary>Returns where the player is.</summary>
        Point Position(TState state);
    }
}
