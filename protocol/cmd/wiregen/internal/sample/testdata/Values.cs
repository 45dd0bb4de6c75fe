// Reads lines of "Type hex" that Go wrote, and checks that they are the values below.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using SampleWire;

var fromGo = Console.In.ReadToEnd().Trim().Split('\n').Select(line => line.Split(' ')).ToLookup(words => words[0], words => Convert.FromHexString(words[1]));

void Check(bool holds, [CallerLineNumber] int line = 0)
{
    if (!holds) Console.WriteLine($"line {line} fails");
}

void Same(string type, byte[] bytes, [CallerLineNumber] int line = 0) => Check(bytes.SequenceEqual(fromGo[type].First()), line);

void Refused(IMessage message, string cause, [CallerLineNumber] int line = 0)
{
    try
    {
        message.Encode();
        Check(false, line);
    }
    catch (ArgumentException e)
    {
        Check(e.Message.Contains(cause), line);
    }
}

Same("Numbers", new Numbers
{
    Flag = true, U8 = 1, I8 = -2, U16 = 3, I16 = -4, U32 = 300, I32 = -6, U64 = 1UL << 63, I64 = long.MinValue, Uint = 9, Int = -10,
    F32 = 1.5f, F64 = -2, Wait = 1000, Owner = -1,
}.Encode());
Same("Tagged", new Tagged
{
    U32 = 1, I32 = -2, U64 = 3, Int = -4, U16 = 300, I16 = -300, Die = 6, Bet = -5, Share = 0.1f, Angle = 0.5,
    Place = { X = 0.07f, Z = -100 }, Exact = { Y = 1 }, Name = "é", Key = new byte[] { 7 }, Rolls = { 1, 6 },
}.Encode());
Same("Containers", new Containers
{
    Text = "a", Blob = new byte[] { 1 }, Hash = { [11] = 9 }, Seats = new sbyte[] { Seat.NoSeat, 1 }, Grid = { [0] = { -1 } },
    Hand = { 51 }, Suits = { Suit.Spades }, Scores = { ["😀"] = 4, ["b"] = 1, ["Ａ"] = 3, ["aa"] = 2 },
    BySuit = { [Suit.Hearts] = new List<string> { "x" }, [Suit.Spades] = new List<string>() }, ByFlag = { [true] = null, [false] = 2 },
    Set = { [10] = new ContainersSet(), [9] = new ContainersSet() }, Maybe = "", Pairs = { null, new PairUint32 { First = 1, Second = 2 } },
    Inline = { X = 3, Y = 4 }, Note = new byte[] { 0x68, 0x69 }, Player = { ID = 1, Name = "p", IsAI = true }, Hidden = 5,
}.Encode());
Same("Drawing", new Drawing { Shape = new Group { Shapes = { new Circle { Radius = 1 }, null, new Label { Value = "l" } } } }.Encode());
Same("Tree", new Tree { Value = { new Tree(), new Tree { Value = { new Tree() } } } }.Encode());
Same("Awkward", new Awkward
{
    Class_ = 1, Function = 2, Class = 3, Awkward_ = 4, Encode_ = 5, __proto__ = 6, __arglist_ = 7, 名前 = 8, U1D400 = 9, Error = { Code = SampleWire.Math.Yield },
}.Encode());

// Old and new read each other.
Check(OldProfile.Decode(fromGo["NewProfile"].First()).Name == "n");
Check(NewProfile.Decode(fromGo["OldProfile"].First()) is { Name: "n", Level: 0, Badges: { Count: 0 }, Title: "" });
Same("OldProfile", new NewProfile { Name = "n" }.Encode());
Same("NewProfile", new NewProfile { Name = "n", Level = 1, Title = "t" }.Encode());

double[] angles = { 0.5 / 256, 1.5 / 256, -0.5 / 256, -1.5 / 256, double.NaN, double.PositiveInfinity, -1e300 };
Check(angles.SelectMany(angle => new Tagged { Die = 1, Angle = angle }.Encode()).SequenceEqual(fromGo["Angle"].SelectMany(bytes => bytes)));

ICommand bet = new Bet { Bet_ = 3 };
Check(bet.Opcode == 1 && bet.Encode().SequenceEqual(new byte[] { 6 }));
Check(Codec.UnpackEvent(1, new byte[] { 8, 9 }) is Dealt { To: 4, Card: 9 });
Check(Codec.UnpackEvent(9, new byte[0]) == null);
Check(!typeof(Codec).Assembly.GetTypes().Any(type => type.Name.Contains("Vault")));

var loop = new Chain();
loop.Next = loop;
Refused(loop, "256 deep");
Refused(new Guess(), "Guess is 0");
Refused(new Tagged { Die = 1, Name = "ééé" }, "Tagged.Name has length 6");
Refused(new Containers { Seats = new sbyte[1] }, "Containers.Seats has length 1");
Refused(new Containers { Suits = { (Suit)1 } }, "an element of Containers.Suits is 1, which is no Suit");
Refused(new Containers { Scores = { ["\ud800"] = 1, ["\ud801"] = 2 } }, "two keys");
Refused(new Containers { Text = null! }, "Containers.Text is null");

Console.WriteLine("passed");
