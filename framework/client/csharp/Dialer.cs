#nullable enable
using System;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace Minigame.Client.Parts
{
    /// <summary>Receives a dialer's events.</summary>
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
        private const uint Extras = Internal.Extras.ExtraDeltas | Internal.Extras.ExtraStandIns;
        private const double FirstBackoffMs = 100, MaxBackoffMs = 3000;
        /// <summary>The first attempt after a loss has half of this: it is the likeliest to hit the same outage.</summary>
        private const double DialMs = 10_000;
        /// <summary>How often it repeats credentials that the server has refused with a code of its own.</summary>
        private const int MaxRefusals = 5;

        private readonly IDialerOwner owner;
        private readonly Clock clock;
        private readonly Func<ISocket>[] hosts;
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
        private int host; // the one in use, or the next to try
        private int untried; // the hosts that the present attempt may still go on to

        // The state of reconnecting since the latest loss. The first dial is never retried.
        private double givesUpAt;
        private int attempts, refusals;
        private readonly HashSet<int> mismatched = new HashSet<int>(); // the hosts that cannot take this client's greeting
        private bool stale;

        public Dialer(IDialerOwner owner, Clock clock, Func<ISocket>[] hosts, Options options)
        {
            (this.owner, this.clock, this.hosts) = (owner, clock, hosts);
            (name, refresh, reconnectMs) = (options.Name, options.RefreshCredentials, options.Reconnect < TimeSpan.Zero ? double.PositiveInfinity : options.Reconnect.TotalMilliseconds);
            hello = EncodeHello(options.Credentials);
            Dial(DialMs);
        }

        public void Pump()
        {
            if (link != null) PumpLink(link);
            else if (refreshing != null) PumpRefresh(refreshing);
            // An idle connection that a full host has closed must not reconnect at once, and so evict another.
            else if (evicted) BeginOutage(evicted: !owner.Busy);
            else if (clock.Pumped < dueAt) return;
            else if (stale) Refresh();
            else Dial(attempts++ == 0 ? DialMs / 2 : DialMs);
        }

        public void Stop(Exception cause) => link?.Close(cause);

        private byte[] EncodeHello(byte[] credentials) =>
            Frames.Encode(new Internal.Hello { Version = SessionVersion, Name = name, Credentials = credentials, Takes = Extras });

        /// <summary>Makes one attempt, which goes through the hosts until one answers.</summary>
        private void Dial(double timeoutMs)
        {
            untried = hosts.Length - 1;
            Open(timeoutMs);
        }

        private void Open(double timeoutMs) => link = new Link(owner, clock, hosts[host], (byte[])hello.Clone(), timeoutMs);

        private static bool IsMismatch(Exception cause) => cause is RefusalException { Code: Code.Version or Code.Invalid };

        private void TryNext(Exception cause)
        {
            if (IsMismatch(cause)) mismatched.Add(host);
            host = (host + 1) % hosts.Length;
            if (untried-- > 0 && !(cause is RefusalException { IsTemporary: false })) Open(DialMs);
            else Fail(cause);
        }

        private void PumpLink(Link current)
        {
            if (!current.Greeted) welcomedAt = clock.Real;
            current.Pump();
            if (!(current.Failure is { } cause)) return;
            link = null;
            if (!current.Greeted)
            {
                TryNext(cause);
                return;
            }
            owner.Lost(cause);
            // A host that is cut off from a room hangs up, and would welcome the client again.
            host = (host + 1) % hosts.Length;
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
            mismatched.Clear();
            ScheduleRetry();
        }

        private void Fail(Exception cause)
        {
            var giveUp = clock.Pumped >= givesUpAt;
            if (cause is RefusalException { IsTemporary: false, Code: var code })
            {
                // The same greeting can suit only another host, as during a deploy.
                if (IsMismatch(cause)) giveUp |= mismatched.Count == hosts.Length;
                else if (refresh != null) stale = true;
                // Denied is also what a failure of the server's own login gives.
                else if (code != Code.Denied && ++refusals == MaxRefusals) giveUp = true;
            }
            if (giveUp) owner.GaveUp(cause);
            else ScheduleRetry();
        }

        /// <summary>The jitter keeps a host's players from all coming back in one instant.</summary>
        private void ScheduleRetry()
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
