package analyzer

// dataPackages judges the standard packages for encodings, images and hashes.
var dataPackages = map[string][]listing{
	"archive/zip": {
		{system, "OpenReader"},
		{setting, "RegisterCompressor RegisterDecompressor"},
		{release, `NewWriter Writer.AddFS Writer.Close Writer.Copy Writer.Create Writer.CreateHeader Writer.CreateRaw
			Writer.Flush Writer.RegisterCompressor Writer.SetComment Writer.SetOffset`},
		{environment, "FileInfoHeader"},
		{changes(0), "FileHeader.SetModTime FileHeader.SetMode ReadCloser.Close Reader.RegisterDecompressor"},
		{reads, `ErrAlgorithm ErrChecksum ErrFormat ErrInsecurePath NewReader File.DataOffset File.Open File.OpenRaw
			FileHeader.FileInfo FileHeader.ModTime FileHeader.Mode Reader.Open`},
	},
	"compress/bzip2": {{reads, "StructuralError.Error"}, {changes(0), "NewReader"}},
	"compress/flate": {
		{release, "NewWriter NewWriterDict Writer.Close Writer.Flush Writer.Reset Writer.Write"},
		{reads, "CorruptInputError.Error InternalError.Error ReadError.Error WriteError.Error"},
		{changes(0, 1), "Resetter.Reset"},
		{changes(0), "NewReader NewReaderDict"},
	},
	"compress/gzip": {
		{release, "NewWriter NewWriterLevel Writer.Close Writer.Flush Writer.Reset Writer.Write"},
		{reads, "ErrChecksum ErrHeader"},
		{changes(0, 1), "Reader.Read Reader.Reset"},
		{changes(0), "NewReader Reader.Close Reader.Multistream"},
	},
	"compress/lzw": {
		{release, "NewWriter Writer.Close Writer.Reset Writer.Write"},
		{changes(0, 1), "Reader.Read Reader.Reset"},
		{changes(0), "NewReader Reader.Close"},
	},
	"compress/zlib": {
		{release, "NewWriter NewWriterLevel NewWriterLevelDict Writer.Close Writer.Flush Writer.Reset Writer.Write"},
		{reads, "ErrChecksum ErrDictionary ErrHeader"},
		{changes(0, 1), "Resetter.Reset"},
		{changes(0), "NewReader NewReaderDict"},
	},
	"crypto": {
		{reads, "Hash.HashFunc Hash.New Hash.Size Hash.String SignerOpts.HashFunc"},
		{unknown, `RegisterHash SignMessage Decapsulator.Decapsulate Decapsulator.Encapsulator Decrypter.Decrypt
			Decrypter.Public Encapsulator.Bytes Encapsulator.Encapsulate Hash.Available MessageSigner.SignMessage Signer.Public
			Signer.Sign`},
	},
	"crypto/aes": {{reads, "NewCipher KeySizeError.Error"}},
	"crypto/cipher": {
		{random, "NewGCMWithRandomNonce"},
		{appends(1), "AEAD.Open AEAD.Seal"},
		{changes(1), "Block.Decrypt Block.Encrypt"},
		{changes(0, 1), "BlockMode.CryptBlocks Stream.XORKeyStream StreamReader.Read"},
		{changes(0), "StreamWriter.Close StreamWriter.Write"},
		{reads, `NewCBCDecrypter NewCBCEncrypter NewCFBDecrypter NewCFBEncrypter NewCTR NewGCM NewGCMWithNonceSize
			NewGCMWithTagSize NewOFB AEAD.NonceSize AEAD.Overhead Block.BlockSize BlockMode.BlockSize`},
	},
	"crypto/ed25519": {
		{random, "GenerateKey"},
		{reads, `NewKeyFromSeed Sign Verify VerifyWithOptions Options.HashFunc PrivateKey.Equal PrivateKey.Public
			PrivateKey.Seed PrivateKey.Sign PublicKey.Equal`},
	},
	"crypto/hkdf":   {{reads, "Expand Extract Key"}},
	"crypto/hmac":   {{reads, "Equal New"}},
	"crypto/md5":    {{reads, "New Sum"}},
	"crypto/pbkdf2": {{reads, "Key"}},
	"crypto/sha1":   {{reads, "New Sum"}},
	"crypto/sha256": {{reads, "New New224 Sum224 Sum256"}},
	"crypto/sha3": {
		{appends(1), "SHA3.AppendBinary SHA3.Sum SHAKE.AppendBinary"},
		{changes(0, 1), "SHAKE.Read"},
		{changes(0), "SHA3.Reset SHA3.UnmarshalBinary SHA3.Write SHAKE.Reset SHAKE.UnmarshalBinary SHAKE.Write"},
		{reads, `New224 New256 New384 New512 NewCSHAKE128 NewCSHAKE256 NewSHAKE128 NewSHAKE256 Sum224 Sum256 Sum384 Sum512
			SumSHAKE128 SumSHAKE256 SHA3.BlockSize SHA3.Clone SHA3.MarshalBinary SHA3.Size SHAKE.BlockSize SHAKE.MarshalBinary`},
	},
	"crypto/sha512": {{reads, "New New384 New512_224 New512_256 Sum384 Sum512 Sum512_224 Sum512_256"}},
	"crypto/subtle": {
		{changes(1), "ConstantTimeCopy"},
		{changes(0), "XORBytes"},
		{reads, `ConstantTimeByteEq ConstantTimeCompare ConstantTimeEq ConstantTimeLessOrEq ConstantTimeSelect
			WithDataIndependentTiming`},
	},
	"encoding": {
		{changes(0), "BinaryUnmarshaler.UnmarshalBinary TextUnmarshaler.UnmarshalText"},
		{appends(1), "BinaryAppender.AppendBinary TextAppender.AppendText"},
		{reads, "BinaryMarshaler.MarshalBinary TextMarshaler.MarshalText"},
	},
	"encoding/ascii85": {{changes(0), "Decode Encode NewDecoder NewEncoder"}, {reads, "MaxEncodedLen CorruptInputError.Error"}},
	"encoding/base32": {
		{appends(1), "Encoding.AppendDecode Encoding.AppendEncode"},
		{changes(1), "Encoding.Decode Encoding.Encode"},
		{changes(0), "NewDecoder NewEncoder"},
		{reads, `HexEncoding NewEncoding StdEncoding CorruptInputError.Error Encoding.DecodeString Encoding.DecodedLen
			Encoding.EncodeToString Encoding.EncodedLen Encoding.WithPadding`},
	},
	"encoding/base64": {
		{appends(1), "Encoding.AppendDecode Encoding.AppendEncode"},
		{changes(1), "Encoding.Decode Encoding.Encode"},
		{changes(0), "NewDecoder NewEncoder"},
		{reads, `NewEncoding RawStdEncoding RawURLEncoding StdEncoding URLEncoding CorruptInputError.Error Encoding.DecodeString
			Encoding.DecodedLen Encoding.EncodeToString Encoding.EncodedLen Encoding.Strict Encoding.WithPadding`},
	},
	"encoding/binary": {
		{platform, "NativeEndian"},
		{appends(1), `AppendByteOrder.AppendUint16 AppendByteOrder.AppendUint32 AppendByteOrder.AppendUint64
			bigEndian.AppendUint16 bigEndian.AppendUint32 bigEndian.AppendUint64 littleEndian.AppendUint16 littleEndian.AppendUint32
			littleEndian.AppendUint64`},
		{appends(0), "Append AppendUvarint AppendVarint AppendByteOrder.String"},
		{changes(1), `ByteOrder.PutUint16 ByteOrder.PutUint32 ByteOrder.PutUint64 bigEndian.PutUint16 bigEndian.PutUint32
			bigEndian.PutUint64 littleEndian.PutUint16 littleEndian.PutUint32 littleEndian.PutUint64`},
		{changes(2), "Decode"},
		{changes(0, 2), "Read"},
		{changes(0), "Encode PutUvarint PutVarint ReadUvarint ReadVarint Write"},
		{reads, `BigEndian LittleEndian Size Uvarint Varint ByteOrder.String ByteOrder.Uint16 ByteOrder.Uint32 ByteOrder.Uint64
			bigEndian.GoString bigEndian.String bigEndian.Uint16 bigEndian.Uint32 bigEndian.Uint64 littleEndian.GoString
			littleEndian.String littleEndian.Uint16 littleEndian.Uint32 littleEndian.Uint64 nativeEndian.GoString
			nativeEndian.String`},
	},
	"encoding/csv": {
		{reads, `ErrBareQuote ErrFieldCount ErrQuote ErrTrailingComma ParseError.Error ParseError.Unwrap Reader.FieldPos
			Reader.InputOffset Writer.Error`},
		{changes(0), "NewReader NewWriter Reader.Read Reader.ReadAll Writer.Flush Writer.Write Writer.WriteAll"},
	},
	"encoding/hex": {
		{appends(0), "AppendDecode AppendEncode"},
		{changes(0), "Decode Dumper Encode NewDecoder NewEncoder"},
		{reads, "DecodeString DecodedLen Dump EncodeToString EncodedLen ErrLength InvalidByteError.Error"},
	},
	"encoding/json": {
		{changes(1), "Unmarshal Number.MarshalJSONTo"},
		{changes(0, 1), "Decoder.Decode Number.UnmarshalJSONFrom"},
		{changes(0), `Compact HTMLEscape Indent NewDecoder NewEncoder Decoder.DisallowUnknownFields Decoder.More Decoder.Token
			Decoder.UseNumber Encoder.Encode Encoder.SetEscapeHTML Encoder.SetIndent RawMessage.UnmarshalJSON
			Unmarshaler.UnmarshalJSON`},
		{reads, `CallMethodsWithLegacySemantics DefaultOptionsV1 FormatByteArrayAsArray FormatBytesWithLegacySemantics
			FormatDurationAsNano Marshal MarshalIndent MatchCaseSensitiveDelimiter MergeWithLegacySemantics
			OmitEmptyWithLegacySemantics ParseBytesWithLooseRFC4648 ParseTimeWithLooseRFC3339 ReportErrorsWithLegacySemantics
			StringifyWithLegacySemantics UnmarshalArrayFromAnyLength Valid Decoder.Buffered Decoder.InputOffset Delim.String
			InvalidUTF8Error.Error InvalidUnmarshalError.Error Marshaler.MarshalJSON MarshalerError.Error MarshalerError.Unwrap
			Number.Float64 Number.Int64 Number.String RawMessage.MarshalJSON SyntaxError.Error UnmarshalFieldError.Error
			UnmarshalTypeError.Error UnmarshalTypeError.Unwrap UnsupportedTypeError.Error UnsupportedValueError.Error`},
	},
	"encoding/json/jsontext": {
		{reads, `AllowDuplicateNames AllowInvalidUTF8 BeginArray BeginObject Bool CanonicalizeRawFloats CanonicalizeRawInts
			EndArray EndObject ErrDuplicateName ErrNonStringName EscapeForHTML EscapeForJS False Float Float32 Int Multiline Null
			PreserveRawStrings ReorderRawObjects SpaceAfterColon SpaceAfterComma String True Uint WithIndent WithIndentPrefix
			Decoder.InputOffset Decoder.Options Decoder.StackDepth Decoder.StackIndex Decoder.StackPointer Decoder.UnreadBuffer
			Encoder.Options Encoder.OutputOffset Encoder.StackDepth Encoder.StackIndex Encoder.StackPointer Kind.String
			Pointer.AppendToken Pointer.Contains Pointer.IsValid Pointer.LastToken Pointer.Parent Pointer.Tokens
			SyntacticError.Error SyntacticError.Unwrap Token.Bool Token.Clone Token.Float Token.Float32 Token.Int Token.Kind
			Token.String Token.Uint Value.Clone Value.IsValid Value.Kind Value.MarshalJSON Value.String`},
		{unknown, "Internal exporter.Export"},
		{appends(0), "AppendFloat AppendFormat AppendQuote AppendUnquote"},
		{changes(0, 1), "Decoder.Reset Encoder.Reset"},
		{changes(0), `NewDecoder NewEncoder Decoder.PeekKind Decoder.ReadToken Decoder.ReadValue Decoder.SkipValue
			Encoder.AvailableBuffer Encoder.WriteToken Encoder.WriteValue Value.Canonicalize Value.Compact Value.Format Value.Indent
			Value.UnmarshalJSON`},
	},
	"encoding/json/v2": {
		{marshals, "Marshal"},
		{marshalsTo, "MarshalEncode MarshalWrite"},
		{changes(1), "Unmarshal MarshalerTo.MarshalJSONTo"},
		{changes(0, 1), "UnmarshalDecode UnmarshalRead UnmarshalerFrom.UnmarshalJSONFrom"},
		{changes(0), "Unmarshaler.UnmarshalJSON"},
		{reads, `DefaultOptionsV2 Deterministic ErrUnknownName FormatNilMapAsNull FormatNilSliceAsNull GetOption JoinMarshalers
			JoinOptions JoinUnmarshalers MarshalFunc MarshalToFunc MatchCaseInsensitiveNames OmitZeroStructFields
			RejectUnknownMembers StringifyNumbers UnmarshalFromFunc UnmarshalFunc WithMarshalers WithUnmarshalers
			Marshaler.MarshalJSON SemanticError.Error SemanticError.Unwrap`},
	},
	"encoding/pem": {{changes(0), "Encode"}, {reads, "Decode EncodeToMemory"}},
	"encoding/xml": {
		{changes(1), "Unmarshal Marshaler.MarshalXML"},
		{changes(0, 1), "Decoder.Decode Decoder.DecodeElement Unmarshaler.UnmarshalXML"},
		{changes(0), `Escape EscapeText NewDecoder NewEncoder NewTokenDecoder Decoder.RawToken Decoder.Skip Decoder.Token
			Encoder.Close Encoder.Encode Encoder.EncodeElement Encoder.EncodeToken Encoder.Flush Encoder.Indent TokenReader.Token
			UnmarshalerAttr.UnmarshalXMLAttr`},
		{reads, `CopyToken HTMLAutoClose HTMLEntity Marshal MarshalIndent CharData.Copy Comment.Copy Decoder.InputOffset
			Decoder.InputPos Directive.Copy MarshalerAttr.MarshalXMLAttr ProcInst.Copy StartElement.Copy StartElement.End
			SyntaxError.Error TagPathError.Error UnmarshalError.Error UnsupportedTypeError.Error`},
	},
	"hash": {
		{changes(0), "Hash.Reset XOF.Reset"},
		{appends(1), "Hash.Sum"},
		{reads, "Cloner.Clone Hash.BlockSize Hash.Size Hash32.Sum32 Hash64.Sum64 XOF.BlockSize"},
	},
	"hash/adler32": {{reads, "Checksum New"}},
	"hash/crc32":   {{reads, "Checksum ChecksumIEEE IEEETable MakeTable New NewIEEE Update"}},
	"hash/crc64":   {{reads, "Checksum MakeTable New Update"}},
	"hash/fnv":     {{reads, "New128 New128a New32 New32a New64 New64a"}},
	"image": {
		{setting, "RegisterFormat"},
		{unknown, "Decode DecodeConfig"},
		{changes(0), `Alpha.Set Alpha.SetAlpha Alpha.SetRGBA64 Alpha16.Set Alpha16.SetAlpha16 Alpha16.SetRGBA64 CMYK.Set
			CMYK.SetCMYK CMYK.SetRGBA64 Gray.Set Gray.SetGray Gray.SetRGBA64 Gray16.Set Gray16.SetGray16 Gray16.SetRGBA64 NRGBA.Set
			NRGBA.SetNRGBA NRGBA.SetRGBA64 NRGBA64.Set NRGBA64.SetNRGBA64 NRGBA64.SetRGBA64 Paletted.Set Paletted.SetColorIndex
			Paletted.SetRGBA64 RGBA.Set RGBA.SetRGBA RGBA.SetRGBA64 RGBA64.Set RGBA64.SetRGBA64`},
		{reads, `Black ErrFormat NewAlpha NewAlpha16 NewCMYK NewGray NewGray16 NewNRGBA NewNRGBA64 NewNYCbCrA NewPaletted
			NewRGBA NewRGBA64 NewUniform NewYCbCr Opaque Pt Rect Transparent White ZP ZR Alpha.AlphaAt Alpha.At Alpha.Bounds
			Alpha.ColorModel Alpha.Opaque Alpha.PixOffset Alpha.RGBA64At Alpha.SubImage Alpha16.Alpha16At Alpha16.At Alpha16.Bounds
			Alpha16.ColorModel Alpha16.Opaque Alpha16.PixOffset Alpha16.RGBA64At Alpha16.SubImage CMYK.At CMYK.Bounds CMYK.CMYKAt
			CMYK.ColorModel CMYK.Opaque CMYK.PixOffset CMYK.RGBA64At CMYK.SubImage Gray.At Gray.Bounds Gray.ColorModel Gray.GrayAt
			Gray.Opaque Gray.PixOffset Gray.RGBA64At Gray.SubImage Gray16.At Gray16.Bounds Gray16.ColorModel Gray16.Gray16At
			Gray16.Opaque Gray16.PixOffset Gray16.RGBA64At Gray16.SubImage Image.At Image.Bounds Image.ColorModel NRGBA.At
			NRGBA.Bounds NRGBA.ColorModel NRGBA.NRGBAAt NRGBA.Opaque NRGBA.PixOffset NRGBA.RGBA64At NRGBA.SubImage NRGBA64.At
			NRGBA64.Bounds NRGBA64.ColorModel NRGBA64.NRGBA64At NRGBA64.Opaque NRGBA64.PixOffset NRGBA64.RGBA64At NRGBA64.SubImage
			NYCbCrA.AOffset NYCbCrA.At NYCbCrA.ColorModel NYCbCrA.NYCbCrAAt NYCbCrA.Opaque NYCbCrA.RGBA64At NYCbCrA.SubImage
			Paletted.At Paletted.Bounds Paletted.ColorIndexAt Paletted.ColorModel Paletted.Opaque Paletted.PixOffset
			Paletted.RGBA64At Paletted.SubImage PalettedImage.ColorIndexAt Point.Add Point.Div Point.Eq Point.In Point.Mod Point.Mul
			Point.String Point.Sub RGBA.At RGBA.Bounds RGBA.ColorModel RGBA.Opaque RGBA.PixOffset RGBA.RGBA64At RGBA.RGBAAt
			RGBA.SubImage RGBA64.At RGBA64.Bounds RGBA64.ColorModel RGBA64.Opaque RGBA64.PixOffset RGBA64.RGBA64At RGBA64.SubImage
			RGBA64Image.RGBA64At Rectangle.Add Rectangle.At Rectangle.Bounds Rectangle.Canon Rectangle.ColorModel Rectangle.Dx
			Rectangle.Dy Rectangle.Empty Rectangle.Eq Rectangle.In Rectangle.Inset Rectangle.Intersect Rectangle.Overlaps
			Rectangle.RGBA64At Rectangle.Size Rectangle.String Rectangle.Sub Rectangle.Union Uniform.At Uniform.Bounds
			Uniform.ColorModel Uniform.Convert Uniform.Opaque Uniform.RGBA Uniform.RGBA64At YCbCr.At YCbCr.Bounds YCbCr.COffset
			YCbCr.ColorModel YCbCr.Opaque YCbCr.RGBA64At YCbCr.SubImage YCbCr.YCbCrAt YCbCr.YOffset YCbCrSubsampleRatio.String`},
	},
	"image/color": {
		{reads, `Alpha16Model AlphaModel Black CMYKModel CMYKToRGB Gray16Model GrayModel ModelFunc NRGBA64Model NRGBAModel
			NYCbCrAModel Opaque RGBA64Model RGBAModel RGBToCMYK RGBToYCbCr Transparent White YCbCrModel YCbCrToRGB Alpha.RGBA
			Alpha16.RGBA CMYK.RGBA Color.RGBA Gray.RGBA Gray16.RGBA Model.Convert NRGBA.RGBA NRGBA64.RGBA NYCbCrA.RGBA
			Palette.Convert Palette.Index RGBA.RGBA RGBA64.RGBA YCbCr.RGBA`},
	},
	"image/color/palette": {{reads, "Plan9 WebSafe"}},
	"image/png": {
		{release, "Encode Encoder.Encode EncoderBufferPool.Get EncoderBufferPool.Put"},
		{changes(0), "Decode DecodeConfig"},
		{reads, "FormatError.Error UnsupportedError.Error"},
	},
}
