package jsonkeys

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strings"
	"sync"
)

var typeShapes sync.Map // reflect.Type to *Shape

// OfType returns the shape in which encoding/json reads a Go type.
func OfType(t reflect.Type) *Shape {
	shape, ok := typeShapes.Load(t)
	if !ok {
		shape = shapeSet{}.of(t)
		typeShapes.Store(t, shape)
	}
	return shape.(*Shape)
}

// shapeSet holds the shapes that are being built, since a type may hold itself.
type shapeSet map[reflect.Type]*Shape

func (set shapeSet) of(t reflect.Type) *Shape {
	// The count ends a type such as "type T []T".
	for i := 0; t != nil && i < maxDepth; i++ {
		if shape := set[t]; shape != nil {
			return shape
		}
		if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
			return nil // it reads its keys in its own way
		}
		switch t.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Array:
			t = t.Elem()
		case reflect.Map:
			shape := new(Shape)
			set[t] = shape
			shape.Values = set.of(t.Elem())
		case reflect.Struct:
			set[t] = new(Shape)
			set.addFields(set[t], t)
		default:
			return nil
		}
	}
	return nil
}

// addFields adds the fields of t, and then those of the structs that it embeds.
func (set shapeSet) addFields(shape *Shape, t reflect.Type) {
	seen := map[reflect.Type]bool{t: true}
	for queue := []reflect.Type{t}; len(queue) > 0; queue = queue[1:] {
		for field := range queue[0].Fields() {
			tag := field.Tag.Get("json")
			key, _, _ := strings.Cut(tag, ",")
			inner := field.Type
			if inner.Kind() == reflect.Pointer {
				inner = inner.Elem()
			}
			switch embedded := field.Anonymous && inner.Kind() == reflect.Struct; {
			case tag == "-":
			case embedded && key == "":
				if !seen[inner] {
					seen[inner] = true
					queue = append(queue, inner)
				}
			case embedded || field.IsExported():
				shape.Add(set.of(field.Type), cmp.Or(key, field.Name))
			}
		}
	}
}
