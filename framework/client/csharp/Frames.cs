#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using Minigame.Client.Internal;
using Minigame.Client.Internal.Runtime;

namespace Minigame.Client.Parts
{
    /// <summary>Frames, as docs/wire.md lays them out.</summary>
    internal static class Frames
    {
        /// <summary>Above the most that one step of a match can send.</summary>
        public const int MaxMessage = 17 << 20;
        private const byte ControlChannel = 0, GameChannel = 1;

        public static byte[] Encode(IMessage message)
        {
            var w = new WireWriter();
            w.Uint8(ControlChannel);
            w.Uint16(message.Opcode);
            w.Bytes(message.Encode(), 0);
            return w.Finish();
        }

        /// <summary>
        /// Returns what the frames of a socket's message hold, but for channels and opcodes that it does not know.
        /// A frame of the game's channel is a GameInput, which means the same.
        /// </summary>
        public static List<IMessage> Decode(byte[] data)
        {
            var messages = new List<IMessage>();
            var r = new WireReader(new ArraySegment<byte>(data));
            for (var more = true; more;)
            {
                more = false; // after a bad header, where the next frame starts is unknown
                ushort framed = 0;
                try
                {
                    var (channel, opcode, payload) = (r.Uint8(), r.Uint16(), r.Bytes(0));
                    (more, framed) = (r.Remaining > 0, opcode);
                    if (channel == GameChannel) messages.Add(new GameInput { GameOpcode = opcode, Payload = payload });
                    if (channel == ControlChannel && Codec.UnpackMessage(opcode, new ArraySegment<byte>(payload)) is { } m && !(m is GameInput)) messages.Add(m);
                }
                catch (InvalidDataException e)
                {
                    messages.Add(new Malformed(framed, e));
                }
            }
            return messages;
        }
    }

    /// <summary>Stands for a message that could not be decoded.</summary>
    internal sealed class Malformed : IMessage
    {
        public Malformed(ushort opcode, Exception cause) => (Opcode, Cause) = (opcode, cause);

        /// <summary>0 if the frame itself is broken.</summary>
        public ushort Opcode { get; }
        public Exception Cause { get; }

        public byte[] Encode() => throw Cause;
    }
}
