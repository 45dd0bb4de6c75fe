package rpc_test

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/protocol/rpc"
)

func gcm(keyByte byte) cipher.AEAD {
	return must(cipher.NewGCM(must(aes.NewCipher(bytes.Repeat([]byte{keyByte}, 32)))))
}

// capture returns the request that a client with opts sends for req.
func capture(t *testing.T, opts rpc.Options, req *note) rpc.Packet {
	c, server := rawServer(t, nil, opts)
	go tested.Call(t.Context(), c, req) //nolint:errcheck // never answered
	return server.next()
}

func TestEveryCombinationRoundTrips(t *testing.T) {
	ownNonce := must(cipher.NewGCMWithRandomNonce(must(aes.NewCipher(make([]byte, 16)))))
	for _, aead := range []cipher.AEAD{nil, gcm(1), ownNonce} {
		for compressor, size := range map[rpc.Compressor]int{nil: 60_000, rpc.Gzip{}: 200_000} {
			synctest.Test(t, func(t *testing.T) {
				opts := rpc.Options{Compressor: compressor, Cipher: aead}
				s := newServer(func(_ context.Context, c *rpc.Conn, n *note) (*note, error) { return n, news.Send(c, n) }, opts)
				pushed := make(chan string, 1)
				c := connect(t, s, onNews(func(_ context.Context, _ *rpc.Conn, n *note) { pushed <- n.Text }), opts)
				for _, text := range []string{"", strings.Repeat("x", size)} {
					if must(tested.Call(t.Context(), c, &note{Text: text})).Text != text || <-pushed != text {
						t.Errorf("%T, %T: %d bytes came back changed", compressor, aead, len(text))
					}
				}
				_, err := rpc.Method[note, note](77).Call(t.Context(), c, nil)
				wantCode(t, err, rpc.CodeUnknownID)
			})
		}
	}
}

func TestSealedLayout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opts := rpc.Options{Compressor: rpc.Gzip{}, Cipher: gcm(1)}
		text := strings.Repeat("x", 256-len(`{"text":""}`))
		p := capture(t, opts, &note{Text: text})
		zipped := must(gcm(1).Open(nil, p.Body[:12], p.Body[12:], unhex("70 00000001 00000002")))
		if got := string(must(rpc.Gzip{}.Decompress(zipped, 256))); got != `{"text":"`+text+`"}` {
			t.Errorf("the body is %s", got)
		}
		short := capture(t, opts, &note{Text: text[1:]})
		if short.Compressed || bytes.Equal(short.Body[:12], p.Body[:12]) {
			t.Error("255 bytes were compressed, or a nonce was used twice")
		}

		c, server := rawServer(t, nil, opts)
		noError(news.Send(c, nil))
		p = server.next()
		if got := must(gcm(1).Open(nil, p.Body[:12], p.Body[12:], unhex("d0 00000000 00000003"))); string(got) != "{}" {
			t.Errorf("the push is %s", got)
		}
	})
}

func TestChangedPacketsAreRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opts := rpc.Options{Compressor: rpc.Gzip{}, Cipher: gcm(1)}
		good := capture(t, opts, &note{N: 1})
		bad := []rpc.Packet{capture(t, rpc.Options{}, nil), capture(t, rpc.Options{Cipher: gcm(2)}, nil)}
		change := func(edit func(*rpc.Packet)) {
			p := good
			p.Body = bytes.Clone(p.Body)
			edit(&p)
			bad = append(bad, p)
		}
		change(func(p *rpc.Packet) { p.Seq++ })
		change(func(p *rpc.Packet) { p.ProtoID = uint32(echo) })
		change(func(p *rpc.Packet) { p.Compressed = true })
		change(func(p *rpc.Packet) { p.Encrypted = false })
		for i := range good.Body {
			change(func(p *rpc.Packet) { p.Body[i] ^= 1 })
			change(func(p *rpc.Packet) { p.Body = p.Body[:i] })
		}

		nc, _ := dial(t, newServer(echoNote, opts))
		client := raw(nc)
		code := func(req rpc.Packet) int32 {
			p := client.ask(req)
			header := must(rpc.AppendPacket(nil, p))[1:10]
			return codeOf(must(gcm(1).Open(nil, p.Body[:12], p.Body[12:], header)))
		}
		for _, p := range bad {
			if got := code(p); got != rpc.CodeBadRequest {
				t.Errorf("%+v got code %d", p, got)
			}
		}
		if got := code(good); got != 0 {
			t.Errorf("the unchanged packet got code %d", got)
		}
	})
}

func TestCallerWithCipherRefusesOtherResponses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opts := rpc.Options{Cipher: gcm(1)}
		_, err := echo.Call(t.Context(), connect(t, newServer(echoNote, rpc.Options{}), nil, opts), nil)
		wantErr(t, err, protocol.ErrMalformed)

		c, server := rawServer(t, nil, opts)
		go func() { server.reflect(server.next()) }()
		_, err = echo.Call(t.Context(), c, nil)
		wantErr(t, err, protocol.ErrMalformed)
	})
}

func TestInflatedLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ignore := func(context.Context, *rpc.Conn, *note) (*note, error) { return nil, nil }
		s := newServer(ignore, rpc.Options{Compressor: rpc.Gzip{}})
		generous := connect(t, s, nil, rpc.Options{Compressor: rpc.Gzip{}, MaxInflated: 5 << 20})
		text := strings.Repeat("x", 4<<20-len(`{"text":""}`))
		must(tested.Call(t.Context(), generous, &note{Text: text}))
		_, err := tested.Call(t.Context(), generous, &note{Text: text + "x"})
		wantCode(t, err, rpc.CodeTooLarge)
		wantAlive(t, generous)

		_, err = tested.Call(t.Context(), connect(t, s, nil, rpc.Options{Compressor: rpc.Gzip{}}), &note{Text: text + "x"})
		wantErr(t, err, rpc.ErrTooLarge)
	})
}

func TestOversizedGzipIsNotInflated(t *testing.T) {
	honest := must(rpc.Gzip{}.Compress(make([]byte, 16<<20)))
	understated := binary.LittleEndian.AppendUint32(slices.Clone(honest[:len(honest)-4]), 100)
	hidden := append(slices.Clone(honest), must(rpc.Gzip{}.Compress([]byte("{}")))...)
	for name, body := range map[string][]byte{"honest": honest, "understated": understated, "before a small member": hidden} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := rpc.Gzip{}.Decompress(body, 4<<20)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || used > 256<<10 {
			t.Errorf("%s: %v, after allocating %d bytes", name, err, used)
		}
		if name == "honest" && !errors.Is(err, rpc.ErrTooLarge) {
			t.Errorf("got %v", err)
		}
	}
}

func TestGzipRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		body := rapid.SliceOf(rapid.Byte()).Draw(t, "body")
		zipped := must(rpc.Gzip{}.Compress(body))
		if got, err := (rpc.Gzip{}).Decompress(zipped, len(body)); err != nil || !bytes.Equal(got, body) {
			t.Fatalf("got % x, %v", got, err)
		}
		cut := rapid.IntRange(0, len(zipped)-1).Draw(t, "cut")
		for _, bad := range [][]byte{zipped[:cut], slices.Concat(zipped, zipped)} {
			if _, err := (rpc.Gzip{}).Decompress(bad, len(body)); err == nil {
				t.Fatalf("% x was accepted", bad)
			}
		}
	})
}
