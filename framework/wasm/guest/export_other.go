//go:build !wasip1

package guest

import "github.com/minigame/minigame/framework"

func export(framework.Game) {}
