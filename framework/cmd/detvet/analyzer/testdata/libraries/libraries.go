// Package libraries makes sound use of modules that keep pools and caches.
//
//minigame:deterministic
package libraries

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/cases"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/language"
	"golang.org/x/text/transform"
	"golang.org/x/text/width"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"
)

func text(data []byte) {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	value, _ := jsontext.NewDecoder(bytes.NewReader(width.Fold.Bytes(data))).ReadValue()
	cases.Title(language.MustParse("en")).Bytes(data) // want `Unicode tables`
	value.Canonicalize()
	json.Unmarshal(value, new(any))
}

func messages(m *timestamppb.Timestamp) {
	data, _ := proto.Marshal(m)
	proto.Unmarshal(data, m)
	m.Reset()
	timestamppb.Now()    // want `wall clock`
	protojson.Marshal(m) // want `environment`
}

var shared timestamppb.Timestamp

func order(table *structpb.Struct, unknown proto.Message, scores map[string]int) {
	proto.Marshal(table)          // want `^proto.Marshal may write a map in random order; set its option Deterministic`
	proto.Marshal(unknown)        // want `may write a map`
	json.Marshal(scores)          // want `may write a map`
	proto.Unmarshal(nil, &shared) // want `libraries.shared`

	options := proto.MarshalOptions{Deterministic: true}
	options.Marshal(table)
	json.Marshal(scores, json.Deterministic(true))
	json.Marshal([]struct{ Name string }{})
}
