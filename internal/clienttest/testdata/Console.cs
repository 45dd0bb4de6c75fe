using System;
using System.Threading;
using Minigame.Client;
using RpsWire;

// The arguments are the URLs of one or more hosts.
using var conn = Conn.Dial(args, new Options { Name = "Ann" });
var match = conn.Join(new Request { GameID = "rps", Version = 1 });
var round = 0;

match.View += view =>
{
    var sight = Sight.Decode(view.Payload);
    if (sight.Round == round) return;
    round = sight.Round;
    Console.WriteLine($"player {match.Info.Self} throws rock in round {round}");
    var command = new Throw { Round = sight.Round, Hand = Hand.Rock };
    match.Call(command.Opcode, command.Encode());
};

while (match.Result == null)
{
    conn.Pump();
    Thread.Sleep(10);
}
Console.WriteLine(match.Result.Error?.Message ?? $"the winner is {match.Result.Winner}");
