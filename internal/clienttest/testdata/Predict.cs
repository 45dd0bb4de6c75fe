using System;
using System.Globalization;
using System.Linq;
using Minigame.Client;

internal sealed class RunnerRules : IRules<(int X, int Speed), int>
{
    public int TickRate => 30;
    public (int X, int Speed) View(byte[] payload, (int X, int Speed) expected) => (payload[0], payload[1]);
    public (int X, int Speed) Command((int X, int Speed) runner, int speed) => (runner.X, speed);
    public (int X, int Speed) Tick((int X, int Speed) runner) => (runner.X + runner.Speed, runner.Speed);
    public Point Position((int X, int Speed) runner) => new Point(runner.X, 0, 0);
}

/// <summary>Makes the calls of prediction_test.go, for the runner's game, and prints what comes of each.</summary>
internal static class Predict
{
    private static void Main()
    {
        var predictor = new Predictor<(int X, int Speed), int>(new RunnerRules()) { Leap = 100 };
        var timeline = new Timeline<long>();
        while (Console.ReadLine() is { } line)
        {
            var words = line.Split(' ');
            var numbers = words.Skip(1).Select(long.Parse).ToArray();
            var (now, seq, bytes) = (TimeSpan.FromTicks(numbers[0] * 10), (uint)numbers[1], numbers.Skip(4).Select(n => (byte)n).ToArray());
            if (words[0] == "rtt") predictor.SetRTT(now);
            if (words[0] == "sent") predictor.Sent(now, seq, bytes[0]);
            if (words[0] == "view")
            {
                var view = new GameView(new Minigame.Client.Internal.View { Seq = seq, Tick = numbers[2], Time = numbers[3] * 1000, State = bytes });
                Print(predictor.View(now, view));
                timeline.Add(now, view.Time, view.Tick);
            }
            if (words[0] == "at" && predictor.At(now, out var runner, out var position) && timeline.At(now, out var moment))
            {
                Print(position.X, runner.X, moment.From + (moment.To - moment.From) * moment.Blend, moment.Time.TotalMilliseconds);
            }
        }
    }

    private static void Print(params double[] numbers) => Console.WriteLine(string.Join(" ", numbers.Select(n => n.ToString("R", CultureInfo.InvariantCulture))));
}
