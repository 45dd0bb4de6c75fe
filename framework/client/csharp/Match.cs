#nullable enable
using System;
using System.Collections.Generic;
using Minigame.Client.Parts;

namespace Minigame.Client
{
    /// <summary>
    /// One match as a player has it, from the request on. Its events are raised inside <see cref="Conn.Pump"/>,
    /// so handlers that are added right after Join miss nothing.
    /// </summary>
    public sealed class Match
    {
        private readonly Conn conn;

        internal Match(Conn conn, Func<Match, Seat> newSeat)
        {
            this.conn = conn;
            Seat = newSeat(this);
        }

        /// <summary>How the wait stands, anew at each change, with the code of a private room.</summary>
        public event Action<Waiting>? Waiting;

        /// <summary>The match has begun for this player. It comes once, and a view follows.</summary>
        public event Action<MatchInfo>? Entered;

        /// <summary>The seat is back after a lost connection, and a send is no longer dropped. A view follows.</summary>
        public event Action? Resumed;

        /// <summary>What the player may now know. The match may be well under way at the first.</summary>
        public event Action<GameView>? View;

        /// <summary>A game's own event. Those of a time without a connection are lost.</summary>
        public event Action<GameEvent>? Event;

        /// <summary>What became of a call, or of a send that was refused.</summary>
        public event Action<Answer>? Answer;

        /// <summary>The players anew, after someone has joined late or been forgotten.</summary>
        public event Action<IReadOnlyList<Player>>? Roster;

        /// <summary>For which people a bot is playing, anew at each change.</summary>
        public event Action<StandIns>? StandIns;

        /// <summary>Comes last, exactly once, also for a request that failed or was cancelled.</summary>
        public event Action<Result>? Ended;

        // Info has no annotation, or each use in a handler would need a "!".
#nullable disable
        /// <summary>Null until Entered. Of the handlers, only Waiting and Ended can come before that.</summary>
        public MatchInfo Info { get; private set; }
#nullable enable

        /// <summary>Null until Ended.</summary>
        public Result? Result { get; private set; }

        /// <summary>The number of the seat's latest command. A view with a lower Seq does not include it yet.</summary>
        public uint LastSeq => Seat.LastSeq;

        internal Seat Seat { get; }

        internal bool Left { get; private set; }

        /// <summary>
        /// Sends a copy of a command that is answered only if refused, and may be lost with the connection.
        /// It returns its number, or 0 once the match is over. It throws before Entered, and for a spectator.
        /// </summary>
        public uint Send(ushort opcode, byte[] payload) => Submit(opcode, payload, false, null);

        /// <summary>
        /// As Send, for a command that applies exactly once across reconnections. Done is called once: with null if it
        /// was accepted, with a <see cref="RefusalException"/>, or with an <see cref="OverException"/> if the match ended first.
        /// </summary>
        public uint Call(ushort opcode, byte[] payload, Action<Exception?>? done = null) => Submit(opcode, payload, true, done);

        /// <summary>Cancels the request, or leaves the match for good, unless it is over. Of the events, only Ended follows.</summary>
        public void Close()
        {
            Left = true;
            if (!Seat.Ended) conn.Leave(Seat);
        }

        internal void OnWaiting(Waiting waiting) => Waiting?.Invoke(waiting);

        internal void OnEntered(MatchInfo info)
        {
            Info = info;
            Entered?.Invoke(info);
        }

        internal void OnResumed() => Resumed?.Invoke();

        internal void OnView(GameView view) => View?.Invoke(view);

        internal void OnEvent(GameEvent e) => Event?.Invoke(e);

        internal void OnAnswer(Answer answer) => Answer?.Invoke(answer);

        internal void OnRoster(MatchInfo info)
        {
            Info = info;
            Roster?.Invoke(info.Players);
        }

        internal void OnStandIns(StandIns standIns) => StandIns?.Invoke(standIns);

        internal void OnEnded(Result result)
        {
            Result = result;
            Ended?.Invoke(result);
        }

        private uint Submit(ushort opcode, byte[] payload, bool call, Action<Exception?>? done)
        {
            if (payload == null) throw new ArgumentNullException(nameof(payload));
            if (Info == null && !Seat.Ended) throw new InvalidOperationException("the match has not begun");
            if (Info is { Self: 0 }) throw new InvalidOperationException("a spectator cannot send commands");
            return Seat.Submit(opcode, payload, call, done);
        }
    }
}
