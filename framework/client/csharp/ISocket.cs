#nullable enable
using System;

namespace Minigame.Client
{
    /// <summary>
    /// A WebSocket, or anything else that carries whole binary messages in order. It starts to open when it
    /// is made. Only the thread that uses the Conn calls it, and nothing here may wait for the network.
    /// Dispose gives up opening, or closes it after what has been sent.
    /// </summary>
    public interface ISocket : IDisposable
    {
        /// <summary>Whether it has opened, even if it has been closed since.</summary>
        bool Opened { get; }

        /// <summary>Sends one message, which is the socket's to keep. It is called only once Opened is true.</summary>
        void Send(byte[] message);

        /// <summary>
        /// Returns the next message, or null if none has arrived. When there are no more, because it could
        /// not be opened, has broken or was closed by the other end, it throws the cause.
        /// </summary>
        byte[]? Receive();
    }
}
