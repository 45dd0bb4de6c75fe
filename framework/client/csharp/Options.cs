#nullable enable
using System;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace Minigame.Client
{
    /// <summary>Who a <see cref="Conn"/> is, and how it reconnects. They are read once, by Dial.</summary>
    public sealed class Options
    {
        /// <summary>What other players see.</summary>
        public string Name { get; set; } = "";

        /// <summary>For the server to check.</summary>
        public byte[] Credentials { get; set; } = Array.Empty<byte>();

        /// <summary>
        /// Supplies new credentials when the server has refused the present ones during a reconnection.
        /// Pump calls it, and does not wait for the task. After a failure it is called again.
        /// </summary>
        public Func<Task<byte[]>>? RefreshCredentials { get; set; }

        /// <summary>How long to keep trying after the connection is lost. Zero is not at all, and Timeout.InfiniteTimeSpan for ever.</summary>
        public TimeSpan Reconnect { get; set; } = TimeSpan.FromMinutes(2);
    }

    /// <summary>Which match to join. It is read once, by Join.</summary>
    public sealed class Request
    {
        /// <summary>The queue by default.</summary>
        public JoinMode Mode { get; set; }

        /// <summary>For the queue and for a new private room.</summary>
        public string GameID { get; set; } = "";

        /// <summary>The game's version.</summary>
        public int Version { get; set; }

        /// <summary>A private room's code or, to watch, also a room's id.</summary>
        public string Code { get; set; } = "";

        /// <summary>The seat's bytes that only the rules see, such as a class.</summary>
        public byte[] Private { get; set; } = Array.Empty<byte>();

        /// <summary>The parameters of a new private room.</summary>
        public Dictionary<string, string> Params { get; } = new Dictionary<string, string>();

        /// <summary>The named queue that the player would like. The server decides.</summary>
        public string Queue { get; set; } = "";

        /// <summary>Resumes a seat or a wait instead. It comes from Match.Info, from Match.Waiting or from the server.</summary>
        public string? Token { get; set; } = "";

        /// <summary>Returns the message in memory of its own. It throws for one that could not be sent.</summary>
        internal Internal.Join ToJoin()
        {
            var encoded = new Internal.Join { Mode = (byte)Mode, GameID = GameID, Version = Version, Code = Code, Private = Private, Params = Params, Queue = Queue }.Encode();
            // The host ignores what does not belong to the mode, and would put a player with a friend's code among strangers.
            var byGame = Mode == JoinMode.Queue || Mode == JoinMode.Create;
            if (byGame && Code != "") throw new ArgumentException("a request's Code needs the Mode Code, Watch or Again");
            if (Mode != JoinMode.Create && Params.Count > 0) throw new ArgumentException("a request's Params need the Mode Create");
            if (string.IsNullOrEmpty(Token) && (byGame ? GameID == "" || Version == 0 : Code == ""))
            {
                throw new ArgumentException($"the request needs {(byGame ? "a GameID and a Version" : "a Code")}, or a Token");
            }
            return Internal.Join.Decode(new ArraySegment<byte>(encoded));
        }
    }
}
