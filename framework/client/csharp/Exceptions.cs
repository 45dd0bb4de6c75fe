#nullable enable
using System;

namespace Minigame.Client
{
    /// <summary>The host, the server that embeds it, or the game has said no. The message is their own text.</summary>
    public sealed class RefusalException : Exception
    {
        internal RefusalException(int code, string text) : base(text) => Code = code;

        /// <summary>One of <see cref="Client.Code"/> or, above 0, the game's or the server's own.</summary>
        public int Code { get; }

        internal bool IsTemporary => Code == Client.Code.Busy || Code == Client.Code.Unavailable;
    }

    /// <summary>The connection was closed, or could not be made. The inner exception, if any, is the last failure.</summary>
    public sealed class ClosedException : Exception
    {
        internal ClosedException(Exception? cause) : base(cause == null ? "the connection is closed" : "the connection is closed: " + cause.Message, cause) { }
    }

    /// <summary>A request was cancelled, or its match ended, before the answer came.</summary>
    public sealed class OverException : Exception
    {
        internal OverException(string text) : base(text) { }
    }
}
