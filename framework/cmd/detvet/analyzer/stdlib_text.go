package analyzer

// textPackages judges the standard packages for text and logs.
var textPackages = map[string][]listing{
	"bufio": {
		{reads, `ErrAdvanceTooFar ErrBadReadCount ErrBufferFull ErrFinalToken ErrInvalidUnreadByte ErrInvalidUnreadRune
			ErrNegativeAdvance ErrNegativeCount ErrTooLong ScanBytes ScanLines ScanRunes ScanWords Reader.Buffered Reader.Size
			Scanner.Bytes Scanner.Err Scanner.Text Writer.Available Writer.AvailableBuffer Writer.Buffered Writer.Size`},
		{changes(0, 1), "NewReadWriter Reader.Read Reader.Reset Reader.WriteTo Scanner.Buffer Writer.ReadFrom Writer.Reset"},
		{changes(0), `NewReader NewReaderSize NewScanner NewWriter NewWriterSize Reader.Discard Reader.Peek Reader.ReadByte
			Reader.ReadBytes Reader.ReadLine Reader.ReadRune Reader.ReadSlice Reader.ReadString Reader.UnreadByte Reader.UnreadRune
			Scanner.Scan Scanner.Split Writer.Flush Writer.Write Writer.WriteByte Writer.WriteRune Writer.WriteString`},
	},
	"bytes": {
		{unicodeTables, "EqualFold Title ToLower ToLowerSpecial ToTitle ToTitleSpecial ToUpper ToUpperSpecial"},
		{release, "Buffer.Available Buffer.Cap"},
		{reads, `Clone Compare Contains ContainsAny ContainsFunc ContainsRune Count Cut CutLast CutPrefix CutSuffix Equal
			ErrTooLarge Fields FieldsFunc FieldsFuncSeq FieldsSeq HasPrefix HasSuffix Index IndexAny IndexByte IndexFunc IndexRune
			Join LastIndex LastIndexAny LastIndexByte LastIndexFunc Lines Map NewBufferString NewReader Repeat Replace ReplaceAll
			Runes Split SplitAfter SplitAfterN SplitAfterSeq SplitN SplitSeq ToValidUTF8 Trim TrimFunc TrimLeft TrimLeftFunc
			TrimPrefix TrimRight TrimRightFunc TrimSpace TrimSuffix Buffer.AvailableBuffer Buffer.Bytes Buffer.Len Buffer.Peek
			Buffer.String Reader.Len Reader.Size`},
		{changes(1), "Reader.ReadAt"},
		{changes(0, 1), "Buffer.Read Buffer.ReadFrom Buffer.WriteTo Reader.Read Reader.WriteTo"},
		{changes(0), `NewBuffer Buffer.Grow Buffer.Next Buffer.ReadByte Buffer.ReadBytes Buffer.ReadRune Buffer.ReadString
			Buffer.Reset Buffer.Truncate Buffer.UnreadByte Buffer.UnreadRune Buffer.Write Buffer.WriteByte Buffer.WriteRune
			Buffer.WriteString Reader.ReadByte Reader.ReadRune Reader.Reset Reader.Seek Reader.UnreadByte Reader.UnreadRune`},
	},
	"fmt": {
		{system, "Scan Scanf Scanln"},
		{appends(0), "Append Appendf Appendln"},
		{changes(0), `Fprint Fprintf Fprintln ScanState.Read ScanState.ReadRune ScanState.SkipSpace ScanState.Token
			ScanState.UnreadRune ScanState.Width State.Write`},
		{changes(0, 1, 2), "Fscan Fscanf Fscanln Sscan Sscanf Sscanln Scanner.Scan"},
		{changes(1), "Formatter.Format"},
		{acts, "Print Printf Println"},
		{reads, `Errorf FormatString Sprint Sprintf Sprintln GoStringer.GoString State.Flag State.Precision State.Width
			Stringer.String`},
	},
	"html": {{reads, "EscapeString UnescapeString"}},
	"index/suffixarray": {
		{changes(0, 1), "Index.Read"},
		{changes(1), "Index.Write"},
		{reads, "New Index.Bytes Index.FindAllIndex Index.Lookup"},
	},
	"log": {
		{setting, "SetFlags SetOutput SetPrefix"},
		{stampsTime, "New"},
		{acts, `Default Fatal Fatalf Fatalln Flags Output Panic Panicf Panicln Prefix Print Printf Println Writer
			Logger.Fatal Logger.Fatalf Logger.Fatalln Logger.Flags Logger.Output Logger.Panic Logger.Panicf Logger.Panicln
			Logger.Prefix Logger.Print Logger.Printf Logger.Println Logger.SetFlags Logger.SetOutput Logger.SetPrefix Logger.Writer`},
	},
	"log/slog": {
		{setting, "SetDefault SetLogLoggerLevel"},
		{stampsTime, "NewJSONHandler NewTextHandler"},
		{platform, "Record.Source"},
		{changes(0), "Level.UnmarshalJSON Level.UnmarshalText LevelVar.Set LevelVar.UnmarshalText Record.Add Record.AddAttrs"},
		{appends(1), "Level.AppendText LevelVar.AppendText"},
		{acts, `Debug DebugContext Default Error ErrorContext Info InfoContext Log LogAttrs Warn WarnContext Handler.Enabled
			Handler.Handle Handler.WithAttrs Handler.WithGroup JSONHandler.Enabled JSONHandler.Handle JSONHandler.WithAttrs
			JSONHandler.WithGroup Logger.Debug Logger.DebugContext Logger.Enabled Logger.Error Logger.ErrorContext Logger.Handler
			Logger.Info Logger.InfoContext Logger.Log Logger.LogAttrs Logger.Warn Logger.WarnContext Logger.With Logger.WithGroup
			MultiHandler.Enabled MultiHandler.Handle MultiHandler.WithAttrs MultiHandler.WithGroup TextHandler.Enabled
			TextHandler.Handle TextHandler.WithAttrs TextHandler.WithGroup`},
		{reads, `Any AnyValue Bool BoolValue DiscardHandler Duration DurationValue Float64 Float64Value Group GroupAttrs
			GroupValue Int Int64 Int64Value IntValue New NewLogLogger NewMultiHandler NewRecord String
			StringValue Time TimeValue Uint64 Uint64Value With Attr.Equal Attr.String Kind.String Level.Level Level.MarshalJSON
			Level.MarshalText Level.String LevelVar.Level LevelVar.MarshalText LevelVar.String Leveler.Level LogValuer.LogValue
			Record.Attrs Record.Clone Record.NumAttrs Value.Any Value.Bool Value.Duration Value.Equal Value.Float64 Value.Group
			Value.Int64 Value.Kind Value.LogValuer Value.Resolve Value.String Value.Time Value.Uint64`},
	},
	"net/netip": {
		{changes(0), `Addr.UnmarshalBinary Addr.UnmarshalText AddrPort.UnmarshalBinary AddrPort.UnmarshalText
			Prefix.UnmarshalBinary Prefix.UnmarshalText`},
		{appends(1), `Addr.AppendBinary Addr.AppendText Addr.AppendTo AddrPort.AppendBinary AddrPort.AppendText
			AddrPort.AppendTo Prefix.AppendBinary Prefix.AppendText Prefix.AppendTo`},
		{reads, `AddrFrom16 AddrFrom4 AddrFromSlice AddrPortFrom IPv4Unspecified IPv6LinkLocalAllNodes IPv6LinkLocalAllRouters
			IPv6Loopback IPv6Unspecified MustParseAddr MustParseAddrPort MustParsePrefix ParseAddr ParseAddrPort ParsePrefix
			PrefixFrom Addr.As16 Addr.As4 Addr.AsSlice Addr.BitLen Addr.Compare Addr.Is4 Addr.Is4In6 Addr.Is6 Addr.IsGlobalUnicast
			Addr.IsInterfaceLocalMulticast Addr.IsLinkLocalMulticast Addr.IsLinkLocalUnicast Addr.IsLoopback Addr.IsMulticast
			Addr.IsPrivate Addr.IsUnspecified Addr.IsValid Addr.Less Addr.MarshalBinary Addr.MarshalText Addr.Next Addr.Prefix
			Addr.Prev Addr.String Addr.StringExpanded Addr.Unmap Addr.WithZone Addr.Zone AddrPort.Addr AddrPort.Compare
			AddrPort.IsValid AddrPort.MarshalBinary AddrPort.MarshalText AddrPort.Port AddrPort.String Prefix.Addr Prefix.Bits
			Prefix.Compare Prefix.Contains Prefix.IsSingleIP Prefix.IsValid Prefix.MarshalBinary Prefix.MarshalText Prefix.Masked
			Prefix.Overlaps Prefix.String`},
	},
	"net/url": {
		{changes(0), "URL.UnmarshalBinary Values.Add Values.Del Values.Set"},
		{appends(1), "URL.AppendBinary"},
		{reads, `JoinPath Parse ParseQuery ParseRequestURI PathEscape PathUnescape QueryEscape QueryUnescape User UserPassword
			Error.Error Error.Temporary Error.Timeout Error.Unwrap EscapeError.Error InvalidHostError.Error URL.Clone
			URL.EscapedFragment URL.EscapedPath URL.Hostname URL.IsAbs URL.JoinPath URL.MarshalBinary URL.Parse URL.Port URL.Query
			URL.Redacted URL.RequestURI URL.ResolveReference URL.String Userinfo.Password Userinfo.String Userinfo.Username
			Values.Clone Values.Encode Values.Get Values.Has`},
	},
	"path": {{reads, "Base Clean Dir ErrBadPattern Ext IsAbs Join Match Split"}},
	"regexp": {
		{unicodeTables, "Compile CompilePOSIX Match MatchReader MatchString MustCompile MustCompilePOSIX"},
		{appends(1), "Regexp.AppendText Regexp.Expand Regexp.ExpandString"},
		{changes(0), "Regexp.Longest Regexp.UnmarshalText"},
		{changes(1), "Regexp.FindReaderIndex Regexp.FindReaderSubmatchIndex Regexp.MatchReader"},
		{reads, `QuoteMeta Regexp.Copy Regexp.Find Regexp.FindAll Regexp.FindAllIndex Regexp.FindAllString
			Regexp.FindAllStringIndex Regexp.FindAllStringSubmatch Regexp.FindAllStringSubmatchIndex Regexp.FindAllSubmatch
			Regexp.FindAllSubmatchIndex Regexp.FindIndex Regexp.FindString Regexp.FindStringIndex Regexp.FindStringSubmatch
			Regexp.FindStringSubmatchIndex Regexp.FindSubmatch Regexp.FindSubmatchIndex Regexp.LiteralPrefix Regexp.MarshalText
			Regexp.Match Regexp.MatchString Regexp.NumSubexp Regexp.ReplaceAll Regexp.ReplaceAllFunc Regexp.ReplaceAllLiteral
			Regexp.ReplaceAllLiteralString Regexp.ReplaceAllString Regexp.ReplaceAllStringFunc Regexp.Split Regexp.String
			Regexp.SubexpIndex Regexp.SubexpNames`},
	},
	"strconv": {
		{unicodeTables, `AppendQuote AppendQuoteRune AppendQuoteRuneToGraphic AppendQuoteToGraphic IsGraphic IsPrint Quote
			QuoteRune QuoteRuneToGraphic QuoteToGraphic`},
		{appends(0), "AppendBool AppendFloat AppendInt AppendQuoteRuneToASCII AppendQuoteToASCII AppendUint"},
		{reads, `Atoi CanBackquote ErrRange ErrSyntax FormatBool FormatComplex FormatFloat FormatInt FormatUint Itoa ParseBool
			ParseComplex ParseFloat ParseInt ParseUint QuoteRuneToASCII QuoteToASCII QuotedPrefix Unquote UnquoteChar NumError.Error
			NumError.Unwrap`},
	},
	"strings": {
		{unicodeTables, "EqualFold Title ToLower ToLowerSpecial ToTitle ToTitleSpecial ToUpper ToUpperSpecial"},
		{release, "Builder.Cap"},
		{reads, `Clone Compare Contains ContainsAny ContainsFunc ContainsRune Count Cut CutLast CutPrefix CutSuffix Fields
			FieldsFunc FieldsFuncSeq FieldsSeq HasPrefix HasSuffix Index IndexAny IndexByte IndexFunc IndexRune Join LastIndex
			LastIndexAny LastIndexByte LastIndexFunc Lines Map NewReader NewReplacer Repeat Replace ReplaceAll Split SplitAfter
			SplitAfterN SplitAfterSeq SplitN SplitSeq ToValidUTF8 Trim TrimFunc TrimLeft TrimLeftFunc TrimPrefix TrimRight
			TrimRightFunc TrimSpace TrimSuffix Builder.Len Builder.String Reader.Len Reader.Size Replacer.Replace`},
		{changes(1), "Reader.ReadAt Replacer.WriteString"},
		{changes(0, 1), "Reader.Read Reader.WriteTo"},
		{changes(0), `Builder.Grow Builder.Reset Builder.Write Builder.WriteByte Builder.WriteRune Builder.WriteString
			Reader.ReadByte Reader.ReadRune Reader.Reset Reader.Seek Reader.UnreadByte Reader.UnreadRune`},
	},
	"text/tabwriter": {{changes(0, 1), "Writer.Init"}, {changes(0), "NewWriter Writer.Flush Writer.Write"}},
	"text/template": {
		{system, "ParseFiles ParseGlob Template.ParseFiles Template.ParseGlob"},
		{unicodeTables, "JSEscape JSEscapeString JSEscaper"},
		{mapOrder, "Template.DefinedTemplates Template.Templates"},
		{changes(1), "Template.Execute Template.ExecuteTemplate"},
		{reads, `HTMLEscapeString HTMLEscaper IsTrue Must New ParseFS URLQueryEscaper ExecError.Error ExecError.Unwrap
			Template.Clone Template.Lookup Template.Name`},
		{changes(0), `HTMLEscape Template.AddParseTree Template.Delims Template.Funcs Template.New Template.Option
			Template.Parse Template.ParseFS`},
	},
	"unicode":       {{reads, "ASCII_Hex_Digit IsControl IsSpace White_Space"}, {unicodeTables, "*"}},
	"unicode/utf16": {{appends(0), "AppendRune"}, {reads, "Decode DecodeRune Encode EncodeRune IsSurrogate RuneLen"}},
	"unicode/utf8": {
		{appends(0), "AppendRune"},
		{changes(0), "EncodeRune"},
		{reads, `DecodeLastRune DecodeLastRuneInString DecodeRune DecodeRuneInString FullRune FullRuneInString RuneCount
			RuneCountInString RuneLen RuneStart Valid ValidRune ValidString`},
	},
}
