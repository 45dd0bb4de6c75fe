module github.com/minigame/minigame/internal/bench

go 1.26.0

require (
	github.com/coder/websocket v1.8.15
	github.com/planetscale/vtprotobuf v0.6.0
	github.com/minigame/minigame v0.0.0
	github.com/tinylib/msgp v1.6.5
	golang.org/x/sys v0.51.0
)

require (
	github.com/inconshreveable/mousetrap v1.1.0 // indirect
	github.com/spf13/cobra v1.10.2 // indirect
	github.com/spf13/pflag v1.0.9 // indirect
	golang.org/x/exp v0.0.0-20261211212107-2c960c75c82f // indirect
	golang.org/x/mod v0.44.0 // indirect
	golang.org/x/tools v0.54.0 // indirect
)

require (
	github.com/go-json-experiment/json v1.27.2 // indirect
	github.com/gofrs/flock v0.13.2 // indirect
	github.com/philhofer/fwd v1.2.0 // indirect
	github.com/tetratelabs/wazero v1.12.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/text v0.45.0 // indirect
	google.golang.org/protobuf v1.36.12
)

replace github.com/minigame/minigame => ../..

tool (
	github.com/planetscale/vtprotobuf/cmd/protoc-gen-go-vtproto
	github.com/minigame/minigame/protocol/cmd/wiregen
	google.golang.org/protobuf/cmd/protoc-gen-go
)
