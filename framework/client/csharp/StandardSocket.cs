#nullable enable
using System;
using System.Collections.Concurrent;
using System.IO;
using System.Net.WebSockets;
using System.Threading;
using System.Threading.Tasks;
using Minigame.Client.Parts;

namespace Minigame.Client
{
    /// <summary>The default socket, over ClientWebSocket. It needs threads, which Unity's web builds lack.</summary>
    public sealed class StandardSocket : ISocket
    {
        /// <summary>How many bytes may wait for Pump before it stops reading, and what a message counts for beside its own.</summary>
        private const int MaxBacklog = 4 << 20, MessageOverhead = 128;
        private const int FlushMs = 100, CloseTimeoutMs = 1000;

        private readonly ClientWebSocket socket = new ClientWebSocket();
        private readonly CancellationTokenSource aborting = new CancellationTokenSource();
        private readonly ConcurrentQueue<byte[]> received = new ConcurrentQueue<byte[]>();
        private readonly SemaphoreSlim drained = new SemaphoreSlim(0);
        private int backlog;
        private Task sending = Task.CompletedTask;
        private volatile bool opened;
        private volatile Exception? failure;
        private bool disposed;

        /// <summary>Starts to open a ws:// or wss:// URL. Configure may set headers, a proxy or certificates first.</summary>
        public StandardSocket(Uri url, Action<ClientWebSocketOptions>? configure = null)
        {
            configure?.Invoke(socket.Options);
            _ = Task.Run(() => Read(url)); // off Unity's main thread
        }

        /// <inheritdoc/>
        public bool Opened => opened;

        /// <inheritdoc/>
        public void Send(byte[] message) => sending = SendAfter(sending, message);

        /// <inheritdoc/>
        public byte[]? Receive()
        {
            var cause = failure; // before the queue, to which nothing is added after it
            if (!received.TryDequeue(out var message)) return cause == null ? null : throw cause;
            int size = message.Length + MessageOverhead, left = Interlocked.Add(ref backlog, -size);
            if (left <= MaxBacklog && left + size > MaxBacklog) drained.Release();
            return message;
        }

        /// <summary>Waits up to 100 ms for the system to take what has been sent, as the program may be about to end.</summary>
        public void Dispose()
        {
            if (disposed) return;
            disposed = true;
            if (opened && sending.Wait(FlushMs)) _ = Task.Run(CloseGracefully);
            else Abort();
        }

        private void Abort()
        {
            aborting.Cancel();
            socket.Dispose();
        }

        private async Task CloseGracefully()
        {
            try
            {
                aborting.CancelAfter(CloseTimeoutMs);
                await socket.CloseOutputAsync(WebSocketCloseStatus.NormalClosure, "", aborting.Token).ConfigureAwait(false);
                await Task.Delay(CloseTimeoutMs, aborting.Token).ConfigureAwait(false);
            }
            catch (Exception)
            {
                // It is given up either way.
            }
            Abort();
        }

        private async Task SendAfter(Task earlier, byte[] message)
        {
            await earlier.ConfigureAwait(false);
            try
            {
                await socket.SendAsync(new ArraySegment<byte>(message), WebSocketMessageType.Binary, true, aborting.Token).ConfigureAwait(false);
            }
            catch (Exception)
            {
                // The reader finds out too, and may first get the host's reason.
            }
        }

        private async Task Read(Uri url)
        {
            try
            {
                await socket.ConnectAsync(url, aborting.Token).ConfigureAwait(false);
                opened = true;
                var piece = new byte[16 << 10];
                while (true)
                {
                    var message = await ReadMessage(piece).ConfigureAwait(false);
                    Interlocked.Add(ref backlog, message.Length + MessageOverhead);
                    received.Enqueue(message);
                    while (Volatile.Read(ref backlog) > MaxBacklog) await drained.WaitAsync(aborting.Token).ConfigureAwait(false);
                }
            }
            catch (Exception e)
            {
                failure = opened ? e : new IOException($"connecting to {url}: {e.GetBaseException().Message}", e);
            }
        }

        /// <summary>Returns a text message as an empty one, which is just as malformed.</summary>
        private async Task<byte[]> ReadMessage(byte[] piece)
        {
            using var message = new MemoryStream();
            while (true)
            {
                var read = await socket.ReceiveAsync(new ArraySegment<byte>(piece), aborting.Token).ConfigureAwait(false);
                if (read.MessageType == WebSocketMessageType.Close) throw new IOException("the host has closed the connection");
                if (read.MessageType == WebSocketMessageType.Binary) message.Write(piece, 0, read.Count);
                if (message.Length > Frames.MaxMessage) throw new IOException($"a message has more than {Frames.MaxMessage} bytes");
                if (read.EndOfMessage) return message.ToArray();
            }
        }
    }
}
