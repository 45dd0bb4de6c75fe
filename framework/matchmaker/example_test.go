package matchmaker_test

import (
	"fmt"
	"log"
	"time"

	"github.com/minigame/minigame/framework/matchmaker"
)

func ExampleRules_Round() {
	rules := matchmaker.Rules{Teams: []int{2, 2}, Window: matchmaker.Window{Start: 100, PerSecond: 10}}
	tickets := []matchmaker.Ticket{{Rating: 1500}, {Rating: 1450, Size: 2}, {Rating: 2400}, {Rating: 1380}}
	matches, err := rules.Round(tickets, 5*time.Second)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(matches[0].Teams)
	// Output: [[0 3] [1]]
}
