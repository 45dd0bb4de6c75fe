#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Minigame.Client.Internal;
using Minigame.Client.Parts;

namespace Minigame.Client
{
    /// <summary>How a connection is doing.</summary>
    public readonly struct Status
    {
        internal Status(bool connected, string name, TimeSpan rtt, int reconnects) => (Connected, Name, RTT, Reconnects) = (connected, name, rtt, reconnects);

        /// <summary>Whether the host has welcomed the present socket.</summary>
        public bool Connected { get; }

        /// <summary>The player's name, as the host accepted it.</summary>
        public string Name { get; }

        /// <summary>The latest round trip, including the wait for Pump; zero before the first.</summary>
        public TimeSpan RTT { get; }

        /// <summary>How often the connection has been made again.</summary>
        public int Reconnects { get; }
    }

    /// <summary>
    /// A connection to a host, for one match at a time. It is made again whenever it is lost. It and its matches
    /// belong to one thread, which calls <see cref="Pump"/> each frame. docs/csharp.md is the guide.
    /// </summary>
    public sealed class Conn : IDisposable, IDialerOwner
    {
        /// <summary>How many callbacks one Pump collects before it leaves the rest for the next.</summary>
        private const int MaxCallbacks = 4096;

        private readonly Clock clock = new Clock();
        private readonly Callbacks callbacks = new Callbacks();
        private readonly Dialer dialer;

        private Link? link; // null while connecting
        private Seat? latest;
        private ClosedException? closed;
        private bool pumping;
        private string name = "";
        private TimeSpan rtt;
        private int welcomes;
        /// <summary>The token of a wait or a seat that was given up, until the host confirms the Leave.</summary>
        private string abandonedToken = "";
        /// <summary>The assumed limit, in frames a second, of a host that announces none. 0 until it has hung up with TooFast.</summary>
        private double guessedRate;

        private Conn(Func<ISocket>[] hosts, Options? options)
        {
            options ??= new Options();
            if (options.Reconnect < TimeSpan.Zero && options.Reconnect != Timeout.InfiniteTimeSpan) throw new ArgumentException($"Reconnect is {options.Reconnect}, and must be zero or more", nameof(options));
            dialer = new Dialer(this, clock, hosts, options);
        }

        /// <summary>The connection has been made, has been lost, or is back.</summary>
        public event Action<Status>? StatusChanged;

        /// <summary>Something has gone wrong that ends nothing, such as a damaged frame or a lost socket. It is for a log.</summary>
        public event Action<Exception>? Warning;

        /// <summary>Comes once: the connection was closed, could not be made, or has given up reconnecting.</summary>
        public event Action<ClosedException>? Closed;

        /// <summary>How the connection is doing.</summary>
        public Status Status => new Status(link != null, name, rtt, Math.Max(welcomes - 1, 0));

        bool ILinkOwner.Backlogged => callbacks.Count >= MaxCallbacks;

        bool IDialerOwner.Busy => Current != null;

        /// <summary>The seat that is being joined or played.</summary>
        private Seat? Current => latest is { Ended: false } ? latest : null;

        /// <summary>
        /// Starts to connect to a ws:// or wss:// URL, and returns at once. Join need not wait for that.
        /// If this first attempt fails, the connection is Closed.
        /// </summary>
        public static Conn Dial(string url, Options? options = null) => Dial(SocketsTo(url), options);

        /// <summary>As Dial with one URL, but it tries each in turn, now and whenever it reconnects.</summary>
        public static Conn Dial(IEnumerable<string> urls, Options? options = null)
        {
            var hosts = (urls ?? throw new ArgumentNullException(nameof(urls))).Select(SocketsTo).ToArray();
            if (hosts.Length == 0) throw new ArgumentException("the list of URLs is empty", nameof(urls));
            return new Conn(hosts, options);
        }

        /// <summary>As Dial with one URL, but with sockets of your own. Open is called for each attempt.</summary>
        public static Conn Dial(Func<ISocket> open, Options? options = null) =>
            new Conn(new[] { open ?? throw new ArgumentNullException(nameof(open)) }, options);

        /// <summary>
        /// Does all that is due, and raises the events of the connection and its match. It never waits for the network.
        /// What a handler throws comes out of here, and the next Pump carries on with the next event.
        /// </summary>
        public void Pump()
        {
            if (pumping) throw new InvalidOperationException("a handler cannot call Pump");
            pumping = true;
            try
            {
                clock.Pump();
                if (closed == null) dialer.Pump();
                Current?.Commands.Transmit();
                callbacks.Run();
            }
            finally
            {
                pumping = false;
            }
        }

        /// <summary>Asks for a match, and returns at once. If the request fails, the match ends with an Error.</summary>
        public Match Join(Request request)
        {
            if (request == null) throw new ArgumentNullException(nameof(request));
            if (Current != null) throw new InvalidOperationException("the connection is waiting or playing already");
            var match = new Match(this, m => new Seat(m, request, clock, callbacks, Warn));
            latest = match.Seat;
            if (closed != null) latest.End(new Result(closed));
            else if (link != null) latest.SendRequest(link);
            return match;
        }

        /// <summary>
        /// Starts the match of the private room that the player is waiting in, with bots in the empty seats. It throws unless
        /// this player owns the room and is connected. If the game has no bots and too few players, the wait goes on.
        /// </summary>
        public void Begin() => SendAsOwner(new Begin(), "begin its match");

        /// <summary>
        /// Sends the private room that the player is waiting in to a queue, as a party. It throws as Begin does. Done is
        /// called with null when the party is there or, if the host declines, with a <see cref="RefusalException"/>; the room then waits on.
        /// </summary>
        public void Enqueue(string queue, Action<Exception?>? done = null) => SendAsOwner(new Enqueue { Queue = queue }, "send it to a queue").AwaitEnqueue(done);

        /// <summary>Takes a party out of its queue, unless its match has begun. It throws as Begin does.</summary>
        public void Dequeue() => SendAsOwner(new Enqueue { Cancel = true }, "take it out of a queue");

        /// <summary>
        /// Ends the connection. The seat of a match under way can still be resumed; close the match first to give it up.
        /// Any later Pump raises the last events.
        /// </summary>
        public void Close() => End(null);

        /// <summary>The same as Close.</summary>
        public void Dispose() => Close();

        internal void Leave(Seat seat)
        {
            if (seat.HasPlace) abandonedToken = seat.Token;
            link?.Leave(seat.Live ? "" : abandonedToken); // the host knows this link's own seat
            seat.End(new Result(null));
        }

        void ILinkOwner.Warn(Exception warning) => Warn(warning);

        void ILinkOwner.Welcomed(Link welcomed, Welcome welcome)
        {
            (link, name) = (welcomed, welcome.Name);
            welcomes++;
            link.Pacer = new Pacer(clock, welcome, guessedRate);
            if (abandonedToken != "") link.Leave(abandonedToken); // the host may still hold that place
            Current?.SendRequest(link);
            RaiseStatusChanged();
        }

        void ILinkOwner.Receive(Link from, IMessage message)
        {
            switch (message)
            {
                case Heartbeat m:
                    rtt = TimeSpan.FromMilliseconds(Math.Max(clock.Real - Math.Max(m.ClientTimeMs, 0), 0));
                    break;
                case Leave _:
                    from.PendingLeaves = Math.Max(from.PendingLeaves - 1, 0);
                    if (from.PendingLeaves == 0) abandonedToken = "";
                    break;
                case Error { Code: Code.TooFast } m:
                    guessedRate = Pacer.NextRateGuess(guessedRate);
                    from.Close(new RefusalException(m.Code, m.Message));
                    break;
                case var _ when from.PendingLeaves == 0 && Current is { } seat:
                    seat.Receive(from, message);
                    break;
                case Error m:
                    from.Evicted = m.Code == Code.Busy && from.PendingLeaves == 0;
                    Warn(new RefusalException(m.Code, m.Message));
                    break;
            }
        }

        void IDialerOwner.Lost(Exception cause)
        {
            link = null;
            Current?.Suspend();
            Warn(cause);
            RaiseStatusChanged();
        }

        void IDialerOwner.GaveUp(Exception cause) => End(cause);

        private static Func<ISocket> SocketsTo(string url)
        {
            if (!Uri.TryCreate(url, UriKind.Absolute, out var uri) || (uri.Scheme != "ws" && uri.Scheme != "wss"))
            {
                throw new ArgumentException($"\"{url}\" is no URL that starts with ws:// or wss://", nameof(url));
            }
            return () => new StandardSocket(uri);
        }

        private void Warn(Exception warning) => callbacks.Add(() => Warning?.Invoke(warning));

        private void RaiseStatusChanged()
        {
            var status = Status;
            callbacks.Add(() => StatusChanged?.Invoke(status));
        }

        private Seat SendAsOwner(IMessage message, string what)
        {
            if (!(Current is { OwnsRoom: true } seat)) throw new InvalidOperationException($"only the owner of a private room can {what}");
            if (link == null) throw new InvalidOperationException("the connection is being made again");
            if (!seat.Begun) link.Send(message);
            return seat;
        }

        private void End(Exception? cause)
        {
            if (closed != null) return;
            var error = closed = new ClosedException(cause);
            dialer.Stop(error);
            link = null;
            Current?.End(new Result(error));
            callbacks.Add(() => Closed?.Invoke(error));
        }
    }
}
