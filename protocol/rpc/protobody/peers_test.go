package protobody_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"strings"
	"testing"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/minigame/minigame/examples/lobby/lobbypb"
	"github.com/minigame/minigame/protocol/rpc"
	"github.com/minigame/minigame/protocol/rpc/protobody"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// compile returns the first message of a .proto file.
func compile(text string) protoreflect.MessageDescriptor {
	sources := protocompile.SourceAccessorFromMap(map[string]string{"a.proto": `syntax = "proto3";` + text})
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(&protocompile.SourceResolver{Accessor: sources})}
	return must(compiler.Compile(context.Background(), "a.proto"))[0].Messages().Get(0)
}

func TestKeysAsCSharpWritesThem(t *testing.T) {
	var request lobbypb.SubmitScoreRequest
	err := protobody.JSON{}.Unmarshal([]byte(`{"GameId":"rps","Score":3}`), &request)
	if err != nil || request.GameId != "rps" || request.Score != 3 {
		t.Errorf("got %v, %v", &request, err)
	}

	desc := compile(`import "google/protobuf/struct.proto";
		message M { sint32 foo_bar = 1; sint32 foobar = 2; repeated M all_parts = 3; map<string, M> by_name = 4;
		google.protobuf.Struct extra = 5; repeated Pace paces = 6; string note = 7; }
		enum Pace { SLOW = 0; REAL_TIME = 1; PACE_TURN_BASED = 2; }`)
	for body, clean := range map[string]string{
		`{"FooBar":1,"Foobar":2}`:                        `{"foo_bar":1,"foobar":2}`,
		`{"ALL_PARTS":[{"AllParts":[{"NOTE":"Note"}]}]}`: `{"all_parts":[{"all_parts":[{"note":"Note"}]}]}`,
		`{"ByName":{"Note":{"Note":"a"}}}`:               `{"by_name":{"Note":{"note":"a"}}}`,
		`{"Extra":{"Fields":1}}`:                         `{"extra":{"Fields":1}}`,
		`{"Paces":["RealTime",0],"Note":"RealTime"}`:     `{"paces":[1,0],"note":"RealTime"}`,
		`{"Paces":["TurnBased","PaceTurnBased"]}`:        `{"paces":[2,2]}`,
		`{"note":"a","Note":"a","Newer":1}`:              `{"note":"a"}`,
	} {
		got, want := dynamicpb.NewMessage(desc), dynamicpb.NewMessage(desc)
		err := errors.Join(protobody.JSON{}.Unmarshal([]byte(body), got), protojson.Unmarshal([]byte(clean), want))
		if err != nil || !proto.Equal(got, want) {
			t.Errorf("%s gave %v, %v; want %v", body, got, err, want)
		}
	}
}

func TestByteOrderMark(t *testing.T) {
	for _, codec := range []rpc.Codec{rpc.JSON{}, protobody.JSON{}} {
		body := []byte("\ufeff" + `{"GameId":"rps","Code":7}`)
		var request lobbypb.SubmitScoreRequest
		code, _, err := codec.Status(body)
		if err = errors.Join(err, codec.Unmarshal(body, &request)); err != nil || request.GameId != "rps" || code != 7 {
			t.Errorf("%T: got %v and code %d, %v", codec, &request, code, err)
		}
	}
}

// reply stands in for a generated response, of the type that replyType says.
type reply struct{ message *dynamicpb.Message }

var replyType protoreflect.MessageDescriptor

func (r *reply) ProtoReflect() protoreflect.Message {
	if r.message == nil {
		r.message = dynamicpb.NewMessage(replyType)
	}
	return r.message
}

func (r *reply) field(name protoreflect.Name) string {
	return r.ProtoReflect().Get(replyType.Fields().ByName(name)).String()
}

const (
	play    rpc.Method[lobbypb.Game, reply] = 1
	unknown rpc.Method[lobbypb.Game, reply] = 2
)

// dialPlay returns a connection to a server whose answer depends on the game's id.
func dialPlay(t *testing.T, codec rpc.Codec) net.Conn {
	var mux rpc.Mux
	must(0, play.Handle(&mux, func(_ context.Context, _ *rpc.Conn, game *lobbypb.Game) (*reply, error) {
		switch game.GameId {
		case "full":
			return nil, &rpc.Error{Code: 7, Msg: "full"}
		case "broken":
			return nil, errors.New("broken")
		}
		answer := new(reply)
		return answer, protojson.Unmarshal([]byte(game.Title), answer)
	}))
	near, far := net.Pipe()
	served := make(chan error)
	go func() {
		served <- rpc.NewServer(&mux, rpc.Options{Codec: codec, OnError: func(*rpc.Conn, error) {}}).ServeConn(t.Context(), far)
	}()
	t.Cleanup(func() { near.Close(); <-served })
	return near
}

var integers = strings.Fields("int32 int64 sint32 sint64 uint32 uint64 fixed32 fixed64 sfixed32 sfixed64")

func TestResponsesWithTheirOwnNumbers(t *testing.T) {
	for _, kind := range integers {
		for _, fields := range []string{
			"%s code = 1; string msg = 2; sint32 rank = 3;",
			"sint32 rank = 1; %s code = 2; string msg = 3;",
			"sint32 rank = 1; string name = 2; optional %s code = 9; string msg = 8;",
		} {
			fields = fmt.Sprintf(fields, kind)
			replyType = compile("message Reply {" + fields + "}")
			for _, codec := range codecs {
				t.Run(fmt.Sprintf("%T %s", codec, fields), func(t *testing.T) {
					testCalls(t, codec)
					testFailuresAsAPeerReadsThem(t, codec, kind[0] == 'u' || kind[0] == 'f')
				})
			}
		}
	}
}

func testCalls(t *testing.T, codec rpc.Codec) {
	conn := rpc.NewClient(dialPlay(t, codec), nil, rpc.Options{Codec: codec})
	defer conn.Close()
	if got, err := play.Call(t.Context(), conn, &lobbypb.Game{Title: `{"rank":-1}`}); err != nil || got.field("rank") != "-1" {
		t.Errorf("a success gave %v", err)
	}
	for _, c := range []struct {
		method rpc.Method[lobbypb.Game, reply]
		game   *lobbypb.Game
		want   string
	}{
		{play, &lobbypb.Game{GameId: "full"}, `rpc: code 7: "full"`},
		{play, &lobbypb.Game{GameId: "broken"}, `rpc: code -3: "internal error"`},
		{play, &lobbypb.Game{Title: `{"code":5,"msg":"own"}`}, `rpc: code 5: "own"`},
		{unknown, nil, `rpc: code -1: "unknown proto id 2"`},
	} {
		if _, err := c.method.Call(t.Context(), conn, c.game); err == nil || err.Error() != c.want {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func testFailuresAsAPeerReadsThem(t *testing.T, codec rpc.Codec, unsigned bool) {
	nc := dialPlay(t, codec)
	packets := rpc.NewPacketReader(nc)
	for body, code := range map[string]int64{string(must(codec.Marshal(&lobbypb.Game{GameId: "full"}))): 7, "\xff": -2} {
		must(nc.Write(must(rpc.AppendPacket(nil, rpc.Packet{Type: rpc.Request, ProtoID: uint32(play), Body: []byte(body)}))))
		if unsigned {
			code &= math.MaxUint32
		}
		var got reply
		err := codec.Unmarshal(must(packets.Next()).Body, &got)
		if err != nil || got.field("code") != fmt.Sprint(code) || got.field("msg") == "" || got.field("rank") != "0" {
			t.Errorf("got %v, %v; want code %d", got.message, err, code)
		}
	}
}

func TestACodeBeyond32BitsIsNoSuccess(t *testing.T) {
	for _, kind := range []string{"int64", "sint64", "uint64", "fixed64", "sfixed64"} {
		m := dynamicpb.NewMessage(compile("message Reply {" + kind + " code = 1; string msg = 2; }"))
		must(0, protojson.Unmarshal([]byte(`{"code":4294967296}`), m))
		if _, _, err := (protobody.Binary{}).StatusOf(m).Status(must(proto.Marshal(m))); err == nil {
			t.Errorf("%s: no error", kind)
		}
	}
}

// FuzzOwnStatus checks each type of code against protobuf's own parser.
func FuzzOwnStatus(f *testing.F) {
	var types []protoreflect.MessageDescriptor
	for _, kind := range integers {
		types = append(types, compile("message Reply {"+kind+" code = 2; string msg = 3; }"))
	}
	f.Add([]byte("\x10\xff\xff\xff\xff\x0f\x1a\x02no"))
	f.Add([]byte("\x15\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, replyType = range types {
			var m reply
			code, msg, err := protobody.Binary{}.StatusOf(&m).Status(body)
			if err != nil || proto.Unmarshal(body, &m) != nil {
				continue
			}
			if want := m.field("code"); want != fmt.Sprint(code) && want != fmt.Sprint(uint32(code)) || msg != m.field("msg") {
				t.Errorf("Status gave %d %q, and protobuf %v", code, msg, m.message)
			}
		}
	})
}
