// Plays rock-paper-scissors in a terminal. docs/csharp.md says how to run it.
#nullable enable
using System;
using System.Collections.Concurrent;
using System.Threading;
using Minigame.Client;
using RpsWire;

internal static class Program
{
    private static readonly string[] Hands = { "nothing", "rock", "paper", "scissors" };

    private static int Main(string[] args)
    {
        var url = args.Length > 0 ? args[0] : "ws://127.0.0.1:8080/ws";
        using var conn = Conn.Dial(url, new Options { Name = "Console" });
        var match = conn.Join(new Request { GameID = "rps", Version = 1 });
        var seat = 0;
        byte round = 0;
        var mayThrow = false;

        match.Waiting += waiting => Console.WriteLine($"{waiting.Taken} of {waiting.Seats} seats are taken.");
        match.Entered += info => seat = info.Players[0].ID == info.Self ? 0 : 1;
        match.View += view =>
        {
            var sight = Sight.Decode(new ArraySegment<byte>(view.Payload));
            if (sight.Round == round) return;
            (round, mayThrow) = (sight.Round, sight.Hands[seat] == Hand.NoHand);
            Console.WriteLine($"Round {round}, at {sight.Wins[seat]} to {sight.Wins[1 - seat]}. Rock, paper or scissors?");
        };
        match.Event += e =>
        {
            if (Codec.UnpackEvent(e.Opcode, new ArraySegment<byte>(e.Payload)) is Reveal shown)
            {
                Console.WriteLine($"You threw {Hands[shown.Hands[seat]]}, and they threw {Hands[shown.Hands[1 - seat]]}.");
            }
        };
        match.Ended += result => Console.WriteLine(result.Error?.Message ?? (result.Reason == EndReason.Exited ? "Your seat has ended." : $"Result: {result.Standings[seat].Outcome}"));

        var typed = ReadLinesInBackground();
        while (match.Result == null)
        {
            conn.Pump();
            if (mayThrow && typed.TryDequeue(out var line) && line != "")
            {
                var hand = Array.FindIndex(Hands, 1, name => name.StartsWith(line, StringComparison.OrdinalIgnoreCase));
                mayThrow = hand < 0;
                if (mayThrow) Console.WriteLine("Type r, p or s.");
                else Throw(match, new Throw { Round = round, Hand = (byte)hand });
            }
            Thread.Sleep(10);
        }
        return match.Result.Error == null ? 0 : 1;
    }

    private static void Throw(Match match, Throw command) => match.Call(command.Opcode, command.Encode(), error =>
    {
        if (error is RefusalException) Console.WriteLine(error.Message);
    });

    private static ConcurrentQueue<string> ReadLinesInBackground()
    {
        var lines = new ConcurrentQueue<string>();
        new Thread(() =>
        {
            while (Console.ReadLine() is { } line) lines.Enqueue(line.Trim().TrimStart('\uFEFF'));
        }) { IsBackground = true }.Start();
        return lines;
    }
}
