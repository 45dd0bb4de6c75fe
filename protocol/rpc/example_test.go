package rpc_test

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"net"

	"github.com/minigame/minigame/protocol/rpc"
)

type LoginRequest struct {
	Name string `json:"name"`
}

type LoginResponse struct {
	PlayerID int32 `json:"player_id"`
}

type NoticePush struct {
	Text string `json:"text"`
}

const (
	Login  rpc.Method[LoginRequest, LoginResponse] = 10001
	Notice rpc.Topic[NoticePush]                   = 10003
)

func login(_ context.Context, c *rpc.Conn, req *LoginRequest) (*LoginResponse, error) {
	if req.Name == "" {
		return nil, &rpc.Error{Code: 1, Msg: "a name is required"}
	}
	return &LoginResponse{PlayerID: 7}, Notice.Send(c, &NoticePush{Text: "welcome, " + req.Name})
}

func Example() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Panic(err)
	}

	var service rpc.Mux
	if err := Login.Handle(&service, login); err != nil {
		log.Panic(err)
	}
	server := rpc.NewServer(&service, rpc.Options{})
	go func() {
		if err := server.Serve(ctx, ln); err != nil {
			log.Panic(err)
		}
	}()

	notices := make(chan string, 1)
	var pushes rpc.Mux
	err = Notice.Handle(&pushes, func(_ context.Context, _ *rpc.Conn, n *NoticePush) { notices <- n.Text })
	if err != nil {
		log.Panic(err)
	}
	nc, err := net.Dial("tcp", ln.Addr().String())
	if err != nil {
		log.Panic(err)
	}
	conn := rpc.NewClient(nc, &pushes, rpc.Options{})
	defer conn.Close()

	for _, name := range []string{"ada", ""} {
		resp, err := Login.Call(ctx, conn, &LoginRequest{Name: name})
		if refusal, ok := errors.AsType[*rpc.Error](err); ok {
			fmt.Println("refused:", refusal.Code, refusal.Msg)
		} else if err != nil {
			log.Panic(err)
		} else {
			fmt.Println("player", resp.PlayerID, <-notices)
		}
	}
	// Output:
	// player 7 welcome, ada
	// refused: 1 a name is required
}

func ExampleOptions() {
	key := make([]byte, 32)
	rand.Read(key)
	block, err := aes.NewCipher(key)
	if err != nil {
		log.Panic(err)
	}
	aead, err := cipher.NewGCM(block)
	if err != nil {
		log.Panic(err)
	}
	opts := rpc.Options{Compressor: rpc.Gzip{}, Cipher: aead}

	near, far := net.Pipe()
	conn := rpc.NewClient(near, nil, opts)
	defer conn.Close()
	if err := Notice.Send(conn, &NoticePush{Text: string(make([]byte, 100_000))}); err != nil {
		log.Panic(err)
	}
	p, err := rpc.NewPacketReader(far).Next()
	fmt.Println(p.Type, p.Compressed, p.Encrypted, err)
	// Output: push true true <nil>
}

func ExampleAppendPacket() {
	data, err := rpc.AppendPacket(nil, rpc.Packet{Type: rpc.Request, Seq: 1, ProtoID: 10001, Body: []byte("{}")})
	fmt.Printf("% x %v\n", data, err)
	// Output: 01 40 00 00 00 01 00 00 27 11 00 02 7b 7d <nil>
}
