using System;
using System.Collections.Generic;
using System.IO;
using System.Threading;
using Minigame.Client;
using Minigame.Client.Parts;
using Wire = Minigame.Client.Internal;

/// <summary>What is particular to the C# client, over sockets of the studio's own that the test plays by hand.</summary>
internal static class Api
{
    private sealed class Socket : ISocket
    {
        public readonly Queue<byte[]> Incoming = new Queue<byte[]>();
        public readonly List<string> Heard = new List<string>();
        public bool Broken, Disposed;

        public bool Opened => true;

        public void Send(byte[] message)
        {
            var m = Frames.Decode(message)[0];
            if (m is Wire.Hello) Say(new Wire.Welcome { MaxPayload = 100, SilenceMs = 1800 });
            else if (!(m is Wire.Heartbeat)) Heard.Add(m is Wire.Command c ? "Command " + c.Payload[0] : m.GetType().Name);
            Array.Clear(message, 0, message.Length); // it is the socket's to keep
        }

        public byte[]? Receive() => Incoming.Count > 0 ? Incoming.Dequeue() : Broken ? throw new IOException("cut") : null;

        public void Dispose() => Disposed = true;

        public void Say(params Wire.IMessage[] messages) => Array.ForEach(messages, m => Incoming.Enqueue(Frames.Encode(m)));
    }

    private static readonly Request Queue = new Request { GameID = "g", Version = 1 };
    private static Socket socket = new Socket();

    private static void Main()
    {
        foreach (var test in new Action[] { BadArguments, HandlerThrows, CallsAreSettledOnce, CloseStopsEvents, CallsAreCopied, LongFrame, Flood, TickInPlace })
        {
            test();
            Console.WriteLine("ok");
        }
    }

    private static void Equal<T>(T got, T want)
    {
        if (!Equals(got, want)) throw new Exception($"got {got}, want {want}");
    }

    private static void Throws<T>(Action action, string text) where T : Exception
    {
        try
        {
            action();
        }
        catch (T e) when (e.Message.Contains(text))
        {
            return;
        }
        throw new Exception("nothing is thrown for: " + text);
    }

    private static (Conn, Match) Seated()
    {
        var conn = Conn.Dial(() => socket = new Socket());
        var match = conn.Join(Queue);
        Throws<InvalidOperationException>(() => match.Send(1, new byte[1]), "has not begun");
        conn.Pump();
        socket.Say(new Wire.Entered { Self = 1, Token = "T" });
        conn.Pump();
        return (conn, match);
    }

    private static void BadArguments()
    {
        Throws<ArgumentException>(() => Conn.Dial("127.0.0.1:8080"), "ws://");
        Throws<ArgumentException>(() => Conn.Dial(() => new Socket(), new Options { Name = null! }), "Name is null");
        Throws<ArgumentException>(() => Conn.Dial(() => new Socket(), new Options { Reconnect = TimeSpan.MinValue }), "zero or more");
        var (conn, match) = Seated();
        Throws<ArgumentNullException>(() => match.Call(1, null!), "payload");
        Throws<InvalidOperationException>(() => conn.Join(Queue), "playing already");
        match.Close();
        Throws<ArgumentException>(() => conn.Join(new Request { Code = null! }), "Code is null");
        Throws<ArgumentException>(() => conn.Join(new Request { GameID = "g", Version = 1, Code = "ABC" }), "Code needs the Mode");
        Throws<ArgumentException>(() => conn.Join(new Request { GameID = "g", Version = 1, Params = { ["a"] = "b" } }), "Params need the Mode");
        Throws<ArgumentException>(() => conn.Join(new Request { GameID = "g" }), "needs a GameID and a Version");
        Equal(string.Join(",", socket.Heard), "Join,Leave");

        var failed = Conn.Dial(() => throw new IOException("no socket"));
        var request = failed.Join(Queue);
        failed.Pump();
        Equal(request.Result?.Error?.Message, "the connection is closed: no socket");
    }

    private static void HandlerThrows()
    {
        var (conn, match) = Seated();
        var seen = "";
        match.View += view =>
        {
            seen += view.Seq;
            if (view.Seq == 1) conn.Pump();
        };
        socket.Say(new Wire.View { Seq = 1 }, new Wire.View { Seq = 2 });
        Throws<InvalidOperationException>(conn.Pump, "cannot call Pump");
        conn.Pump();
        Equal(seen, "12");
    }

    private static void CallsAreSettledOnce()
    {
        var (conn, match) = Seated();
        var seen = "";
        void Call() => match.Call(1, new byte[1], error => seen += (error?.GetType().Name ?? "ok") + ",");
        for (var i = 0; i < 3; i++) Call();
        match.Ended += _ => seen += "end,";
        socket.Say(new Wire.Answer { Seq = 1 }, new Wire.Answer { Seq = 2, Refused = true }, new Wire.Result());
        conn.Pump();
        Call();
        conn.Pump();
        Equal(seen, "ok,RefusalException,OverException,end,OverException,");

        (conn, match) = Seated();
        void Insist(Exception? _) => match.Call(1, new byte[100], Insist); // too large, every time
        Insist(null);
        conn.Pump();
        Equal(match.LastSeq, 2u);
    }

    private static void CloseStopsEvents()
    {
        var (conn, match) = Seated();
        var seen = "";
        match.View += _ =>
        {
            seen += "view,";
            match.Close();
        };
        match.Ended += result => seen += result.Reason + ",";
        conn.Closed += _ => seen += "closed";
        socket.Say(new Wire.View(), new Wire.View());
        conn.Pump();
        conn.Dispose();
        conn.Close();
        conn.Pump();
        Equal((seen, socket.Disposed), ("view,Exited,closed", true));
    }

    private static void CallsAreCopied()
    {
        var (conn, match) = Seated();
        var payload = new byte[] { 1 };
        match.Call(1, payload);
        payload[0] = 2;
        socket.Broken = true;
        while (conn.Status.Reconnects == 0) conn.Pump();
        socket.Say(new Wire.Entered { Self = 1, Token = "T" });
        conn.Pump();
        Equal(string.Join(",", socket.Heard), "Resume,Command 1");
    }

    // A gap between pumps is no silence of the host's, and uses up no time for reconnecting.
    private static void LongFrame()
    {
        var down = false;
        var conn = Conn.Dial(() => down ? throw new IOException("down") : socket = new Socket(), new Options { Reconnect = TimeSpan.FromSeconds(2) });
        conn.Pump();
        Thread.Sleep(2100);
        conn.Pump();
        Equal(conn.Status.Connected, true);
        socket.Broken = down = true;
        conn.Pump();
        Thread.Sleep(2100);
        conn.Pump();
        conn.Pump();
        var closed = false;
        conn.Closed += _ => closed = true;
        down = false;
        for (var pumps = 0; pumps < 1000 && !conn.Status.Connected; pumps++)
        {
            Thread.Sleep(5);
            conn.Pump();
        }
        Equal((conn.Status.Connected, closed), (true, false));
    }

    private sealed class InPlace : IRules<int[], int>
    {
        public int TickRate => 10;
        public int[] View(byte[] payload, int[]? expected) => new int[1];
        public int[] Command(int[] state, int command) => state;
        public Point Position(int[] state) => new Point(state[0], 0, 0);

        public int[] Tick(int[] state)
        {
            state[0]++;
            return state;
        }
    }

    private static void TickInPlace()
    {
        var predictor = new Predictor<int[], int>(new InPlace());
        predictor.View(TimeSpan.Zero, new GameView(new Wire.View()));
        Throws<InvalidOperationException>(() => predictor.At(TimeSpan.FromSeconds(1), out _, out _), "new state");
    }

    private static void Flood()
    {
        var (conn, match) = Seated();
        var views = 0;
        match.View += _ => views++;
        for (var i = 0; i < 5000; i++) socket.Say(new Wire.View());
        conn.Pump();
        Equal(views, 4096);
        conn.Pump();
        Equal(views, 5000);
    }
}
