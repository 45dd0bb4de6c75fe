// A script for Unity, which the manual quotes, and as much of Unity as it needs to compile.
#nullable disable
using Minigame.Client;
using RpsWire;
using UnityEngine;

internal sealed class RpsTable : MonoBehaviour
{
    private Conn conn;
    private Match match;
    private Sight sight;

    private void Start()
    {
        conn = Conn.Dial("wss://example.com/ws", new Options { Name = "Ann" });
        match = conn.Join(new Request { GameID = "rps", Version = 1 });
        match.View += view => sight = Sight.Decode(view.Payload);
        match.Ended += result => Debug.Log(result.Error?.Message ?? $"player {result.Winner} has won");
    }

    private void Update() => conn.Pump();

    private void OnDestroy() => conn.Close();

    public void OnRockClicked()
    {
        if (sight == null) return; // the match has not begun
        var command = new Throw { Round = sight.Round, Hand = Hand.Rock };
        match.Call(command.Opcode, command.Encode(), error => Debug.Log(error?.Message ?? "thrown"));
    }
}

namespace UnityEngine
{
    internal class MonoBehaviour { }

    internal static class Debug
    {
        public static void Log(object message) => System.Console.WriteLine(message);
    }
}
