using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Minigame.Client;

/// <summary>The C# client as a player, as doc.go describes one.</summary>
internal static class Driver
{
    private static readonly Encoding Utf8 = new UTF8Encoding(false);
    private static readonly TextWriter Output = new StreamWriter(Console.OpenStandardOutput(), Utf8) { AutoFlush = true, NewLine = "\n" };
    private static readonly Thread Pumper = Thread.CurrentThread;
    private static Conn? conn;
    private static Match? match;

    private static void Main()
    {
        _ = Pumper;
        var orders = new BlockingCollection<string>();
        new Thread(() =>
        {
            var input = new StreamReader(Console.OpenStandardInput(), Utf8);
            while (input.ReadLine() is { } line) orders.Add(line);
            orders.CompleteAdding();
        }).Start();
        while (!orders.IsCompleted)
        {
            try
            {
                if (orders.TryTake(out var line, 2)) Obey(line.Split('\t'));
            }
            catch (InvalidOperationException)
            {
                Report("misuse");
            }
            conn?.Pump();
        }
    }

    private static void Report(params object[] fields)
    {
        if (Thread.CurrentThread != Pumper) Output.WriteLine("crash\ta callback on another thread");
        Output.WriteLine(string.Join("\t", fields.Select(field => field is bool b ? (b ? "true" : "false") : field.ToString())));
    }

    private static string Hex(byte[] bytes) => BitConverter.ToString(bytes).Replace("-", "").ToLowerInvariant();

    private static byte[] Bytes(string hex) => Enumerable.Range(0, hex.Length / 2).Select(i => Convert.ToByte(hex.Substring(2 * i, 2), 16)).ToArray();

    private static string IDs(IEnumerable<Player> players) => string.Concat(players.Select(p => $"{p.ID},"));

    private static string CodeOf(Exception? error) => error switch
    {
        null => "ok",
        RefusalException refusal => refusal.Code.ToString(),
        ClosedException _ => "closed",
        _ => "failed",
    };

    private static void Obey(string[] order)
    {
        switch (order[0])
        {
            case "dial": Dial(order); break;
            case "join": Join(order); break;
            case "call": match!.Call(ushort.Parse(order[1]), Bytes(order[2])); break;
            case "send": match!.Send(ushort.Parse(order[1]), Bytes(order[2])); break;
            case "begin": conn!.Begin(); break;
            case "enqueue": conn!.Enqueue(order[1], error => Report("enqueued", CodeOf(error))); break;
            case "dequeue": conn!.Dequeue(); break;
            case "status": Report("status", conn!.Status.Connected, conn.Status.Reconnects, conn.Status.Name); break;
            case "leave": match!.Close(); break;
            case "close": conn!.Close(); break;
        }
    }

    private static void Dial(string[] order)
    {
        var options = new Options { Name = order[2], Credentials = Utf8.GetBytes(order[3]), Reconnect = TimeSpan.FromMilliseconds(int.Parse(order[5])) };
        var tries = 0;
        if (order[4] != "") options.RefreshCredentials = () => Task.Run(() => tries++ > 0 ? Utf8.GetBytes(order[4]) : throw new IOException("the first try fails"));
        var online = false;
        conn = Conn.Dial(order[1], options);
        conn.StatusChanged += _ =>
        {
            if (!online) Report("online");
            online = true;
        };
        conn.Closed += closed =>
        {
            if (!online) Report("error", CodeOf(closed.InnerException));
        };
    }

    private static void Join(string[] order)
    {
        var request = new Request
        {
            Mode = (JoinMode)byte.Parse(order[1]), GameID = order[2], Version = int.Parse(order[3]), Code = order[4],
            Private = Utf8.GetBytes(order[5]), Queue = order[6], Token = order[7],
        };
        if (order[8] != "") request.Params["topic"] = order[8];
        var joined = match = conn!.Join(request);
        joined.Waiting += w => Report("waiting", w.Code, w.Taken, w.Seats, w.Owner, w.Queue, w.Token, string.Join(",", w.Names), (int)w.StartsIn.TotalMinutes);
        joined.Entered += info => Report("entered", info.RoomID, info.Self, info.Code, info.Token, IDs(info.Players));
        joined.Resumed += () => Report("resumed");
        joined.View += view =>
        {
            Report("view", Hex(view.Payload), view.Seq);
            Array.Clear(view.Payload, 0, view.Payload.Length); // it is the game's to keep
        };
        joined.Event += e => Report("event", e.Opcode, Hex(e.Payload));
        joined.Answer += answer => Report("answer", answer.Seq, CodeOf(answer.Refusal));
        joined.Roster += players => Report("roster", IDs(players));
        joined.StandIns += s => Report("standins", string.Concat(s.Players.Select(id => $"{id},")), s.Returned);
        joined.Ended += r =>
        {
            var table = string.Concat(r.Standings.Select(s => $"{s.Player}:{(int)s.Outcome}:{s.Score},"));
            if (r.Error != null) Report("error", CodeOf(r.Error));
            else if (joined.Info == null) Report("error", "left");
            else Report("result", (int)r.Reason, r.Winner, table, Hex(r.Data), r.Dismissal is { } why ? $"{(int)why.Reason}:{why.Code}" : "");
        };
    }
}
