#nullable enable
using System;
using System.Threading.Tasks;

namespace Minigame.Client
{
    /// <summary>What a dialer tells of its links.</summary>
    internal interface IDialerOwner : ILinkOwner
    {
        /// <summary>Whether a match is being asked for, or played.</summary>
        bool Busy { get; }
        /// <summary>Only for a link that was welcomed.</summary>
        void Lost(Exception cause);
        void GaveUp(Exception cause);
    }

    /// <summary>Makes a link, and another whenever that is lost.</summary>
    internal sealed class Dialer
    {
        private const uint SessionVersion = 1;
        private const uint Extras = Protocol.Extras.ExtraDeltas | Protocol.Extras.ExtraStandIns;
        private const double FirstBackoffMs = 100, MaxBackoffMs = 3000;
        /// <summary>The first attempt after a loss has half of this: it is the likeliest to have gone into the same silence.</summary>
        private const double DialMs = 10_000;
        /// <summary>How often it repeats credentials that the server has refused in its own words.</summary>
        private const int MaxRefusals = 5;

        private readonly IDialerOwner owner;
        private readonly Clock clock;
        private readonly Func<ISocket> open;
        private readonly string name;
        private readonly Func<Task<byte[]>>? refresh;
        private readonly double reconnectMs;
        // Old runtimes seed by the clock, which many players may share.
        private readonly Random jitter = new Random(Guid.NewGuid().GetHashCode());

        private byte[] hello;
        private Link? link;
        private Task<byte[]>? refreshing;
        private double dueAt; // the next attempt, or the end of the wait for credentials
        private double backoffMs = FirstBackoffMs, welcomedAt;
        private bool evicted;

        // How it has gone since the latest loss. Before any, the first attempt is also the last.
        private double givesUpAt;
        private int attempts, refusals;
        private bool stale;

        public Dialer(IDialerOwner owner, Clock clock, Func<ISocket> open, Options options)
        {
            (this.owner, this.clock, this.open) = (owner, clock, open);
            (name, refresh, reconnectMs) = (options.Name, options.RefreshCredentials, options.Reconnect < TimeSpan.Zero ? double.PositiveInfinity : options.Reconnect.TotalMilliseconds);
            hello = EncodeHello(options.Credentials);
            Dial(DialMs);
        }

        public void Pump()
        {
            if (link != null) PumpLink(link);
            else if (refreshing != null) PumpRefresh(refreshing);
            // An idle connection that a full host has closed must not come straight back, and displace the next.
            else if (evicted) BeginOutage(evicted: !owner.Busy);
            else if (clock.Pumped < dueAt) return;
            else if (stale) Refresh();
            else Dial(attempts++ == 0 ? DialMs / 2 : DialMs);
        }

        public void Stop(Exception cause) => link?.Close(cause);

        private byte[] EncodeHello(byte[] credentials) =>
            Frames.Encode(new Protocol.Hello { Version = SessionVersion, Name = name, Credentials = credentials, Takes = Extras });

        private void Dial(double timeoutMs) => link = new Link(owner, clock, open, (byte[])hello.Clone(), timeoutMs);

        private void PumpLink(Link current)
        {
            if (!current.Greeted) welcomedAt = clock.Real;
            current.Pump();
            if (!(current.Failure is { } cause)) return;
            link = null;
            if (!current.Greeted)
            {
                Fail(cause);
                return;
            }
            owner.Lost(cause);
            // A host that accepts and hangs up again must not be dialed in a tight loop.
            if (clock.Real - welcomedAt > MaxBackoffMs) backoffMs = FirstBackoffMs;
            if (reconnectMs == 0) owner.GaveUp(cause);
            else BeginOutage(current.Evicted);
        }

        private void BeginOutage(bool evicted)
        {
            this.evicted = evicted;
            if (evicted) return;
            (givesUpAt, attempts, refusals, stale) = (clock.Pumped + reconnectMs, 0, 0, false);
            Pause();
        }

        private void Fail(Exception cause)
        {
            var hopeless = clock.Pumped >= givesUpAt;
            if (cause is RefusalException { IsTemporary: false, Code: var code })
            {
                if (code == Code.Version || code == Code.Invalid) hopeless = true;
                else if (refresh != null) stale = true;
                // Denied is also what a failure of the server's own login gives.
                else if (code != Code.Denied && ++refusals == MaxRefusals) hopeless = true;
            }
            if (hopeless) owner.GaveUp(cause);
            else Pause();
        }

        /// <summary>The jitter keeps a host's players from all coming back in one instant.</summary>
        private void Pause()
        {
            dueAt = clock.Pumped + backoffMs * (1 + jitter.NextDouble()) / 2;
            backoffMs = Math.Min(2 * backoffMs, MaxBackoffMs);
        }

        private void Refresh()
        {
            dueAt = clock.Pumped + DialMs;
            try
            {
                refreshing = refresh!() ?? throw new InvalidOperationException("RefreshCredentials has returned null");
            }
            catch (Exception e)
            {
                refreshing = Task.FromException<byte[]>(e);
            }
        }

        private void PumpRefresh(Task<byte[]> task)
        {
            if (!task.IsCompleted && clock.Pumped < dueAt) return;
            refreshing = null;
            try
            {
                hello = EncodeHello(task.IsCompleted ? task.GetAwaiter().GetResult() : throw new TimeoutException($"no answer in {DialMs} ms"));
            }
            catch (Exception e)
            {
                Fail(new InvalidOperationException("refreshing the credentials: " + e.Message, e));
                return;
            }
            stale = false;
            Dial(DialMs);
        }
    }
}
