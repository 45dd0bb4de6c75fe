package protobody

import (
	"sync"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/minigame/minigame/protocol/rpc/internal/jsonkeys"
)

var shapes sync.Map // protoreflect.MessageDescriptor to *jsonkeys.Shape

// shapeOf returns the names that protojson reads in a message.
func shapeOf(message protoreflect.MessageDescriptor) *jsonkeys.Shape {
	shape, ok := shapes.Load(message)
	if !ok {
		shape = shapeSet{}.ofMessage(message)
		shapes.Store(message, shape)
	}
	return shape.(*jsonkeys.Shape)
}

// shapeSet holds the shapes that are being built, since a message may hold itself.
type shapeSet map[protoreflect.FullName]*jsonkeys.Shape

func (set shapeSet) ofMessage(message protoreflect.MessageDescriptor) *jsonkeys.Shape {
	// Struct, Any and their like have JSON forms in which keys are data.
	if shape := set[message.FullName()]; shape != nil || message.FullName().Parent() == "google.protobuf" {
		return shape
	}
	shape := new(jsonkeys.Shape)
	set[message.FullName()] = shape
	for i := range message.Fields().Len() {
		field := message.Fields().Get(i)
		shape.Add(set.ofField(field), field.TextName(), field.JSONName())
	}
	return shape
}

func (set shapeSet) ofField(field protoreflect.FieldDescriptor) *jsonkeys.Shape {
	switch {
	case field.IsMap():
		return &jsonkeys.Shape{Values: set.ofField(field.MapValue())}
	case field.Message() != nil:
		return set.ofMessage(field.Message())
	case field.Enum() != nil:
		shape, values := &jsonkeys.Shape{Enum: string(field.Enum().Name())}, field.Enum().Values()
		for i := range values.Len() {
			shape.Add(nil, string(values.Get(i).Name()))
		}
		return shape
	}
	return nil
}
