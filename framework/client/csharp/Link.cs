#nullable enable
using System;
using System.IO;
using Minigame.Client.Internal;

namespace Minigame.Client.Parts
{
    /// <summary>Receives a link's events.</summary>
    internal interface ILinkOwner
    {
        /// <summary>Whether so many callbacks are waiting that no more should be read.</summary>
        bool Backlogged { get; }
        void Welcomed(Link link, Welcome welcome);
        void Receive(Link link, IMessage message);
        void Warn(Exception warning);
    }

    /// <summary>One socket of the several that a connection may go through, from its greeting until it is lost.</summary>
    internal sealed class Link
    {
        /// <summary>The longest and the shortest time between heartbeats.</summary>
        private const double HeartbeatMs = 2000, MinHeartbeatMs = 10;
        /// <summary>After so many with nothing heard, a link counts as lost.</summary>
        private const int MissedBeats = 3;
        private static readonly ushort ViewOpcode = new View().Opcode, DeltaOpcode = new Delta().Opcode;

        private readonly ILinkOwner owner;
        private readonly Clock clock;
        private readonly ISocket? socket;
        private readonly double timeoutMs;
        private byte[]? hello; // until it is sent
        private double dueAt; // the end of the wait for Welcome, and then the next heartbeat
        private double periodMs;
        private int missed;
        private View? lastView; // what the next delta starts from

        public Link(ILinkOwner owner, Clock clock, Func<ISocket> open, byte[] hello, double timeoutMs)
        {
            (this.owner, this.clock, this.hello, this.timeoutMs) = (owner, clock, hello, timeoutMs);
            dueAt = clock.Pumped + timeoutMs;
            Pacer = new Pacer(clock, new Welcome(), 0);
            try
            {
                socket = open() ?? throw new InvalidOperationException("the function that opens sockets has returned null");
            }
            catch (Exception e)
            {
                Failure = e;
            }
        }

        /// <summary>Why it is closed, or null.</summary>
        public Exception? Failure { get; private set; }
        public bool Greeted { get; private set; }
        /// <summary>The largest payload that the host takes.</summary>
        public uint MaxPayload { get; private set; }
        public Pacer Pacer { get; set; }
        /// <summary>Leaves that have not been echoed. Until then, frames are of an earlier request.</summary>
        public int PendingLeaves { get; set; }
        /// <summary>A full host has closed it for being idle.</summary>
        public bool Evicted { get; set; }

        public void Pump()
        {
            while (!owner.Backlogged && NextMessage() is { } data)
            {
                missed = 0;
                foreach (var message in Frames.Decode(data)) Handle(message);
            }
            if (Failure != null || clock.Pumped < dueAt) return;
            if (!Greeted) Close(new TimeoutException($"the host has not answered in {timeoutMs} ms"));
            else if (missed++ == MissedBeats) Close(new IOException($"the host has been silent for {MissedBeats * periodMs:F0} ms"));
            else
            {
                dueAt = clock.Pumped + periodMs;
                Send(new Heartbeat { ClientTimeMs = (long)clock.Real });
            }
        }

        public void Send(IMessage message) => Write(Frames.Encode(message));

        public void Write(byte[] frame)
        {
            if (Failure != null) return;
            Pacer.Count();
            try
            {
                socket!.Send(frame);
            }
            catch (Exception)
            {
                // The socket is broken. Receive, or the missed heartbeats, will report that.
            }
        }

        /// <summary>Cancels the link's request or seat, and the wait or the seat of the token, if any.</summary>
        public void Leave(string token)
        {
            PendingLeaves++;
            Send(new Leave { Token = token });
        }

        public void Close(Exception cause)
        {
            if (Failure != null) return;
            Failure = cause;
            try
            {
                socket!.Dispose();
            }
            catch (Exception e)
            {
                owner.Warn(e);
            }
        }

        private byte[]? NextMessage()
        {
            if (Failure != null) return null;
            try
            {
                if (hello != null && socket!.Opened)
                {
                    Write(hello);
                    hello = null;
                }
                return socket!.Receive();
            }
            catch (Exception e)
            {
                Close(e);
                return null;
            }
        }

        /// <summary>Passes a message on, and a delta as the view that it makes.</summary>
        private void Dispatch(IMessage message)
        {
            switch (message)
            {
                case Malformed m when m.Opcode == DeltaOpcode:
                    Close(m.Cause);
                    break;
                case Malformed m:
                    if (m.Opcode == ViewOpcode || m.Opcode == 0) lastView = null;
                    owner.Warn(m.Cause);
                    break;
                case Delta m:
                    try
                    {
                        Dispatch(Deltas.Apply(lastView, m));
                    }
                    catch (InvalidDataException e)
                    {
                        Close(e); // a new link starts with a whole view
                    }
                    break;
                case View m:
                    lastView = m;
                    // The game may change its bytes.
                    owner.Receive(this, new View { Tick = m.Tick, Time = m.Time, Seq = m.Seq, State = (byte[])m.State.Clone() });
                    break;
                default:
                    owner.Receive(this, message);
                    break;
            }
        }

        private void Handle(IMessage message)
        {
            if (Failure != null) return;
            if (Greeted) Dispatch(message);
            else if (message is Error error) Close(new RefusalException(error.Code, error.Message));
            else if (message is Welcome welcome)
            {
                (Greeted, MaxPayload, dueAt) = (true, welcome.MaxPayload, clock.Pumped);
                periodMs = welcome.SilenceMs == 0 ? HeartbeatMs : Math.Max(Math.Min(HeartbeatMs, welcome.SilenceMs / 3.0), MinHeartbeatMs);
                owner.Welcomed(this, welcome);
            }
        }
    }
}
