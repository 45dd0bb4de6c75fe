// Package tuple holds the benchmarks' messages for msgp, as tuples, which is its
// fastest and smallest form. Each type has the fields of its namesake in package
// protocol or games.
package tuple

//go:generate go run github.com/tinylib/msgp@v1.6.5 -io=false -tests=false

//msgp:tuple Player Standing Heartbeat MatchRequest MatchFound GameInput Snapshot RoomEnd Error Command
//msgp:tuple Answer View Roster Result Hello Welcome Join Waiting Entered Resume
//msgp:tuple Raise Seat Table Entity Field

//nolint:revive // packages protocol and games document them
type (
	Player struct {
		ID   int32
		Name string
		IsAI bool
	}
	Standing struct {
		Player  int32
		Outcome uint8
		Score   int64
		Role    string
	}
	Heartbeat struct {
		ClientTimeMs int64
	}
	MatchRequest struct {
		GameID  string
		Version int32
	}
	MatchFound struct {
		RoomID  string
		Version int32
		Self    int32
		Players []Player
	}
	GameInput struct {
		GameOpcode uint16
		Payload    []byte
	}
	Snapshot struct {
		Tick  int32
		State []byte
	}
	RoomEnd struct {
		Winner int32
		Result []byte
	}
	Error struct {
		Code    int32
		Message string
	}
	Command struct {
		Seq        uint32
		Call       bool
		GameOpcode uint16
		Payload    []byte
	}
	Answer struct {
		Seq     uint32
		Refused bool
		Code    int32
		Text    string
	}
	View struct {
		Tick  int64
		Time  int64
		Seq   uint32
		State []byte
	}
	Roster struct {
		Players []Player
	}
	Result struct {
		Reason    uint8
		Standings []Standing
		Data      []byte
	}
	Hello struct {
		Version     uint32
		Name        string
		Credentials []byte
	}
	Welcome struct {
		Version    uint32
		Name       string
		SilenceMs  uint32
		MaxPayload uint32
	}
	Join struct {
		Mode    uint8
		GameID  string
		Version int32
		Code    string
		Private []byte
		Params  map[string]string
	}
	Waiting struct {
		GameID  string
		Version int32
		Code    string
		Taken   uint32
		Seats   uint32
		Owner   bool
		Names   []string
	}
	Entered struct {
		RoomID  string
		GameID  string
		Version int32
		Code    string
		Self    int32
		Token   string
		LastSeq uint32
		Players []Player
	}
	Resume struct {
		Token string
	}
	Raise struct {
		Hand   uint32
		Amount int64
	}
	Seat struct {
		Player        int32
		Name          string
		Stack, Bet    int64
		First, Second uint8
		Folded, Acted bool
	}
	Table struct {
		Hand         uint32
		Button, Turn uint8
		Deadline     int64
		Seats        []Seat
		Board, Deck  []byte
		Pots         []int64
	}
	Entity struct {
		ID   uint32
		Kind uint8
		X, Y float32
		Mass uint32
	}
	Field struct {
		Tick     uint32
		Entities []Entity
	}
)
