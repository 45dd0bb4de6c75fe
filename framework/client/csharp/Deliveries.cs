#nullable enable
using System;
using System.Collections.Generic;

namespace Minigame.Client
{
    /// <summary>What everyone in a room may know of a seat.</summary>
    public sealed class Player
    {
        private Player(Internal.Player m) => (ID, Name, IsAI) = (m.ID, m.Name, m.IsAI);

        /// <summary>Above 0 for a person, and below for a bot.</summary>
        public int ID { get; }

        /// <summary>Any text, so turn rich text off where it is shown.</summary>
        public string Name { get; }

        /// <summary>Whether the seat is a bot's.</summary>
        public bool IsAI { get; }

        internal static IReadOnlyList<Player> ListOf(List<Internal.Player> players) => players.ConvertAll(p => new Player(p));
    }

    /// <summary>How a wait for a match stands.</summary>
    public sealed class Waiting
    {
        private readonly Internal.Waiting m;

        internal Waiting(Internal.Waiting m) => this.m = m;

        /// <summary>The game, which a player who came by a code may have yet to load.</summary>
        public string GameID => m.GameID;

        /// <summary>The game's version.</summary>
        public int Version => m.Version;

        /// <summary>The private room's code; empty in a queue.</summary>
        public string Code => m.Code;

        /// <summary>How many of the seats are taken.</summary>
        public int Taken => unchecked((int)m.Taken);

        /// <summary>The number of seats. The match begins when all are taken.</summary>
        public int Seats => unchecked((int)m.Seats);

        /// <summary>Whether this player may call Begin and Enqueue.</summary>
        public bool Owner => m.Owner;

        /// <summary>The names of those who wait in a private room, the owner first.</summary>
        public IReadOnlyList<string> Names => m.Names;

        /// <summary>Resumes this place, and later the seat that it leads to. Keep it secret.</summary>
        public string Token => m.Token;

        /// <summary>The named queue that the player or the party waits in, if any.</summary>
        public string Queue => m.Queue;

        /// <summary>When the queue stops waiting for more people, or zero if it has no such time.</summary>
        public TimeSpan StartsIn => TimeSpan.FromMilliseconds(m.StartsInMs);
    }

    /// <summary>The people for whom a bot is playing.</summary>
    public readonly struct StandIns
    {
        internal StandIns(Internal.StandIns m) => (Players, Returned) = (m.Players, m.Returned);

        /// <summary>Their ids.</summary>
        public IReadOnlyList<int> Players { get; }

        /// <summary>Who has just taken the seat back from a bot, or 0.</summary>
        public int Returned { get; }
    }

    /// <summary>The room, its players, and this player's place in it.</summary>
    public sealed class MatchInfo
    {
        private readonly Internal.Entered m;

        internal MatchInfo(Internal.Entered m, IReadOnlyList<Player> players) => (this.m, Players) = (m, players);

        /// <summary>The room's id, with which others can watch.</summary>
        public string RoomID => m.RoomID;

        /// <summary>The game that is played.</summary>
        public string GameID => m.GameID;

        /// <summary>The game's version.</summary>
        public int Version => m.Version;

        /// <summary>The private room's code, for its players. JoinMode.Again takes it.</summary>
        public string Code => m.Code;

        /// <summary>This player's id; 0 for a spectator.</summary>
        public int Self => m.Self;

        /// <summary>Resumes the seat, also after the app has been restarted. Keep it secret.</summary>
        public string Token => m.Token;

        /// <summary>Everyone who has had a seat, and is not forgotten.</summary>
        public IReadOnlyList<Player> Players { get; }
    }

    /// <summary>A game's own event, as the generated Codec.UnpackEvent takes it.</summary>
    public readonly struct GameEvent
    {
        internal GameEvent(ushort opcode, byte[] payload) => (Opcode, Payload) = (opcode, payload);

        /// <summary>The game's own opcode.</summary>
        public ushort Opcode { get; }

        /// <summary>The bytes, which the receiver may keep and change.</summary>
        public byte[] Payload { get; }
    }

    /// <summary>What the player may know of the match. It includes every event before it, and none after.</summary>
    public readonly struct GameView
    {
        internal GameView(Internal.View m) => (Payload, Tick, Time, Seq) = (m.State, m.Tick, TimeSpan.FromTicks(m.Time / 100), m.Seq);

        /// <summary>The bytes, which the receiver may keep and change.</summary>
        public byte[] Payload { get; }

        /// <summary>0 in a game without ticks.</summary>
        public long Tick { get; }

        /// <summary>Match time.</summary>
        public TimeSpan Time { get; }

        /// <summary>The last of the player's commands that it includes, accepted or not.</summary>
        public uint Seq { get; }
    }

    /// <summary>What became of a command. Every call gets one, and a send only if it is refused.</summary>
    public readonly struct Answer
    {
        internal Answer(uint seq, RefusalException? refusal) => (Seq, Refusal) = (seq, refusal);

        /// <summary>What Send or Call returned.</summary>
        public uint Seq { get; }

        /// <summary>Null if the command was accepted.</summary>
        public RefusalException? Refusal { get; }
    }
}
