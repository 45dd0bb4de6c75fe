package analyzer

// corePackages judges the standard packages for containers, numbers, time and streams.
var corePackages = map[string][]listing{
	"cmp":            {{reads, "Compare Less Or"}},
	"container/heap": {{changes(0), "Fix Init Pop Push Remove Interface.Pop Interface.Push"}},
	"container/list": {
		{reads, "New Element.Next Element.Prev List.Back List.Front List.Len"},
		{changes(0), `List.Init List.InsertAfter List.InsertBefore List.MoveAfter List.MoveBefore List.MoveToBack
			List.MoveToFront List.PushBack List.PushBackList List.PushFront List.PushFrontList List.Remove`},
	},
	"container/ring": {
		{changes(0, 1), "Ring.Link"},
		{changes(0), "Ring.Unlink"},
		{reads, "New Ring.Do Ring.Len Ring.Move Ring.Next Ring.Prev"},
	},
	"context": {
		{clock, "WithDeadline WithDeadlineCause WithTimeout WithTimeoutCause"},
		{goroutine, "AfterFunc"},
		{reads, `Background Canceled Cause DeadlineExceeded TODO WithCancel WithCancelCause WithValue WithoutCancel
			Context.Deadline Context.Done Context.Err Context.Value`},
	},
	"embed":  {{reads, "FS.Open FS.ReadDir FS.ReadFile"}},
	"errors": {{changes(1), "As"}, {reads, "AsType ErrUnsupported Is Join New Unwrap"}},
	"io": {
		{changes(0), `LimitReader MultiReader MultiWriter NewOffsetWriter NewSectionReader NopCloser ReadAll WriteString
			ByteReader.ReadByte ByteScanner.UnreadByte ByteWriter.WriteByte Closer.Close OffsetWriter.Seek OffsetWriter.Write
			OffsetWriter.WriteAt PipeReader.Close PipeReader.CloseWithError PipeWriter.Close PipeWriter.CloseWithError
			PipeWriter.Write RuneReader.ReadRune RuneScanner.UnreadRune SectionReader.Seek Seeker.Seek StringWriter.WriteString
			Writer.Write WriterAt.WriteAt`},
		{changes(0, 1), `Copy CopyN ReadAtLeast ReadFull TeeReader LimitedReader.Read PipeReader.Read Reader.Read
			ReaderFrom.ReadFrom SectionReader.Read WriterTo.WriteTo`},
		{reads, `Discard EOF ErrClosedPipe ErrNoProgress ErrShortBuffer ErrShortWrite ErrUnexpectedEOF Pipe SectionReader.Outer
			SectionReader.Size`},
		{changes(1), "ReaderAt.ReadAt SectionReader.ReadAt"},
		{changes(0, 1, 2), "CopyBuffer"},
	},
	"io/fs": {
		{environment, "FileInfo.ModTime FileInfo.Sys FormatFileInfo"},
		{changes(0, 1), "File.Read"},
		{changes(0), "File.Close ReadDirFile.ReadDir"},
		{reads, `ErrClosed ErrExist ErrInvalid ErrNotExist ErrPermission FileInfoToDirEntry FormatDirEntry Glob
			Lstat ReadDir ReadFile ReadLink SkipAll SkipDir Stat Sub ValidPath WalkDir DirEntry.Info DirEntry.IsDir DirEntry.Name
			DirEntry.Type FS.Open File.Stat FileInfo.IsDir FileInfo.Mode FileInfo.Name FileInfo.Size
			FileMode.IsDir FileMode.IsRegular FileMode.Perm FileMode.String FileMode.Type GlobFS.Glob PathError.Error
			PathError.Timeout PathError.Unwrap ReadDirFS.ReadDir ReadFileFS.ReadFile ReadLinkFS.Lstat ReadLinkFS.ReadLink
			StatFS.Stat SubFS.Sub`},
	},
	"io/ioutil": {{reads, "Discard"}, {changes(0), "NopCloser ReadAll"}, {system, "ReadDir ReadFile TempDir TempFile WriteFile"}},
	"iter":      {{acts, "Pull Pull2"}},
	"maps":      {{mapOrder, "All Keys Values"}, {changes(0), "Copy DeleteFunc Insert"}, {reads, "Clone Collect Equal EqualFunc"}},
	"math": {
		{reads, `Abs Ceil Copysign Dim FMA Float32bits Float32frombits Float64bits Float64frombits Floor Frexp Ilogb Inf IsInf
			IsNaN Ldexp Logb Max Min Mod Modf NaN Nextafter Nextafter32 Pow10 Remainder Round RoundToEven Signbit Sqrt Trunc`},
		{inexactMath, `Acos Acosh Asin Asinh Atan Atan2 Atanh Cbrt Cos Cosh Erf Erfc Erfcinv Erfinv Exp Exp2 Expm1 Gamma Hypot
			J0 J1 Jn Lgamma Log Log10 Log1p Log2 Pow Sin Sincos Sinh Tan Tanh Y0 Y1 Yn`},
	},
	"math/big": {
		{changes(0, 3), "Int.DivMod Int.Divide Int.QuoRem"},
		{platform, "Float.GobEncode Int.Bits Int.Rand Int.SetBits"},
		{appends(1), "Float.Append Float.AppendText Int.Append Int.AppendText Rat.AppendText"},
		{changes(0, 1, 2), "Float.Scan Int.GCD Int.Scan Rat.Scan"},
		{changes(1), "Float.Format Float.Int Float.MantExp Float.Rat Int.FillBytes Int.Format"},
		{reads, `Jacobi NewFloat NewInt NewRat ParseFloat Accuracy.String ErrNaN.Error Float.Acc Float.Cmp Float.Float32
			Float.Float64 Float.Int64 Float.IsInf Float.IsInt Float.MarshalText Float.MinPrec Float.Mode Float.Prec Float.Sign
			Float.Signbit Float.String Float.Text Float.Uint64 Int.Bit Int.BitLen Int.Bytes Int.Cmp Int.CmpAbs Int.Float64
			Int.GobEncode Int.Int64 Int.IsInt64 Int.IsUint64 Int.MarshalJSON Int.MarshalText Int.ProbablyPrime Int.Sign Int.String
			Int.Text Int.TrailingZeroBits Int.Uint64 Rat.Cmp Rat.Denom Rat.Float32 Rat.Float64 Rat.FloatPrec Rat.FloatString
			Rat.GobEncode Rat.IsInt Rat.MarshalText Rat.Num Rat.RatString Rat.Sign Rat.String RoundingMode.String`},
		{changes(0), `Float.Abs Float.Add Float.Copy Float.GobDecode Float.Mul Float.Neg Float.Parse Float.Quo Float.Set
			Float.SetFloat64 Float.SetInf Float.SetInt Float.SetInt64 Float.SetMantExp Float.SetMode Float.SetPrec Float.SetRat
			Float.SetString Float.SetUint64 Float.Sqrt Float.Sub Float.UnmarshalText Int.Abs Int.Add Int.And Int.AndNot Int.Binomial
			Int.Div Int.Exp Int.GobDecode Int.Lsh Int.Mod Int.ModInverse Int.ModSqrt Int.Mul Int.MulRange Int.Neg Int.Not Int.Or
			Int.Quo Int.Rem Int.Rsh Int.Set Int.SetBit Int.SetBytes Int.SetInt64 Int.SetString Int.SetUint64 Int.Sqrt Int.Sub
			Int.UnmarshalJSON Int.UnmarshalText Int.Xor Rat.Abs Rat.Add Rat.GobDecode Rat.Inv Rat.Mul Rat.Neg Rat.Quo Rat.Set
			Rat.SetFloat64 Rat.SetFrac Rat.SetFrac64 Rat.SetInt Rat.SetInt64 Rat.SetString Rat.SetUint64 Rat.Sub Rat.UnmarshalText`},
	},
	"math/bits": {
		{platform, "Add Div LeadingZeros Mul Rem Reverse ReverseBytes RotateLeft Sub"},
		{reads, `Add32 Add64 Div32 Div64 LeadingZeros16 LeadingZeros32 LeadingZeros64 LeadingZeros8 Len Len16 Len32 Len64 Len8
			Mul32 Mul64 OnesCount OnesCount16 OnesCount32 OnesCount64 OnesCount8 Rem32 Rem64 Reverse16 Reverse32 Reverse64 Reverse8
			ReverseBytes16 ReverseBytes32 ReverseBytes64 RotateLeft16 RotateLeft32 RotateLeft64 RotateLeft8 Sub32 Sub64
			TrailingZeros TrailingZeros16 TrailingZeros32 TrailingZeros64 TrailingZeros8`},
	},
	"math/cmplx": {
		{reads, "Conj Inf IsInf IsNaN NaN"},
		{inexactMath, "Abs Acos Acosh Asin Asinh Atan Atanh Cos Cosh Cot Exp Log Log10 Phase Polar Pow Rect Sin Sinh Sqrt Tan Tanh"},
	},
	"math/rand": {
		{inexactMath, "NewZipf Rand.ExpFloat64 Rand.NormFloat64 Zipf.Uint64"},
		{platform, "Rand.Int"},
		{changes(0, 1), "Rand.Read"},
		{reads, "NewSource"},
		{changes(0), `New Rand.Float32 Rand.Float64 Rand.Int31 Rand.Int31n Rand.Int63 Rand.Int63n Rand.Intn Rand.Perm Rand.Seed
			Rand.Shuffle Rand.Uint32 Rand.Uint64 Source.Int63 Source.Seed Source64.Uint64`},
		{random, "ExpFloat64 Float32 Float64 Int Int31 Int31n Int63 Int63n Intn NormFloat64 Perm Read Seed Shuffle Uint32 Uint64"},
	},
	"math/rand/v2": {
		{inexactMath, "NewZipf Rand.ExpFloat64 Rand.NormFloat64 Zipf.Uint64"},
		{platform, "Rand.Int Rand.Uint"},
		{appends(1), "ChaCha8.AppendBinary PCG.AppendBinary"},
		{changes(0, 1), "ChaCha8.Read"},
		{reads, "NewChaCha8 NewPCG ChaCha8.MarshalBinary PCG.MarshalBinary"},
		{changes(0), `New ChaCha8.Seed ChaCha8.Uint64 ChaCha8.UnmarshalBinary PCG.Seed PCG.Uint64 PCG.UnmarshalBinary
			Rand.Float32 Rand.Float64 Rand.Int32 Rand.Int32N Rand.Int64 Rand.Int64N Rand.IntN Rand.N Rand.Perm Rand.Shuffle
			Rand.Uint32 Rand.Uint32N Rand.Uint64 Rand.Uint64N Rand.UintN Source.Uint64`},
		{random, `ExpFloat64 Float32 Float64 Int Int32 Int32N Int64 Int64N IntN N NormFloat64 Perm Shuffle Uint Uint32 Uint32N
			Uint64 Uint64N UintN`},
	},
	"reflect": {
		{changes(0), `Copy Swapper MapIter.Next MapIter.Reset Value.Clear Value.Close Value.Grow Value.Recv Value.Send Value.Set
			Value.SetBool Value.SetBytes Value.SetCap Value.SetComplex Value.SetFloat Value.SetInt Value.SetIterKey
			Value.SetIterValue Value.SetLen Value.SetMapIndex Value.SetPointer Value.SetString Value.SetUint Value.SetZero`},
		{mapOrder, "Value.MapKeys Value.MapRange Value.Seq Value.Seq2"},
		{timing, "Select Value.TryRecv Value.TrySend"},
		{address, "Value.InterfaceData Value.Pointer Value.UnsafeAddr"},
		{platform, "Type.Align Type.FieldAlign Type.Size"},
		{appends(0), "Append AppendSlice"},
		{acts, "MakeFunc Value.Call Value.CallSlice"},
		{reads, `ArrayOf ChanOf DeepEqual FuncOf Indirect MakeChan MakeMap MakeMapWithSize MakeSlice MapOf New NewAt PointerTo
			PtrTo SliceAt SliceOf StructOf TypeAssert TypeFor TypeOf ValueOf VisibleFields Zero ChanDir.String Kind.String
			MapIter.Key MapIter.Value Method.IsExported StructField.IsExported StructTag.Get StructTag.Lookup
			Type.AssignableTo Type.Bits Type.CanSeq Type.CanSeq2 Type.ChanDir Type.Comparable Type.ConvertibleTo Type.Elem
			Type.Field Type.FieldByIndex Type.FieldByName Type.FieldByNameFunc Type.Fields Type.Implements Type.In
			Type.Ins Type.IsVariadic Type.Key Type.Kind Type.Len Type.Method Type.MethodByName Type.Methods Type.Name Type.NumField
			Type.NumIn Type.NumMethod Type.NumOut Type.Out Type.Outs Type.OverflowComplex Type.OverflowFloat Type.OverflowInt
			Type.OverflowUint Type.PkgPath Type.String Value.Addr Value.Bool Value.Bytes Value.CanAddr Value.CanComplex
			Value.CanConvert Value.CanFloat Value.CanInt Value.CanInterface Value.CanSet Value.CanUint Value.Cap Value.Comparable
			Value.Complex Value.Convert Value.Elem Value.Equal Value.Field Value.FieldByIndex Value.FieldByIndexErr
			Value.FieldByName Value.FieldByNameFunc Value.Fields Value.Float Value.Index Value.Int Value.Interface Value.IsNil
			Value.IsValid Value.IsZero Value.Kind Value.Len Value.MapIndex Value.Method Value.MethodByName Value.Methods
			Value.NumField Value.NumMethod Value.OverflowComplex Value.OverflowFloat Value.OverflowInt Value.OverflowUint
			Value.Slice Value.Slice3 Value.String Value.Type Value.Uint Value.UnsafePointer ValueError.Error`},
	},
	"slices": {
		{sortsUnstably, "SortFunc"},
		{returnsUnstably, "SortedFunc"},
		{sorts, "Sort SortStableFunc"},
		{appends(0), "AppendSeq Grow"},
		{changes(0), "Compact CompactFunc Delete DeleteFunc Insert Replace Reverse"},
		{reads, `All Backward BinarySearch BinarySearchFunc Chunk Clip Clone Collect Compare CompareFunc Concat Contains
			ContainsFunc Equal EqualFunc Index IndexFunc IsSorted IsSortedFunc Max MaxFunc Min MinFunc Repeat Sorted
			SortedStableFunc Values`},
	},
	"sort": {
		{sortsUnstably, "Slice Sort"},
		{sorts, "Float64s Ints SliceStable Stable Strings Float64Slice.Sort IntSlice.Sort StringSlice.Sort"},
		{changes(0), "Float64Slice.Swap IntSlice.Swap Interface.Swap StringSlice.Swap"},
		{reads, `Find Float64sAreSorted IntsAreSorted IsSorted Reverse Search SearchFloat64s SearchInts SearchStrings
			SliceIsSorted StringsAreSorted Float64Slice.Len Float64Slice.Less Float64Slice.Search IntSlice.Len IntSlice.Less
			IntSlice.Search Interface.Len Interface.Less StringSlice.Len StringSlice.Less StringSlice.Search`},
	},
	"sync": {
		{goroutine, "WaitGroup.Go"},
		{mapOrder, "Map.Range"},
		{timing, "Mutex.TryLock RWMutex.TryLock RWMutex.TryRLock"},
		{reads, `NewCond OnceFunc OnceValue OnceValues Locker.Lock Locker.Unlock Map.Load Mutex.Lock Mutex.Unlock Once.Do
			RWMutex.Lock RWMutex.RLock RWMutex.RLocker RWMutex.RUnlock RWMutex.Unlock`},
		{changes(0), `Map.Clear Map.CompareAndDelete Map.CompareAndSwap Map.Delete Map.LoadAndDelete Map.LoadOrStore Map.Store
			Map.Swap`},
		{pooled, "Pool.Get"},
		{acts, "Cond.Broadcast Cond.Signal Cond.Wait Pool.Put WaitGroup.Add WaitGroup.Done WaitGroup.Wait"},
	},
	"sync/atomic": {
		{reads, `LoadInt32 LoadInt64 LoadPointer LoadUint32 LoadUint64 LoadUintptr Bool.Load Int32.Load Int64.Load Pointer.Load
			Uint32.Load Uint64.Load Uintptr.Load Value.Load`},
		{changes(0), `AddInt32 AddInt64 AddUint32 AddUint64 AddUintptr AndInt32 AndInt64 AndUint32 AndUint64 AndUintptr
			CompareAndSwapInt32 CompareAndSwapInt64 CompareAndSwapPointer CompareAndSwapUint32 CompareAndSwapUint64
			CompareAndSwapUintptr OrInt32 OrInt64 OrUint32 OrUint64 OrUintptr StoreInt32 StoreInt64 StorePointer StoreUint32
			StoreUint64 StoreUintptr SwapInt32 SwapInt64 SwapPointer SwapUint32 SwapUint64 SwapUintptr Bool.CompareAndSwap
			Bool.Store Bool.Swap Int32.Add Int32.And Int32.CompareAndSwap Int32.Or Int32.Store Int32.Swap Int64.Add Int64.And
			Int64.CompareAndSwap Int64.Or Int64.Store Int64.Swap Pointer.CompareAndSwap Pointer.Store Pointer.Swap Uint32.Add
			Uint32.And Uint32.CompareAndSwap Uint32.Or Uint32.Store Uint32.Swap Uint64.Add Uint64.And Uint64.CompareAndSwap
			Uint64.Or Uint64.Store Uint64.Swap Uintptr.Add Uintptr.And Uintptr.CompareAndSwap Uintptr.Or Uintptr.Store Uintptr.Swap
			Value.CompareAndSwap Value.Store Value.Swap`},
	},
	"testing/fstest": {
		{reads, "MapFS.Glob MapFS.Lstat MapFS.Open MapFS.ReadDir MapFS.ReadFile MapFS.ReadLink MapFS.Stat MapFS.Sub"},
		{unknown, "TestFS"},
	},
	"time": {
		{clock, "After AfterFunc NewTicker NewTimer Now Since Sleep Tick Until Ticker.Reset Timer.Reset"},
		{environment, "LoadLocation"},
		{localZone, "Local Parse Time.Local Unix UnixMicro UnixMilli Time.GobDecode Time.UnmarshalBinary Time.UnmarshalJSON Time.UnmarshalText"},
		{appends(1), "Time.AppendBinary Time.AppendFormat Time.AppendText"},
		{changes(0), "Ticker.Stop Timer.Stop"},
		{reads, `Date FixedZone LoadLocationFromTZData ParseDuration ParseInLocation UTC Duration.Abs Duration.Hours
			Duration.Microseconds Duration.Milliseconds Duration.Minutes Duration.Nanoseconds Duration.Round Duration.Seconds
			Duration.String Duration.Truncate Location.String Month.String ParseError.Error Time.Add Time.AddDate Time.After
			Time.Before Time.Clock Time.Compare Time.Date Time.Day Time.Equal Time.Format Time.GoString Time.GobEncode Time.Hour
			Time.ISOWeek Time.In Time.IsDST Time.IsZero Time.Location Time.MarshalBinary Time.MarshalJSON Time.MarshalText
			Time.Minute Time.Month Time.Nanosecond Time.Round Time.Second Time.String Time.Sub Time.Truncate Time.UTC Time.Unix
			Time.UnixMicro Time.UnixMilli Time.UnixNano Time.Weekday Time.Year Time.YearDay Time.Zone Time.ZoneBounds Weekday.String`},
	},
	"unique": {{reads, "Make Handle.Value"}},
	"uuid": {
		{random, "New NewV4 NewV7"},
		{changes(0), "UUID.UnmarshalText"},
		{appends(1), "UUID.AppendText"},
		{reads, "Max MustParse Nil Parse UUID.Compare UUID.MarshalText UUID.String"},
	},
	"weak": {{environment, "Pointer.Value"}, {reads, "Make"}},
}
