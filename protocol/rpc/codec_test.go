package rpc_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/minigame/minigame/protocol/rpc"
)

func TestJSONAddStatus(t *testing.T) {
	for body, want := range map[string]string{
		`{}`:                    `{"code":0,"msg":""}`,
		`{ }`:                   `{"code":0,"msg":""}`,
		`{"a":{"code":5}}`:      `{"code":0,"msg":"","a":{"code":5}}`,
		`{"code":5}`:            `{"msg":"","code":5}`,
		`{"msg":"hi","code":5}`: `{"msg":"hi","code":5}`,
		`{"Code":5,"Msg":"hi"}`: `{"code":5,"msg":"hi","Code":5,"Msg":"hi"}`,
		`[]`:                    "",
		`null`:                  "",
		`{"code":"ABCD"}`:       "",
		`{"code":1.5}`:          "",
	} {
		got, err := rpc.JSON{}.AddStatus([]byte(body), 0, "")
		if string(got) != want || (err != nil) != (want == "") {
			t.Errorf("AddStatus(%s) = %s, %v; want %s", body, got, err, want)
		}
	}
}

func TestJSONStatus(t *testing.T) {
	for body, want := range map[string]int32{`{}`: 0, `{"code":null}`: 0, `{"code":"-7"}`: -7, `{"code":2147483647}`: 2147483647} {
		if got := codeOf([]byte(body)); got != want {
			t.Errorf("the code of %s is %d, want %d", body, got, want)
		}
	}
}

func TestResponseWithItsOwnCode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type reply struct {
			Code int32  `json:"code"`
			Msg  string `json:"msg"`
		}
		const method rpc.Method[note, reply] = 5
		var mux rpc.Mux
		noError(method.Handle(&mux, func(context.Context, *rpc.Conn, *note) (*reply, error) { return &reply{8, "full\n"}, nil }))
		_, err := method.Call(t.Context(), connect(t, rpc.NewServer(&mux, rpc.Options{}), nil, rpc.Options{}), nil)
		wantCode(t, err, 8)
		if want := `rpc: code 8: "full\n"`; err.Error() != want {
			t.Errorf("got %s, want %s", err, want)
		}
	})
}

// FuzzJSONStatus checks that adding a status never changes the one that a body has.
func FuzzJSONStatus(f *testing.F) {
	for _, seed := range []string{`{}`, `{"code":3,"msg":"a"}`, ` {"CODE":"4"} `, `{"a":[1]}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		var codec rpc.JSON
		code, msg, err := codec.Status(body)
		if err != nil {
			return
		}
		full := must(codec.AddStatus(body, 0, ""))
		if gotCode, gotMsg, err := codec.Status(full); err != nil || gotCode != code || gotMsg != msg {
			t.Errorf("%s became %s: %v", body, full, err)
		}
	})
}

func TestJSONKeysAsCSharpWritesThem(t *testing.T) {
	var got struct {
		GameID string `json:"game_id"`
		Score  int    `json:"score"`
	}
	if err := (rpc.JSON{}).Unmarshal([]byte(`{"GameId":"rps","Score":3}`), &got); err != nil || got.GameID != "rps" || got.Score != 3 {
		t.Errorf("got %+v, %v", got, err)
	}
}
