// Package dump prints a game's state for people, one value to a line, so that
// two states can be compared line by line.
package dump

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Text prints v with its unexported fields. It follows pointers and sorts maps,
// so that equal states give equal text; fmt would print addresses.
func Text[T any](v T) string {
	p := printer{open: map[visit]bool{}}
	p.value("", reflect.ValueOf(&v).Elem())
	return p.String()
}

type visit struct {
	address uintptr
	typ     reflect.Type
}

type printer struct {
	strings.Builder
	open map[visit]bool // the references that lead to the present value
}

// maxBytes ends the text of a state that shares one value along many paths.
const maxBytes = 16 << 20

func (p *printer) value(path string, v reflect.Value) {
	if p.Len() > maxBytes {
		return
	}
	if k := v.Kind(); k == reflect.Pointer || k == reflect.Map || k == reflect.Slice {
		//minigame:allow the address only finds cycles, and is not printed
		at := visit{v.Pointer(), v.Type()}
		if p.open[at] && !v.IsNil() {
			p.line(path, "(cycle)")
			return
		}
		p.open[at] = true
		defer delete(p.open, at)
	}
	switch v.Kind() {
	case reflect.Invalid:
		p.line(path, "nil")
	case reflect.Pointer, reflect.Interface:
		p.value(path, v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			p.value(path+"."+v.Type().Field(i).Name, v.Field(i))
		}
	case reflect.Slice, reflect.Array:
		p.list(path, v)
	case reflect.Map:
		p.entries(path, v)
	case reflect.String:
		p.line(path, fmt.Sprintf("%q", v)) //minigame:allow only people read it
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
	default:
		p.line(path, fmt.Sprint(v))
	}
}

func (p *printer) list(path string, v reflect.Value) {
	if v.Len() == 0 || v.Type().Elem().Kind() <= reflect.Complex128 {
		p.line(path, fmt.Sprint(v))
		return
	}
	for i := range v.Len() {
		p.value(fmt.Sprintf("%s[%d]", path, i), v.Index(i))
	}
}

func (p *printer) entries(path string, v reflect.Value) {
	var texts []string
	//minigame:allow the entries are sorted below
	for it := v.MapRange(); it.Next(); {
		entry := printer{open: p.open}
		entry.value(fmt.Sprintf("%s[%#v]", path, it.Key()), it.Value())
		texts = append(texts, entry.String())
	}
	slices.Sort(texts)
	p.WriteString(strings.Join(texts, ""))
}

func (p *printer) line(path, text string) {
	if path != "" {
		p.WriteString(strings.TrimPrefix(path, ".") + ": ")
	}
	p.WriteString(text + "\n")
}
