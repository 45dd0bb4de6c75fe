package protobody_test

import (
	"bytes"
	"flag"
	"os"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/minigame/minigame/examples/lobby/lobbypb"
	"github.com/minigame/minigame/protocol/rpc"
	"github.com/minigame/minigame/protocol/rpc/protobody"
)

var codecs = []rpc.Codec{protobody.JSON{}, protobody.Binary{}}

// TestMain seeds the properties. The flag -rapid.seed still overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// respond encodes m as a server does when its handler succeeds.
func respond(t rapid.TB, codec rpc.Codec, m proto.Message) []byte {
	body, err := codec.Marshal(m)
	if err == nil {
		body, err = codec.AddStatus(body, 0, "")
	}
	if err != nil {
		t.Fatal(err)
	}
	return body
}

func TestBytes(t *testing.T) {
	m := &lobbypb.ListGamesResponse{Games: []*lobbypb.Game{{GameId: "a", Pace: lobbypb.Pace_REAL_TIME}}}
	for i, want := range []struct{ success, failure string }{
		{`{"code":0,"msg":"","games":[{"game_id":"a","title":"","pace":1}]}`, `{"code":-1,"msg":"no"}`},
		{"\x1a\x05\x0a\x01a\x18\x01", "\x08\x01\x12\x02no"},
	} {
		if got := respond(t, codecs[i], m); string(got) != want.success {
			t.Errorf("%T wrote %q, want %q", codecs[i], got, want.success)
		}
		if got, err := codecs[i].AddStatus(nil, -1, "no"); err != nil || string(got) != want.failure {
			t.Errorf("%T wrote %q, %v; want %q", codecs[i], got, err, want.failure)
		}
	}
}

func TestJSONReadsEitherSpelling(t *testing.T) {
	want := &lobbypb.Game{GameId: "a", Pace: lobbypb.Pace_REAL_TIME}
	for _, body := range []string{`{"game_id":"a","pace":1}`, `{"gameId":"a","pace":"REAL_TIME","newer":[]}`} {
		var got lobbypb.Game
		if err := (protobody.JSON{}).Unmarshal([]byte(body), &got); err != nil || !proto.Equal(&got, want) {
			t.Errorf("%s gave %v, %v", body, &got, err)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		codec := rapid.SampledFrom(codecs).Draw(t, "codec")
		want := &lobbypb.SubmitScoreResponse{Code: rapid.Int32().Draw(t, "code"), Msg: rapid.String().Draw(t, "msg")}
		failure, err := codec.AddStatus(nil, want.Code, want.Msg)
		if err != nil {
			t.Fatal(err)
		}
		check := func(body []byte) {
			var got lobbypb.SubmitScoreResponse
			if err := codec.Unmarshal(body, &got); err != nil || !proto.Equal(&got, want) {
				t.Fatalf("%q decodes as %v, %v", body, &got, err)
			}
			if code, msg, err := codec.Status(body); err != nil || code != want.Code || msg != want.Msg {
				t.Fatalf("the status of %q is %d %q, %v", body, code, msg, err)
			}
		}
		check(failure)
		want.Rank = rapid.Int32().Draw(t, "rank")
		check(respond(t, codec, want))
		if !bytes.Equal(respond(t, codec, want), respond(t, codec, proto.Clone(want))) {
			t.Fatal("equal messages gave different bytes")
		}
	})
}

func TestFailureWithInvalidUTF8StillDecodes(t *testing.T) {
	for _, codec := range codecs {
		body, err := codec.AddStatus(nil, 1, "a\xffb")
		var got lobbypb.ListGamesResponse
		if err != nil || codec.Unmarshal(body, &got) != nil || got.Msg != "a\uFFFDb" {
			t.Errorf("%T wrote %q, %v", codec, body, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, codec := range codecs {
		_, err := codec.Marshal(new(int))
		for _, err := range []error{err, codec.Unmarshal(nil, new(int))} {
			if err == nil || !strings.Contains(err.Error(), "*int is not a generated") {
				t.Errorf("%T: %v", codec, err)
			}
		}
		// The first field of a Game is a string.
		for _, body := range []string{"\x08", "\x0a\x01a"} {
			if _, _, err := codec.Status([]byte(body)); err == nil {
				t.Errorf("%T found a status in %q", codec, body)
			}
		}
	}
}

// FuzzBinaryStatus checks Status against protobuf's own parser.
func FuzzBinaryStatus(f *testing.F) {
	f.Add([]byte("\x08\x01\x12\x02no\x18\x02\x08\xff\xff\xff\xff\x7f"))
	f.Fuzz(func(t *testing.T, body []byte) {
		code, msg, err := protobody.Binary{}.Status(body)
		var m lobbypb.SubmitScoreResponse
		if err == nil && proto.Unmarshal(body, &m) == nil && (m.Code != code || m.Msg != msg) {
			t.Errorf("Status gave %d %q, and protobuf %v", code, msg, &m)
		}
	})
}
