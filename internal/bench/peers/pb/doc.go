// Package pb holds the benchmarks' messages for protobuf-go and vtprotobuf.
// Generating it needs protoc.
package pb

//go:generate sh -c "protoc --plugin=protoc-gen-go=$DOLLAR(go tool -n protoc-gen-go) --plugin=protoc-gen-vt=$DOLLAR(go tool -n protoc-gen-go-vtproto) --go_out=paths=source_relative:. --vt_out=paths=source_relative,features=marshal+unmarshal+size:. messages.proto"
