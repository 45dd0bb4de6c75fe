#nullable enable
using System;
using System.Collections.Generic;

namespace Minigame.Client
{
    /// <summary>How a match, or the request for one, ended for this player.</summary>
    public sealed class Result
    {
        internal Result(Internal.Result m, Dismissal? dismissal)
        {
            var standings = m.Standings.ConvertAll(s => new Standing(s));
            var winners = standings.FindAll(s => s.Outcome == Outcome.Win);
            (Reason, Standings, Data, Dismissal) = ((EndReason)m.Reason, standings, m.Data, dismissal);
            Winner = winners.Count == 1 ? winners[0].Player : 0;
        }

        /// <summary>For a player who has left or, with an error, lost the match.</summary>
        internal Result(Exception? error) : this(new Internal.Result { Reason = (byte)EndReason.Exited }, null) => Error = error;

        /// <summary>Exited if the player left, or with a Dismissal or an Error.</summary>
        public EndReason Reason { get; }

        /// <summary>One for each seat; none after Exited.</summary>
        public IReadOnlyList<Standing> Standings { get; }

        /// <summary>The sole player who won, or 0 when none or several did.</summary>
        public int Winner { get; }

        /// <summary>The game's own bytes.</summary>
        public byte[] Data { get; }

        /// <summary>Why the server or the game ended the seat, if they did.</summary>
        public Dismissal? Dismissal { get; }

        /// <summary>A <see cref="RefusalException"/> if the request was refused or the seat lost, a <see cref="ClosedException"/>, or null.</summary>
        public Exception? Error { get; }
    }

    /// <summary>One player's part in a result.</summary>
    public sealed class Standing
    {
        internal Standing(Internal.Standing m) => (Player, Outcome, Score, Role) = (m.Player, (Outcome)m.Outcome, m.Score, m.Role);

        /// <summary>The player's id.</summary>
        public int Player { get; }

        /// <summary>How it went for them.</summary>
        public Outcome Outcome { get; }

        /// <summary>The score, as the game counts it.</summary>
        public long Score { get; }

        /// <summary>A class or side, if the game has those.</summary>
        public string Role { get; }
    }

    /// <summary>Why a seat was ended while its match went on.</summary>
    public sealed class Dismissal
    {
        internal Dismissal(Internal.Dismissed m) => (Reason, Code, Text) = ((SeatEnd)m.Reason, m.Code, m.Text);

        /// <summary>Who or what ended it.</summary>
        public SeatEnd Reason { get; }

        /// <summary>The game's or the server's own; 0 for none.</summary>
        public int Code { get; }

        /// <summary>For the player to read; may be empty.</summary>
        public string Text { get; }
    }
}
