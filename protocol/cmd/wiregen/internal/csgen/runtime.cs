using global::System;
using global::System.Collections.Generic;
using global::System.IO;
using global::System.Runtime.InteropServices;
using global::System.Text;

/// <summary>A float and its bits, in the same four bytes.</summary>
[StructLayout(LayoutKind.Explicit)]
internal struct FloatBits
{
    [FieldOffset(0)] public float Float;
    [FieldOffset(0)] public uint Bits;
}

/// <summary>Reads values in order, and throws InvalidDataException on bad input. A limit of 0 is none.</summary>
internal sealed class WireReader
{
    internal const int MaxDepth = 256;
    internal const long MaxSteps = (1L << 53) - 1;

    private readonly ArraySegment<byte> data;
    private int offset;
    private long claimed; // the least that the elements so far take of the input
    private int depth;
    private ArraySegment<byte> lastText;

    public WireReader(ArraySegment<byte> data)
    {
        this.data = data.Array == null ? new ArraySegment<byte>(global::System.Array.Empty<byte>()) : data;
    }

    public int Remaining => data.Count - offset;

    public InvalidDataException Malformed(string cause) => new InvalidDataException($"malformed input at offset {offset}: {cause}");

    /// <summary>Returns value, if no byte remains.</summary>
    public T End<T>(T value) => Remaining == 0 ? value : throw Malformed($"{Remaining} bytes follow the last field");

    private ArraySegment<byte> Take(long size)
    {
        if (size > Remaining) throw Malformed($"the input ends too soon: need {size}, have {Remaining}");
        offset += (int)size;
        return new ArraySegment<byte>(data.Array!, data.Offset + offset - (int)size, (int)size);
    }

    /// <summary>Fails unless the input can back so many more bytes of nested values.</summary>
    public void Claim(long size)
    {
        long free = Math.Min(Remaining, data.Count - claimed);
        if (size > free) throw Malformed($"the input ends too soon: need {size}, have {free}");
        claimed += size;
    }

    private ulong Fixed(int size)
    {
        ArraySegment<byte> bytes = Take(size);
        ulong value = 0;
        for (int i = 0; i < size; i++) value |= (ulong)bytes.Array![bytes.Offset + i] << (8 * i);
        return value;
    }

    private ulong Leb128(int bits)
    {
        ulong value = 0;
        for (int shift = 0; ; shift += 7)
        {
            byte next = Uint8();
            if (bits - shift < 7 && next >> (bits - shift) != 0) throw Malformed("varint is too long for its type");
            value |= (ulong)(next & 0x7f) << shift;
            if (next < 0x80) return value;
        }
    }

    private static long Unzigzag(ulong value) => (long)(value >> 1) ^ -(long)(value & 1);

    public bool Bool() => Uint8() != 0;
    public byte Uint8() => (byte)Fixed(1);
    public sbyte Int8() => unchecked((sbyte)Fixed(1));
    public ushort Uint16() => (ushort)Fixed(2);
    public short Int16() => unchecked((short)Fixed(2));
    public uint Uint32() => (uint)Fixed(4);
    public int Int32() => unchecked((int)Fixed(4));
    public ulong Uint64() => Fixed(8);
    public long Int64() => unchecked((long)Fixed(8));
    public uint Uvarint32() => (uint)Leb128(32);
    public ulong Uvarint64() => Leb128(64);
    public int Varint32() => (int)Unzigzag(Leb128(32));
    public long Varint64() => Unzigzag(Leb128(64));
    public float Float32() => new FloatBits { Bits = Uint32() }.Float;
    public double Float64() => BitConverter.Int64BitsToDouble(Int64());

    /// <summary>Reads a float as whole steps, of which perUnit make 1.</summary>
    public double Steps(double perUnit) => InRange(Varint64(), -MaxSteps, MaxSteps) / perUnit;

    public T InRange<T>(T value, T low, T high) where T : IComparable<T> =>
        value.CompareTo(low) >= 0 && value.CompareTo(high) <= 0 ? value : throw Malformed($"{value} is not from {low} to {high}");

    public T OneOf<T>(T value, T[] constants, string name) => global::System.Array.IndexOf(constants, value) >= 0 ? value : throw Malformed($"{value} is no {name}");

    private long Length(int limit)
    {
        long length = Uvarint32();
        return limit == 0 || length <= limit ? length : throw Malformed($"a length of {length} is above {limit}");
    }

    /// <summary>Reads a count of elements of at least size bytes each, which is safe to allocate for.</summary>
    private int Count(int size, int limit)
    {
        long count = Length(limit);
        Claim(count * size);
        return (int)count;
    }

    private static byte[] Copy(ArraySegment<byte> bytes)
    {
        var copy = new byte[bytes.Count];
        Buffer.BlockCopy(bytes.Array!, bytes.Offset, copy, 0, copy.Length);
        return copy;
    }

    public byte[] Bytes(int limit) => Copy(Take(Length(limit)));
    public byte[] Rest() => Copy(Take(Remaining));

    /// <summary>Bytes that are not UTF-8 become U+FFFD.</summary>
    public string Text(int limit)
    {
        lastText = Take(Length(limit));
        return Encoding.UTF8.GetString(lastText.Array!, lastText.Offset, lastText.Count);
    }

    /// <summary>Reads whether a value of at least size bytes follows.</summary>
    public bool Optional(int size)
    {
        bool present = Bool();
        if (present) Claim(size);
        return present;
    }

    public static T[] Array<T>(int length, Func<T> read)
    {
        var values = new T[length];
        for (int i = 0; i < length; i++) values[i] = read();
        return values;
    }

    public List<T> List<T>(int size, int limit, Func<T> read)
    {
        int count = Count(size, limit);
        var values = new List<T>(count);
        for (int i = 0; i < count; i++) values.Add(read());
        return values;
    }

    public Dictionary<K, V> Map<K, V>(int size, int limit, Func<K> readKey, Func<V> readValue) where K : notnull
    {
        int count = Count(size, limit);
        var map = new Dictionary<K, V>(count);
        HashSet<string>? damagedKeys = null;
        for (int i = 0; i < count; i++)
        {
            K key = readKey();
            // Two keys that are not UTF-8 may read as the same text.
            bool repeated = key is string text && text.IndexOf('\uFFFD') >= 0
                ? !(damagedKeys ??= new HashSet<string>()).Add(Convert.ToBase64String(Copy(lastText)))
                : map.ContainsKey(key);
            if (repeated) throw Malformed("a map has a key twice");
            map[key] = readValue();
        }
        return map;
    }

    /// <summary>Begins a value of a type that contains itself.</summary>
    public void Enter()
    {
        if (++depth > MaxDepth) throw Malformed($"values nest more than {MaxDepth} deep");
    }

    /// <summary>Ends what Enter began, and returns value.</summary>
    public T Leave<T>(T value)
    {
        depth--;
        return value;
    }
}

/// <summary>Appends values, and throws ArgumentException for one that no decoder would take.</summary>
internal sealed class WireWriter
{
    private readonly List<byte> data = new List<byte>();
    private readonly List<int> ends = new List<int>();
    private string place = "the value";
    private int depth;

    /// <summary>Returns what was written, without the added fields at its end that are zero.</summary>
    public byte[] Finish()
    {
        int last = data.FindLastIndex(b => b != 0);
        int end = ends.FindIndex(start => start > last);
        if (end >= 0) data.RemoveRange(ends[end], data.Count - ends[end]);
        return data.ToArray();
    }

    /// <summary>Notes that the message may end here.</summary>
    public void MayEnd() => ends.Add(data.Count);

    /// <summary>Names what is written next, for errors.</summary>
    public void At(string name) => place = name;

    public ArgumentException Refuse(string cause) => new ArgumentException($"{place} {cause}");

    public T NotNull<T>(T? value) where T : class => value ?? throw Refuse("is null");

    private void Fixed(ulong value, int size)
    {
        for (int i = 0; i < size; i++) data.Add((byte)((value >> (8 * i)) & 0xff));
    }

    public void Bool(bool value) => Fixed(value ? 1u : 0u, 1);
    public void Uint8(byte value) => Fixed(value, 1);
    public void Int8(sbyte value) => Fixed(unchecked((ulong)value), 1);
    public void Uint16(ushort value) => Fixed(value, 2);
    public void Int16(short value) => Fixed(unchecked((ulong)value), 2);
    public void Uint32(uint value) => Fixed(value, 4);
    public void Int32(int value) => Fixed(unchecked((ulong)value), 4);
    public void Uint64(ulong value) => Fixed(value, 8);
    public void Int64(long value) => Fixed(unchecked((ulong)value), 8);
    public void Uvarint32(uint value) => Uvarint64(value);
    public void Varint32(int value) => Varint64(value);
    public void Varint64(long value) => Uvarint64(unchecked((ulong)((value << 1) ^ (value >> 63))));
    public void Float32(float value) => Uint32(float.IsNaN(value) ? 0x7fc00000 : new FloatBits { Float = value }.Bits);
    public void Float64(double value) => Int64(double.IsNaN(value) ? 0x7ff8000000000000 : BitConverter.DoubleToInt64Bits(value));

    public void Uvarint64(ulong value)
    {
        for (; value >= 0x80; value >>= 7) data.Add((byte)((value & 0x7f) | 0x80));
        data.Add((byte)value);
    }

    /// <summary>Writes a float as whole steps. A tie goes to the even one, and NaN is 0.</summary>
    public void Steps(double value, double perUnit) =>
        Varint64(double.IsNaN(value) ? 0 : (long)Math.Min(Math.Max(Math.Round(value * perUnit), -WireReader.MaxSteps), WireReader.MaxSteps));

    public T InRange<T>(T value, T low, T high) where T : IComparable<T> =>
        value.CompareTo(low) >= 0 && value.CompareTo(high) <= 0 ? value : throw Refuse($"is {value}, and must be from {low} to {high}");

    public T OneOf<T>(T value, T[] constants, string name) => global::System.Array.IndexOf(constants, value) >= 0 ? value : throw Refuse($"is {value}, which is no {name}");

    private void Length(int length, int limit)
    {
        if (limit > 0 && length > limit) throw Refuse($"has length {length}, and may have {limit}");
        Uvarint64((ulong)length);
    }

    public void Rest(byte[] value) => data.AddRange(NotNull(value));
    public void Text(string value, int limit) => Bytes(Encoding.UTF8.GetBytes(NotNull(value)), limit);

    public void Bytes(byte[] value, int limit)
    {
        Length(NotNull(value).Length, limit);
        Rest(value);
    }

    public void Optional<T>(T? value, Action<T> write) where T : class
    {
        Bool(value != null);
        if (value != null) write(value);
    }

    public void OptionalValue<T>(T? value, Action<T> write) where T : struct
    {
        Bool(value.HasValue);
        if (value.HasValue) write(value.Value);
    }

    public void Array<T>(IReadOnlyList<T> values, int length, Action<T> write)
    {
        if (NotNull(values).Count != length) throw Refuse($"has length {values.Count}, and must have {length}");
        string name = "an element of " + place;
        for (int i = 0; i < length; i++)
        {
            At(name);
            write(values[i]);
        }
    }

    public void List<T>(List<T> values, int limit, Action<T> write)
    {
        Length(NotNull(values).Count, limit);
        Array(values, values.Count, write);
    }

    /// <summary>Writes the entries in the order of their keys, which for text is that of its UTF-8.</summary>
    public void Map<K, V>(Dictionary<K, V> map, int limit, Action<K> writeKey, Action<V> writeValue) where K : notnull
    {
        var keys = new List<K>(NotNull(map).Keys);
        if (keys is List<string> texts) SortText(texts);
        else keys.Sort();
        List(keys, limit, key =>
        {
            writeKey(key);
            writeValue(map[key]);
        });
    }

    private void SortText(List<string> keys)
    {
        keys.Sort(CompareText);
        for (int i = 1; i < keys.Count; i++)
        {
            // Text that is not well formed, such as half of a surrogate pair, loses its differences.
            if (CompareText(keys[i - 1], keys[i]) == 0) throw Refuse("has two keys with the same bytes");
        }
    }

    private static int CompareText(string left, string right)
    {
        byte[] a = Encoding.UTF8.GetBytes(left), b = Encoding.UTF8.GetBytes(right);
        for (int i = 0; i < a.Length && i < b.Length; i++)
        {
            if (a[i] != b[i]) return a[i] - b[i];
        }
        return a.Length - b.Length;
    }

    /// <summary>Begins a value of a type that contains itself.</summary>
    public void Enter()
    {
        if (++depth > WireReader.MaxDepth) throw Refuse($"nests more than {WireReader.MaxDepth} deep");
    }

    /// <summary>Ends what Enter began.</summary>
    public void Leave() => depth--;
}
