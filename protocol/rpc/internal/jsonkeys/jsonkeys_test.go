package jsonkeys_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/minigame/minigame/protocol/rpc/internal/jsonkeys"
)

type header struct {
	TraceID string `json:"trace_id"`
	*header        //nolint:unused // it makes a cycle
}

type custom struct {
	GameID string `json:"game_id"`
}

func (*custom) UnmarshalJSON([]byte) error { return nil }

type endless []endless

type message struct {
	header
	GameID  string              `json:"game_id,omitempty"`
	Rounds  []*message          `json:"all_rounds"`
	ByName  map[string]*message `json:"by_name"`
	Custom  custom              `json:"custom"`
	Skipped string              `json:"-"`
	One     string              `json:"a_bc"`
	Other   string              `json:"ab_c"`
	Endless endless
}

var shape = jsonkeys.OfType(reflect.TypeFor[*message]())

var respelled = map[string]string{
	`{"GameId" : "GameId"}`:                          `{"game_id" : "GameId"}`,
	`{"GAME_ID":"\"","\u0054raceId":"\\"}`:           `{"game_id":"\"","trace_id":"\\"}`,
	`{"AllRounds":[{"gameId":"a"},{"GameID":"b"}]}`:  `{"all_rounds":[{"game_id":"a"},{"game_id":"b"}]}`,
	`{"ByName":{"GameId":{"GameId":"a"}}}`:           `{"by_name":{"GameId":{"game_id":"a"}}}`,
	`{"Custom":{"GameId":1},"Unknown":{"GameId":1}}`: `{"custom":{"GameId":1},"Unknown":{"GameId":1}}`,
	`{"GameId":"a","game_id":"b"}`:                   `{"GameId":"a","game_id":"b"}`,
	`{"skipped":1,"ABC":1,"":1,"__custom":1}`:        `{"skipped":1,"ABC":1,"":1,"__custom":1}`,
	`}]{"GameId`: `}]{"GameId`,
}

func TestRespell(t *testing.T) {
	for body, want := range respelled {
		if got := jsonkeys.Respell([]byte(body), shape); string(got) != want {
			t.Errorf("%s became %s, want %s", body, got, want)
		}
	}
}

func TestDeepNestingIsNotFollowed(t *testing.T) {
	body := strings.Repeat("[", 10_000) + `{"GameId":1}`
	if got := jsonkeys.Respell([]byte(body), shape); string(got) != body {
		t.Error("a key was respelled past the limit")
	}
}

// FuzzRespell checks that only names change, and that once is enough.
func FuzzRespell(f *testing.F) {
	for body := range respelled {
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		once := jsonkeys.Respell(body, shape)
		if json.Valid(once) != json.Valid(jsonkeys.TrimBOM(body)) || string(jsonkeys.Respell(once, shape)) != string(once) {
			t.Errorf("%q became %q", body, once)
		}
	})
}
