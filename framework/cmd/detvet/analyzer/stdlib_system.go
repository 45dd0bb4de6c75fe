package analyzer

// systemPackages judges the standard packages for the machine.
var systemPackages = map[string][]listing{
	"flag": {{reads, "ErrHelp"}, {setsFromFlag(1), "FlagSet.*Var"}, {setsFromFlag(0), "*Var"}, {environment, "*"}},
	"net": {
		{reads, `CIDRMask ErrClosed IPv4 IPv4Mask IPv4allrouter IPv4allsys IPv4bcast IPv4zero JoinHostPort ParseCIDR ParseIP
			ParseMAC SplitHostPort AddrError.Error AddrError.Temporary AddrError.Timeout DNSConfigError.Error
			DNSConfigError.Temporary DNSConfigError.Timeout DNSConfigError.Unwrap DNSError.Error DNSError.Temporary DNSError.Timeout
			DNSError.Unwrap Error.Temporary Error.Timeout HardwareAddr.String IP.DefaultMask IP.Equal IP.IsGlobalUnicast
			IP.IsInterfaceLocalMulticast IP.IsLinkLocalMulticast IP.IsLinkLocalUnicast IP.IsLoopback IP.IsMulticast IP.IsPrivate
			IP.IsUnspecified IP.MarshalText IP.Mask IP.String IP.To16 IP.To4 IPMask.Size IPMask.String IPNet.Contains IPNet.Network
			IPNet.String InvalidAddrError.Error InvalidAddrError.Temporary InvalidAddrError.Timeout OpError.Error OpError.Temporary
			OpError.Timeout OpError.Unwrap ParseError.Error ParseError.Temporary ParseError.Timeout UnknownNetworkError.Error
			UnknownNetworkError.Temporary UnknownNetworkError.Timeout`},
		{system, "*"},
	},
	"net/http": {
		{reads, `CanonicalHeaderKey ErrAbortHandler ErrBodyNotAllowed ErrBodyReadAfterClose ErrContentLength ErrHandlerTimeout
			ErrHeaderTooLong ErrHijacked ErrLineTooLong ErrMissingBoundary ErrMissingContentLength ErrMissingFile ErrNoCookie
			ErrNoLocation ErrNotMultipart ErrNotSupported ErrSchemeMismatch ErrServerClosed ErrShortBody ErrSkipAltProtocol
			ErrUnexpectedTrailer ErrUseLastResponse ErrWriteAfterFlush StatusText`},
		{system, "*"},
	},
	"os": {
		{reads, `ErrClosed ErrDeadlineExceeded ErrExist ErrInvalid ErrNoDeadline ErrNoHandle ErrNotExist ErrPermission
			ErrProcessDone Expand IsExist IsNotExist IsPermission IsTimeout NewSyscallError Stderr Stdout File.Name LinkError.Error
			LinkError.Unwrap SyscallError.Error SyscallError.Timeout SyscallError.Unwrap`},
		{acts, "Exit File.Write File.WriteString"},
		{platform, "IsPathSeparator"},
		{environment, `Args Clearenv Environ Executable ExpandEnv Getegid Getenv Geteuid Getgid Getgroups Getpagesize Getpid
			Getppid Getuid Getwd Hostname LookupEnv Setenv TempDir Unsetenv UserCacheDir UserConfigDir UserHomeDir`},
		{system, "*"},
	},
	"os/exec": {{reads, "ErrDot ErrNotFound ErrWaitDelay Error.Error Error.Unwrap ExitError.Error"}, {system, "*"}},
	"path/filepath": {
		{system, "Abs EvalSymlinks Glob Walk WalkDir"},
		{reads, "ErrBadPattern SkipAll SkipDir"},
		{paths, "Base Clean Dir Ext FromSlash HasPrefix IsAbs IsLocal Join Localize Match Rel Split SplitList ToSlash VolumeName"},
	},
	"runtime": {
		{goroutine, "AddCleanup SetFinalizer"},
		{reads, `KeepAlive Error.RuntimeError PanicNilError.Error PanicNilError.RuntimeError TypeAssertionError.Error
			TypeAssertionError.RuntimeError`},
		{acts, "GC Goexit Gosched"},
		{environment, "*"},
	},
	"runtime/debug": {{acts, "PrintStack"}, {environment, "*"}},
	"syscall":       {{reads, "Errno.Error Errno.Is"}, {system, "*"}},
}

// wholePackages lists the standard packages in which every name gets one verdict.
var wholePackages = []listing{
	{system, `crypto/tls database/sql database/sql/driver log/syslog net/http/cgi net/http/fcgi net/http/httptest
		net/http/httptrace net/http/httputil net/http/pprof net/rpc net/rpc/jsonrpc net/smtp os/signal plugin syscall/js`},
	{environment, `crypto/fips140 expvar go/build go/importer mime os/user runtime/cgo runtime/coverage runtime/metrics
		runtime/pprof runtime/race runtime/trace`},
	{random, `crypto/dsa crypto/ecdh crypto/ecdsa crypto/hpke crypto/mldsa crypto/mlkem crypto/rand crypto/rsa hash/maphash
		mime/multipart testing/quick`},
	{release, "image/gif image/jpeg"},
	{unicodeTables, "regexp/syntax text/scanner"},
	{unknown, `archive/tar crypto/des crypto/elliptic crypto/mlkem/mlkemtest crypto/rc4 crypto/x509 crypto/x509/pkix
		debug/buildinfo debug/dwarf debug/elf debug/gosym debug/macho debug/pe debug/plan9obj encoding/asn1 encoding/gob go/ast
		go/build/constraint go/constant go/doc go/doc/comment go/format go/parser go/printer go/scanner go/token go/types
		go/version html/template image/draw mime/quotedprintable net/http/cookiejar net/mail net/textproto structs testing
		testing/cryptotest testing/iotest testing/slogtest testing/synctest text/template/parse time/tzdata unsafe`},
}
