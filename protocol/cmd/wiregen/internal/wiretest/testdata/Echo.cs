// Reads lines of "Type hex". Prints for each what its value encodes to, or "refused".
using System;
using System.IO;
using System.Linq;
using System.Reflection;

var types = Assembly.GetExecutingAssembly().GetTypes().Where(t => t.GetMethod("Decode") != null).ToDictionary(t => t.Name);
while (Console.ReadLine() is string line)
{
    string[] words = line.Split(' ');
    // The segment lies inside a larger buffer, as a frame's payload does.
    byte[] padded = Convert.FromHexString("ee" + words[1] + "ee");
    Type type = types[words[0]];
    try
    {
        object? value = type.GetMethod("Decode")!.Invoke(null, new object[] { new ArraySegment<byte>(padded, 1, padded.Length - 2) });
        Console.WriteLine(Convert.ToHexString((byte[])type.GetMethod("Encode")!.Invoke(value, null)!).ToLowerInvariant());
    }
    catch (TargetInvocationException e)
    {
        Console.WriteLine(e.InnerException is InvalidDataException ? "refused" : e.InnerException!.Message);
    }
}
