using System;
using System.Linq;
using System.Threading;
using Minigame.Client;

/// <summary>Dials the URLs that it is given, and prints who welcomes it, up to the second time. hosts.mjs does the same.</summary>
internal static class Hosts
{
    private static void Main(string[] urls)
    {
        // Only this namespace is the package's API. The compiler sees to it that no public member exposes another type.
        var leaked = typeof(Conn).Assembly.GetExportedTypes().FirstOrDefault(type => type.Namespace != "Minigame.Client");
        if (leaked != null) throw new Exception($"{leaked} is public");
        // Compiled into a program, an internal type there would clash with a game's Seat or Clock.
        var inTheWay = typeof(Conn).Assembly.GetTypes().FirstOrDefault(type => type.Namespace == "Minigame.Client" && type.IsNotPublic);
        if (inTheWay != null) throw new Exception($"{inTheWay} is not public");
        try
        {
            using var conn = Conn.Dial(urls);
            var done = false;
            conn.StatusChanged += status =>
            {
                if (status.Connected) Console.WriteLine(status.Name);
                done |= status.Reconnects > 0;
            };
            conn.Closed += e =>
            {
                Console.WriteLine(e.InnerException is RefusalException ? "refused" : "failed");
                done = true;
            };
            for (; !done; Thread.Sleep(5)) conn.Pump();
        }
        catch (ArgumentException e) when (e.Message.Contains("is empty"))
        {
            Console.WriteLine("empty");
        }
    }
}
