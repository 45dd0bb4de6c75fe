#nullable enable
using System;
using System.IO;
using Minigame.Client.Internal;
using Minigame.Client.Internal.Runtime;

namespace Minigame.Client.Parts
{
    /// <summary>Views from deltas, as docs/wire.md lays those out.</summary>
    internal static class Deltas
    {
        private const int Literal = 1, Move = 2, Patch = 3, GroupSize = 8;

        /// <summary>Returns the view that a delta makes of the last one, or throws InvalidDataException.</summary>
        public static View Apply(View? last, Delta delta) => last == null ? throw Refuse("the view before it is missing") : unchecked(new View
        {
            Tick = last.Tick + delta.Ticks, Time = last.Time + delta.Ms * 1_000_000 + delta.Ns, Seq = last.Seq + (uint)delta.Seqs,
            State = Apply(last.State, delta.State),
        });

        private static InvalidDataException Refuse(string cause) => new InvalidDataException("a delta cannot be applied: " + cause);

        private static byte[] Apply(byte[] last, byte[] delta)
        {
            var r = new WireReader(new ArraySegment<byte>(delta));
            var size = (long)last.Length + r.Varint32();
            if (size < 0 || size > Frames.MaxMessage) throw Refuse($"it makes {size} bytes");
            var made = new byte[size];
            for (long at = 0, cursor = 0; at < size;)
            {
                long op = r.Uvarint32(), kind = op & 3, count = op < 4 ? size - at : op >> 2, end = at + count;
                if (kind == Move)
                {
                    cursor += (op >> 3) ^ -((op >> 2) & 1);
                    continue;
                }
                if (end > size) throw Refuse("an operation goes past its end");
                if (kind == Literal) for (var i = at; i < end; i++) made[i] = r.Uint8();
                else if (cursor < 0 || cursor + count > last.Length) throw Refuse("it copies from outside its base");
                else Array.Copy(last, cursor, made, at, count);
                for (var group = at; kind == Patch && group < end; group += GroupSize)
                {
                    for (long mask = r.Uint8(), i = group; mask != 0; mask >>= 1, i++)
                    {
                        if (i >= end) throw Refuse("a mask goes past its bytes");
                        if ((mask & 1) != 0) made[i] = r.Uint8();
                    }
                }
                (at, cursor) = (end, cursor + count);
            }
            return r.End(made);
        }
    }
}
