#nullable enable

namespace Minigame.Client
{
    /// <summary>Which room a <see cref="Request"/> asks for.</summary>
    public enum JoinMode : byte
    {
        /// <summary>Any match of GameID and Version.</summary>
        Queue = 0,
        /// <summary>A new private room of GameID and Version, with Params.</summary>
        Create = 1,
        /// <summary>A seat in the private room with Code.</summary>
        Code = 2,
        /// <summary>No seat, in the room whose code or id is Code.</summary>
        Watch = 3,
        /// <summary>As Code, but it opens the room anew if its match has ended.</summary>
        Again = 4,
    }

    /// <summary>Why a match ended.</summary>
    public enum EndReason : byte
    {
        /// <summary>By the rules.</summary>
        Finished = 0,
        /// <summary>The game's own clock ran out.</summary>
        TimeLimit = 1,
        /// <summary>Someone gave up or left.</summary>
        Forfeit = 2,
        /// <summary>The game failed, or was stopped from outside.</summary>
        Aborted = 3,
        /// <summary>Only for this player, who left, was dismissed, or lost the match before its end.</summary>
        Exited = 4,
    }

    /// <summary>How a match went for one player.</summary>
    public enum Outcome : byte
    {
        /// <summary>The game has not said.</summary>
        Undecided = 0,
        /// <summary>Won, alone or with others.</summary>
        Win = 1,
        /// <summary>Lost.</summary>
        Loss = 2,
        /// <summary>Neither won nor lost.</summary>
        Draw = 3,
    }

    /// <summary>Why a seat ended while its match went on.</summary>
    public enum SeatEnd : byte
    {
        /// <summary>The player gave it up.</summary>
        Left = 1,
        /// <summary>By the server.</summary>
        Kicked = 2,
        /// <summary>By the game.</summary>
        Freed = 3,
        /// <summary>The player was away for too long.</summary>
        Vacated = 4,
    }

    /// <summary>The host's own codes of a <see cref="RefusalException"/>. Those above 0 are the game's or the server's.</summary>
    public static class Code
    {
        /// <summary>The game could not decode a command.</summary>
        public const int Undecodable = -1;
        /// <summary>A message could not be decoded.</summary>
        public const int Malformed = -100;
        /// <summary>A command is above the host's limit.</summary>
        public const int TooLarge = -101;
        /// <summary>Too many frames a second.</summary>
        public const int TooFast = -102;
        /// <summary>There is no session protocol in common.</summary>
        public const int Version = -103;
        /// <summary>The server said no, or its login failed.</summary>
        public const int Denied = -104;
        /// <summary>A name, mode, queue, private bytes or params are not allowed.</summary>
        public const int Invalid = -105;
        /// <summary>The message makes no sense at this point.</summary>
        public const int OutOfPlace = -106;
        /// <summary>The host does not serve that version of that game.</summary>
        public const int UnknownGame = -107;
        /// <summary>No room has that code or id.</summary>
        public const int NoRoom = -108;
        /// <summary>No seat or spectator's place is free.</summary>
        public const int RoomFull = -109;
        /// <summary>The token opens no seat.</summary>
        public const int NoSeat = -110;
        /// <summary>Another connection resumed the seat.</summary>
        public const int Replaced = -111;
        /// <summary>Something is at its limit. Try again.</summary>
        public const int Busy = -112;
        /// <summary>The host is stopping, or has a fault. Try again.</summary>
        public const int Unavailable = -113;
        /// <summary>A call was overtaken by a later command, and no answer to it is kept.</summary>
        public const int Stale = -114;
        /// <summary>The game sends more at once than the host holds for one connection.</summary>
        public const int Overflow = -115;
        /// <summary>A seat was ended, or turned away, with no code of its own.</summary>
        public const int Dismissed = -116;
    }
}
