#nullable enable
using System;
using System.Collections.Generic;

namespace Minigame.Client.Parts
{
    /// <summary>A seat's unanswered calls and unsent commands.</summary>
    internal sealed class Commands
    {
        /// <summary>How many calls may await answers. It is below the number of answers that a host keeps, and below the burst that it allows.</summary>
        private const int CallWindow = 64;
        /// <summary>How many commands may wait behind those, or for a connection.</summary>
        private const int MaxQueued = 1024;
        /// <summary>How late a send may get while the game keeps sending faster than the host allows.</summary>
        private const double MaxPacingDelayMs = 100;
        /// <summary>The most that a Command adds to its payload.</summary>
        private const int CommandOverhead = 13;

        private readonly Clock clock;
        private readonly Action<uint, Exception?, Action<Exception?>?> onCompleted;
        private readonly List<Pending> awaited = new List<Pending>(); // calls sent on this link
        private readonly List<Pending> queued = new List<Pending>();
        private Link? link; // on which the seat has been entered

        /// <summary>onCompleted gets a command's number, its error or null, and its callback.</summary>
        public Commands(Clock clock, Action<uint, Exception?, Action<Exception?>?> onCompleted) => (this.clock, this.onCompleted) = (clock, onCompleted);

        public void Submit(Internal.Command command, Action<Exception?>? done)
        {
            if (link == null && !command.Call) return; // it would be out of date by the time it arrived
            var pending = new Pending(command, done, clock.Real);
            Transmit();
            if (queued.Count >= MaxQueued)
            {
                Complete(pending, new RefusalException(Code.Busy, $"{MaxQueued} commands are waiting to be sent"));
                return;
            }
            DropLateSend();
            queued.Add(pending);
            Transmit();
        }

        /// <summary>Takes the host's answer, and reports whether it was to a call that awaited one.</summary>
        public bool Answer(uint seq, RefusalException? refusal)
        {
            // It may overtake a call that is waiting to be sent again.
            var commands = awaited.Exists(c => c.Seq == seq) ? awaited : queued;
            var i = commands.FindIndex(c => c.Call && c.Seq == seq);
            if (i >= 0) Complete(Take(commands, i), refusal);
            return i >= 0;
        }

        public void Resume(Link entered) => link = entered;

        /// <summary>Keeps the calls for the next link.</summary>
        public void Suspend()
        {
            queued.RemoveAll(c => !c.Call);
            queued.InsertRange(0, awaited);
            awaited.Clear();
            link = null;
        }

        public void End()
        {
            Suspend();
            foreach (var call in queued) Complete(call, new OverException("the match ended before the call was answered"));
            queued.Clear();
        }

        /// <summary>Sends the queued commands that the limits allow, in order: the host takes no number twice, and none after a higher one.</summary>
        public void Transmit()
        {
            while (link != null && queued.Count > 0 && awaited.Count < CallWindow)
            {
                // The host would hang up, and a call would be sent again for ever.
                if ((long)queued[0].Size + CommandOverhead > link.MaxPayload)
                {
                    Complete(Take(queued, 0), new RefusalException(Code.TooLarge, $"the host takes frames of up to {link.MaxPayload} bytes"));
                    continue;
                }
                if (!link.Pacer.Ready) return;
                var command = Take(queued, 0);
                if (command.Call) awaited.Add(command);
                link.Write(command.Call ? (byte[])command.Frame.Clone() : command.Frame);
            }
        }

        private static Pending Take(List<Pending> list, int index)
        {
            var taken = list[index];
            list.RemoveAt(index);
            return taken;
        }

        private void Complete(Pending command, Exception? error) => onCompleted(command.Seq, error, command.Done);

        /// <summary>Drops the oldest send if pacing has delayed it too long. A short burst still goes out whole, and a game that is always too fast loses the excess instead of falling ever further behind.</summary>
        private void DropLateSend()
        {
            if (link == null || link.Pacer.Ready) return;
            var i = queued.FindIndex(c => !c.Call);
            if (i >= 0 && clock.Real - queued[i].MadeAt > MaxPacingDelayMs)
            {
                Complete(Take(queued, i), new RefusalException(Code.TooFast, "the game sends faster than the host allows"));
            }
        }

        private readonly struct Pending
        {
            public readonly uint Seq;
            public readonly bool Call;
            public readonly byte[] Frame;
            public readonly int Size; // of the game's payload
            public readonly Action<Exception?>? Done;
            public readonly double MadeAt;

            public Pending(Internal.Command command, Action<Exception?>? done, double madeAt) =>
                (Seq, Call, Frame, Size, Done, MadeAt) = (command.Seq, command.Call, Frames.Encode(command), command.Payload.Length, done, madeAt);
        }
    }
}
