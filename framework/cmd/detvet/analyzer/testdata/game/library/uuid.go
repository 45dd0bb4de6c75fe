//go:build go1.27

package library

import "uuid"

func ids(text string) {
	uuid.New()   // want `^uuid.New uses randomness`
	uuid.NewV7() // want `randomness`

	_ = uuid.MustParse(text).String()
}
