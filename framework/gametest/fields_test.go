package gametest

import (
	"fmt"
	"math"
	"testing"
	"time"
)

type node struct {
	number   int
	ratio    float64
	list     []node
	table    map[string]int
	pointers map[*int]int
	next     *node
	boxed    fmt.Stringer
	pair     [2]byte
	call     func()
}

func ring(number int) node {
	n := &node{number: number}
	n.next = n
	return node{next: n}
}

func TestDifferingFields(t *testing.T) {
	for name, c := range map[string]struct {
		a, b node
		want string
	}{
		"nil and empty":   {node{list: []node{}, table: map[string]int{}}, node{}, ""},
		"two NaNs":        {node{ratio: math.NaN()}, node{ratio: math.NaN()}, ""},
		"functions":       {node{call: func() {}}, node{}, ""},
		"equal cycles":    {ring(1), ring(1), ""},
		"pointers as key": {node{pointers: map[*int]int{new(1): 1}}, node{pointers: map[*int]int{new(1): 1}}, ""},
		"one NaN":         {node{ratio: math.NaN()}, node{}, "node.ratio"},
		"other cycles":    {ring(1), ring(2), "node.number"},
		"nil pointer":     {ring(0), node{}, "node.next"},
		"length":          {node{list: make([]node, 1)}, node{}, "node.list"},
		"elements":        {node{list: []node{{number: 1}, {number: 2}}}, node{list: make([]node, 2)}, "node.number"},
		"other key":       {node{table: map[string]int{"a": 0}}, node{table: map[string]int{"b": 0}}, "node.table"},
		"other type":      {node{boxed: time.March}, node{boxed: time.Wednesday}, "node.boxed"},
		"two fields":      {node{pair: [2]byte{1}, number: 1}, node{}, "node.number, node.pair"},
	} {
		if got := fieldNames(differingFields(&c.a, &c.b)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
