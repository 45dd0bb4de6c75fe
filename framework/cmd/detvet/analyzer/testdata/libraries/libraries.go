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
	"google.golang.org/protobuf/types/known/timestamppb"
)

func text(data []byte) {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	value, _ := jsontext.NewDecoder(bytes.NewReader(width.Fold.Bytes(data))).ReadValue()
	cases.Title(language.MustParse("en")).Bytes(data)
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
